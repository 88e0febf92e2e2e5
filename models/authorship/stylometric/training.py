"""Train a stylometric model, and calibrate it by cross-validation over authors."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from models.arrays import Array
from models.authorship.corpus import Work, languages_of, read_works, sample_passages
from models.authorship.odds import fit_deviations, fit_odds, probability
from models.authorship.stylometric.features import Features, learn_features
from models.authorship.stylometric.model import Stylometric
from models.authorship.stylometric.space import Space, fit_space
from models.authorship.stylometric.style import Styles, likeness, remoteness
from models.authorship.task import StylometricOptions
from models.authorship.tokens import WINDOW_WORDS, Tokens, join
from models.authorship.trials import author_folds, caution_for, draw_pairs, pair_metrics
from models.errors import TrainingError
from models.task import Rows
from models.training.run import Run

_PASSAGE_WORDS = 2000
_VOCABULARY_PASSAGES = 600
_FOLDS = 4
# For each calibrated length, the passages cut from one fold's authors.
_TRIAL_PASSAGES = {WINDOW_WORDS: 200, 500: 200, 2000: 200, 8000: 80, 24_000: 40}
# Of each class, at each length: drawn from a fold, and needed from all folds together.
_PAIRS = 1500
_MIN_PAIRS = 10


class _Trials(NamedTuple):
    likeness: Array
    remoteness: Array
    same: Array


def train(rows: Rows, options: StylometricOptions, run: Run) -> Stylometric:
    works = read_works(rows)
    folds, random = author_folds(works, _FOLDS), np.random.default_rng(options.seed)
    count = folds.max() + 1
    features, space = _fit(works, options)
    by_fold = [] if count else [_score_pairs(features, space, _halves(works), random)]
    for fold in range(count):
        run.report((fold + 1) / (count + 1))
        if by_fold and run.expired:
            break
        # The features are learnt anew too, or the held-out authors would look too familiar.
        partial = _fit([work for work in works if folds[work.author] != fold], options)
        by_fold.append(
            _score_pairs(*partial, [work for work in works if folds[work.author] == fold], random)
        )

    trials = _pool(by_fold)
    # Sampling error in the training mean raises every held-out cosine. The final model, which
    # has more authors, has less of it.
    unseen = np.count_nonzero(folds == 0) / len(folds)
    scored = {
        words: (alike - unseen * alike[~same].mean(), same)
        for words, (alike, _, same) in trials.items()
    }
    odds = fit_odds(scored)
    # Few works are longer than a passage in some corpora, too few to show how far they spread.
    usual = {words: found.remoteness for words, found in trials.items() if words <= _PASSAGE_WORDS}
    run.metrics.update(
        authors=len(folds),
        works=len(works),
        features=len(features),
        warning=caution_for(folds),
        held_out={
            str(words): pair_metrics(probability(odds.of(scores, np.array(words))), same)
            for words, (scores, same) in scored.items()
            if count
        },
    )
    languages, caution = languages_of(works), caution_for(folds)
    return Stylometric(features, space, odds, fit_deviations(usual), languages, caution)


def _fit(works: Sequence[Work], options: StylometricOptions) -> tuple[Features, Space]:
    features = _learn_features(works)
    texts, owners = sample_passages(works, _PASSAGE_WORDS, options.passages, whole_if_short=True)
    authors, numbers = np.array([(work.author, work.number) for work in owners]).T
    profiles = features.profiles(texts)
    return features, fit_space(profiles, features.weights, authors, numbers, options.seed)


def _learn_features(works: Sequence[Work]) -> Features:
    by_author: dict[int, list[Tokens]] = defaultdict(list)
    sample = sample_passages(works, _PASSAGE_WORDS, _VOCABULARY_PASSAGES, whole_if_short=True)
    for text, work in zip(*sample, strict=True):
        by_author[work.author].append(text)
    features = learn_features([join(texts) for texts in by_author.values()])
    if not len(features.function_words):
        raise TrainingError("No two authors share a word. Train on texts in one language.")
    return features


def _score_pairs(
    features: Features, space: Space, works: Sequence[Work], random: np.random.Generator
) -> dict[int, _Trials]:
    trials = {}
    for words, count in _TRIAL_PASSAGES.items():
        texts, owners = sample_passages(works, words, count)
        first, second, same = draw_pairs(owners, _PAIRS, random)
        if len(same):
            styles = Styles.of(texts, features, space)
            alike, remote = (of(styles, styles)[first, second] for of in (likeness, remoteness))
            trials[words] = _Trials(alike, remote, same)
    return trials


def _halves(works: Sequence[Work]) -> list[Work]:
    """Let each long work stand for two, so that even a tiny corpus has pairs by one author."""
    halves: list[Work] = []
    for work in works:
        size = len(work.tokens)
        edges = (0, size // 2, size) if work.tokens.words > 3 * WINDOW_WORDS else (0, size)
        for start, end in pairwise(edges):
            halves.append(Work(work.author, len(halves), work.tokens.cut(start, end)))
    return halves


def _pool(folds: Sequence[dict[int, _Trials]]) -> dict[int, _Trials]:
    """Join the folds. A greater length is kept only where it has pairs enough of both kinds."""
    pooled = {}
    for words in sorted({words for fold in folds for words in fold}):
        parts = zip(*(fold[words] for fold in folds if words in fold), strict=True)
        trials = _Trials(*map(np.concatenate, parts))
        if words == WINDOW_WORDS or min(trials.same.sum(), (~trials.same).sum()) >= _MIN_PAIRS:
            pooled[words] = trials
    return pooled
