"""Train a model: count the words, organise the map, label its cells, and learn the morphs."""

from math import isqrt

import numpy as np

from models.patterns.batch import train_batch
from models.patterns.cells import CellStatistics
from models.patterns.letters import Alphabet, count_words, require_words
from models.patterns.model import PatternModel
from models.patterns.morphs import learn_morphs
from models.patterns.online import train_online
from models.patterns.segmenter import learn_segmenter
from models.patterns.som import RecursiveMap
from models.patterns.task import BatchOptions, OnlineOptions
from models.patterns.trie import Trie, build_trie
from models.task import Rows
from models.training.run import Run

# The commonest words are kept until they have this many substrings, which bounds the memory.
_MAX_SPANS = 6_000_000
_MAX_WORDS = 200_000


def train(rows: Rows, options: BatchOptions | OnlineOptions, run: Run) -> PatternModel:
    require_words(rows)
    counts = vocabulary(rows)
    words = sorted(counts)
    alphabet = Alphabet.of(counts)
    trie, reached = build_trie(words, np.array([counts[word] for word in words], np.float64))
    side = options.size or _default_side(alphabet, trie)
    # First, so that a deadline shortens the map's schedule and not these few rounds.
    morphs, cuts = learn_morphs(words, run)

    if isinstance(options, OnlineOptions):
        weights = train_online(rows, alphabet, side, sum(counts.values()), options, run)
    else:
        weights = train_batch(trie, alphabet, side, options, run)
    som = RecursiveMap.of(alphabet, weights, options.alpha, options.beta)
    winners, errors = som.read(words, np.float32)
    node_winners, node_errors = np.zeros(len(trie), np.int64), np.zeros(len(trie))
    node_winners[reached], node_errors[reached] = winners, errors
    statistics = CellStatistics.of(trie, node_winners, side * side)
    run.report(0.95)

    run.metrics.update(
        statistics.measure(),
        quantisation_error=float(np.average(node_errors[1:], weights=trie.counts[1:])),
        words=sum(counts.values()),
        distinct_words=len(words),
        alphabet=len(alphabet.points),
        morphs=len(morphs.spellings),
    )
    return PatternModel.of(som, statistics, learn_segmenter(words, morphs, cuts, winners))


def vocabulary(rows: Rows) -> dict[str, int]:
    """Count the words that training uses."""
    counts, spans = {}, 0
    for word, count in count_words(rows, _MAX_WORDS).items():
        spans += len(word) * (len(word) + 1) // 2
        if spans > _MAX_SPANS:
            break
        counts[word] = count
    return counts


def _default_side(alphabet: Alphabet, trie: Trie) -> int:
    """The paper's sizes, unless the text has fewer than eight prefixes for each cell."""
    return min(28 if alphabet.bits <= 5 else 36, max(2, isqrt(len(trie) // 8)))
