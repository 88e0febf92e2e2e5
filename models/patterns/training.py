"""Train a model: count the words, organise the map, label its cells, and learn the morphs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from math import isqrt

import numpy as np

from models.arrays import Array
from models.errors import TrainingError
from models.patterns.batch import train_batch
from models.patterns.cells import CellStatistics
from models.patterns.crf_training import learn_crf
from models.patterns.evaluation import boundary_scores, score
from models.patterns.letters import MIN_WORDS, Alphabet, count_words
from models.patterns.model import PatternModel
from models.patterns.morphs import learn_morphs
from models.patterns.online import train_online
from models.patterns.segmentations import segmented_runs
from models.patterns.segmenter import Segmenter, learn_segmenter
from models.patterns.som import RecursiveMap
from models.patterns.task import BatchOptions, OnlineOptions, check_rows
from models.patterns.trie import Trie, build_trie
from models.task import Rows
from models.training.run import Run
from models.weights import Weights

# The commonest words are kept until they have this many substrings, which bounds the memory.
_MAX_SPANS = 6_000_000
_MAX_WORDS = 200_000
# Under a deadline, the words and the map are sized to fit. On one core, a distinct word costs this
# much outside the map's training, and that of a 28×28 map takes this long; both with time to spare.
_SECONDS_PER_WORD = 4e-4
_MAP_SECONDS = 8
_FEWEST_WORDS = 2000
_SMALLEST_SIDE = 8
# A map that the deadline left with more dead cells is of no use. `online` ends with about 40%.
_MAX_DEAD_SHARE = 0.5
# Of the known segmentations, for the job's figures.
_HELD_OUT_SHARE = 0.1
_MAX_HELD_OUT = 2000


def train(rows: Rows, options: BatchOptions | OnlineOptions, run: Run) -> PatternModel:
    check_rows(rows, options)
    segmented = segmented_runs(rows)
    # The known segmentations get the second half of the time.
    first = _share(run, 0.5) if segmented else run
    text = vocabulary(rows, _share(first, 0.25))
    known = dict.fromkeys(map("".join, segmented), 1)
    # The segmenter's votes on words that it has seen would mislead, so text alone trains it.
    counts = text if len(text) >= MIN_WORDS else text | known
    if len(text) < MIN_WORDS:
        text = {}
    affordable = max(_FEWEST_WORDS, min(len(counts), first.seconds_left / _SECONDS_PER_WORD))
    words = sorted(list(counts)[: int(affordable)])
    alphabet = Alphabet.of(counts)
    trie, reached = build_trie(words, np.array([counts[word] for word in words], np.float64))
    side = options.size or _default_side(alphabet, trie, first)
    # First, so that a deadline shortens the map's schedule and not these few rounds.
    morphs, cuts = learn_morphs(words, first)

    mapping = _share(first, 0.7)
    if isinstance(options, OnlineOptions):
        read = rows if text else [{"text": " ".join(counts)}]
        weights = train_online(read, alphabet, side, sum(counts.values()), options, mapping)
    else:
        weights = train_batch(trie, alphabet, side, options, mapping)
    cut_short = mapping.expired
    som = RecursiveMap.of(alphabet, weights, options.alpha, options.beta)
    winners, errors = som.read(words, np.float32)
    node_winners, node_errors = np.zeros(len(trie), np.int64), np.zeros(len(trie))
    node_winners[reached], node_errors[reached] = winners, errors
    statistics = CellStatistics.of(trie, node_winners, side * side)
    run.report(0.85)

    run.metrics.update(
        statistics.measure(),
        quantisation_error=float(np.average(node_errors[1:], weights=trie.counts[1:])),
        words=sum(counts.values()),
        distinct_words=len(words),
        alphabet=len(alphabet.points),
        morphs=len(morphs.spellings),
    )
    if cut_short and (dead := run.metrics["dead_cells"]) > _MAX_DEAD_SHARE:
        raise TrainingError(
            f"The training ran out of time while {dead:.0%} of the map's cells were dead. Raise "
            "max_seconds, or lower size."
        )
    arrays = learn_segmenter(words, morphs, cuts, winners)
    if segmented:
        unsupervised = Segmenter.load(Weights(arrays))

        def learn(examples: Sequence[Sequence[str]], run: Run) -> dict[str, Array]:
            return arrays | learn_crf(examples, text, unsupervised, options.seed, run)

        order = np.random.default_rng(options.seed).permutation(len(segmented))
        held = order < min(_HELD_OUT_SHARE * len(segmented), _MAX_HELD_OUT)
        tested, rest = list(compress(segmented, held)), list(compress(segmented, ~held))
        trial = PatternModel.of(som, statistics, learn(rest, _share(run, 0.3)))
        found = trial.segment(list(map("".join, tested)))
        run.metrics |= boundary_scores(found, tested) | {"segmented_words": len(segmented)}
        run.report(0.92)
        arrays = learn(segmented, run)
    model = PatternModel.of(som, statistics, arrays)
    if run.validation is not None and next(iter(run.validation)).get("parts") is not None:
        run.metrics["validation"] = score(model, run.validation)
    elif run.validation is not None:
        run.metrics["validation_dataset"] = 'not used: it has no column "parts"'
    return model


def vocabulary(rows: Rows, run: Run) -> dict[str, int]:
    """Count the words that training uses, commonest first."""
    counts, spans = {}, 0
    for word, count in count_words(rows, _MAX_WORDS, run).items():
        spans += len(word) * (len(word) + 1) // 2
        if spans > _MAX_SPANS:
            break
        counts[word] = count
    return counts


def _share(run: Run, share: float) -> Run:
    """Give the same run, with a deadline after this share of the time that is left."""
    if run.max_seconds is None:
        return run
    return replace(run, max_seconds=run.max_seconds - (1 - share) * max(run.seconds_left, 0))


def _default_side(alphabet: Alphabet, trie: Trie, run: Run) -> int:
    """The paper's sizes, unless the text has under eight prefixes a cell, or time is short."""
    if run.resumed:
        return isqrt(len(run.resumed.arrays["weights"]))
    # An epoch's cost grows as the cube of the cells.
    in_time = max(_SMALLEST_SIDE, 28 * (max(run.seconds_left, 0) / _MAP_SECONDS) ** (1 / 6))
    return int(min(28 if alphabet.bits <= 5 else 36, max(2, isqrt(len(trie) // 8)), in_time))
