"""Train the Agree network, and calibrate the Disagree network on authors kept out of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from models.arrays import IntArray
from models.authorship.a2d.model import AgreeToDisagree, encode
from models.authorship.a2d.network import Agree
from models.authorship.calibration import Trials, fit_odds, held_out_metrics
from models.authorship.corpus import Work, languages_of, read_works, sample_passages
from models.authorship.genres import with_genres
from models.authorship.ngrams import most_widespread
from models.authorship.odds import Odds
from models.authorship.task import A2dOptions
from models.authorship.tokens import WINDOW_WORDS
from models.authorship.trials import author_folds, caution_for, draw_pairs
from models.kernels.hash_table import KeyIndex
from models.task import Rows
from models.training.loop import Schedule, fit
from models.training.run import Run

_VOCABULARY_SIZE = 4000
_BATCH_SIZE = 64
_CALIBRATION_LENGTHS = (WINDOW_WORDS, 2000, 10_000)
# Of the job's time and progress; calibration takes the rest.
_AGREE_SHARE = 0.5


def train(rows: Rows, options: A2dOptions, run: Run) -> AgreeToDisagree:
    works = with_genres(read_works(rows, run))
    folds = author_folds(works, 3)
    training = [work for work in works if folds[work.author] != 0]
    held_out = [work for work in works if folds[work.author] == 0] or training
    vocabulary = most_widespread([work.tokens.keys[:50_000] for work in training], _VOCABULARY_SIZE)
    agree = _train_agree(training, vocabulary, options, run)
    model = AgreeToDisagree(vocabulary, agree, fit_odds([], 1), languages_of(works), None)
    trials = _disagree_trials(model, held_out, options, run)
    odds = fit_odds(trials, 1)
    run.metrics.update(
        authors=len(folds),
        works=len(works),
        warning=caution_for(folds),
        held_out=held_out_metrics(trials, Odds(odds)),
    )
    return replace(model, odds=odds, caution=caution_for(folds))


def _train_agree(
    works: Sequence[Work], vocabulary: KeyIndex, options: A2dOptions, run: Run
) -> Agree:
    encoded = [encode(vocabulary, work.tokens) for work in works]
    _, authors = np.unique([work.author for work in works], return_inverse=True)
    labels = np.repeat(authors, list(map(len, encoded)))
    order = np.argsort(labels, kind="stable")
    passages, sizes = np.concatenate(encoded)[order], np.bincount(labels)
    offsets = sizes.cumsum() - sizes
    torch.manual_seed(options.seed)
    agree = Agree(len(vocabulary) + 1, len(sizes), options.seed)

    def batches(start: int) -> Iterator[tuple[IntArray, IntArray]]:
        for step in range(start, options.steps):
            random = np.random.default_rng([options.seed, step])
            drawn = random.integers(len(sizes), size=_BATCH_SIZE)
            yield passages[offsets[drawn] + random.integers(sizes[drawn])], drawn

    def loss(batch: tuple[IntArray, IntArray]) -> Tensor:
        words, drawn = (torch.tensor(part, device=run.device) for part in batch)
        return cross_entropy(agree(words), drawn)

    schedule = Schedule(options.steps, 5e-3, weight_decay=0.05, span=(0, _AGREE_SHARE))
    fit(agree, batches, loss, schedule, run)
    return agree


def _disagree_trials(
    model: AgreeToDisagree, works: Sequence[Work], options: A2dOptions, run: Run
) -> list[Trials]:
    random = np.random.default_rng(options.seed)
    queue = []
    for words in _CALIBRATION_LENGTHS:
        cut, owners = sample_passages(works, words, 300)
        first, second, same = draw_pairs(owners, options.calibration_pairs // 2, random)
        # The kinds and lengths take turns, so that a deadline leaves some of each.
        turns = np.where(same, same.cumsum(), (~same).cumsum())
        for turn, a, b, kind in zip(turns, first, second, same, strict=True):
            queue.append((turn, words, cut[a], cut[b], kind))
    queue.sort(key=lambda trial: trial[0])
    found: dict[int, list[tuple[float, bool]]] = {}
    for done, (turn, words, one, other, kind) in enumerate(queue):
        if run.expired and turn > 1:
            break
        found.setdefault(words, []).append((-model.disagreement(one, other), kind))
        run.report(_AGREE_SHARE + (0.99 - _AGREE_SHARE) * done / len(queue))
    authors = len({work.author for work in works})
    return [
        Trials(words, "", authors, np.array([scores]), np.array(same))
        for words, pairs in found.items()
        for scores, same in [zip(*pairs, strict=True)]
    ]
