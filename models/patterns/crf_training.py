"""Fit the conditional random field, by AdaGrad with dropout and averaged weights."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.kernels import kernel, leaf_kernel
from models.kernels.code_points import to_code_points
from models.kernels.hash_table import HashTable, KeyIndex
from models.patterns import crf
from models.patterns.crf import Knowledge, Words, key_tables, look_up, part_chances, write_keys
from models.patterns.segmenter import Segmenter
from models.patterns.supervised import PREFIX, Reading
from models.training.run import Run
from models.weights import Weights

_EPOCHS = 20
_RATE = 0.2
_DROPOUT = 0.5
# A part's first features name it, and get weights only for parts that occur or are short.
_SPARSE_FEATURES = 12
# Lighter features are not stored.
_MIN_WEIGHT = 0.03
# Words between two looks at the clock.
_CHUNK_WORDS = 2000
# The features tell no larger counts apart.
_MAX_COUNT = 2**16 - 1


def learn_crf(
    segmented: Sequence[Sequence[str]],
    text: Mapping[str, int],
    unsupervised: Segmenter,
    seed: int,
    run: Run,
) -> dict[str, Array]:
    """Give a `SupervisedSegmenter`'s arrays, from runs of letters in parts and counted words."""
    parts = [part for word in segmented for part in word]
    arrays = _knowledge(Counter(parts), text)
    reading = Reading.load(Weights(arrays), unsupervised)
    words = reading.words(["".join(word) for word in segmented])
    truth = np.zeros(len(words.points), np.bool_)
    truth[to_code_points(parts)[1][:-1]] = True

    chunks = range(0, len(segmented), _CHUNK_WORDS)
    every = np.arange(len(segmented))
    seen = [
        np.unique(_keys(words, reading.known, truth, every[at : at + _CHUNK_WORDS]))
        for at in chunks
    ]
    features = KeyIndex(np.unique(np.concatenate(seen)))
    weights, squares, mean = np.zeros((3, len(features) + 1), np.float32)
    random, averaged = np.random.default_rng(seed), 0
    for epoch in range(_EPOCHS):
        order = random.permutation(every)
        for at in chunks:
            some, state = order[at : at + _CHUNK_WORDS], int(random.integers(2**62))
            _descend(words, reading.known, truth, some, features.table, weights, squares, state)
            if run.expired:
                break
        if epoch >= _EPOCHS // 3 or run.expired:
            averaged += 1
            mean += (weights - mean) / averaged
        if run.expired:
            break
    # All features are there when a word is cut, and in training only some were.
    mean = mean[:-1] * (1 - _DROPOUT)
    kept = np.abs(mean) >= _MIN_WEIGHT
    return arrays | {
        f"{PREFIX}features": features.keys[kept],
        f"{PREFIX}weights": mean[kept].astype(np.float16),
    }


def _knowledge(parts: Mapping[str, int], text: Mapping[str, int]) -> dict[str, Array]:
    found = {}
    for name, counted in (("parts", parts), ("words", text)):
        points, starts = to_code_points(list(counted))
        hashes = crf.prefix_hashes(points, starts)
        found[name] = hashes[starts[1:] - 1], np.array(list(counted.values()))
    beginnings, counts = np.unique(hashes, return_counts=True)
    # A beginning that only one word has is told by that word, and most are such.
    found["beginnings"] = beginnings[counts > 1], counts[counts > 1]
    arrays = {}
    for name, (keys, counts) in found.items():
        arrays[f"{PREFIX}{name}"] = keys
        arrays[f"{PREFIX}{name}_counts"] = counts.clip(max=_MAX_COUNT).astype(np.uint16)
    return arrays


@kernel
def _keys(words: Words, known: Knowledge, truth: Array, some: IntArray) -> IntArray:
    """List the features of these words that are to have weights."""
    found = [np.int64(0)]
    parts, cuts = key_tables()
    for word in some:
        left, size = words.starts[word], words.starts[word + 1] - words.starts[word]
        write_keys(words, known, word, truth, parts, cuts)
        for start in range(size):
            for slot in range(crf.CUT_FEATURES if start else 0):
                found.append(cuts[start, slot])
            own = _own_end(truth, left, size, start)
            for end in range(start + 1, size + 1):
                first = 0 if end == own or end - start <= 2 else _SPARSE_FEATURES
                for slot in range(first, crf.PART_FEATURES):
                    found.append(parts[start, end, slot])
    return np.array(found)


@leaf_kernel
def _own_end(truth: Array, left: int, size: int, start: int) -> int:
    """Give the end of the word's true part that starts here, or -1."""
    end = start + 1
    while end < size and not truth[left + end]:
        end += 1
    return end if truth[left + start] else -1


@kernel
def _descend(
    words: Words,
    known: Knowledge,
    truth: Array,
    some: IntArray,
    table: HashTable,
    weights: FloatArray,
    squares: FloatArray,
    state: int,
) -> None:
    parts, cuts = key_tables()
    for word in some:
        left, size = words.starts[word], words.starts[word + 1] - words.starts[word]
        write_keys(words, known, word, truth, parts, cuts)
        look_up(table, size, parts, cuts)
        state = crf.extend(state, word)
        for start in range(size):
            _drop(cuts[start], state)
            for end in range(start + 1, size + 1):
                _drop(parts[start, end], state)
        chances = part_chances(weights, size, parts, cuts)
        for start in range(size):
            _step(cuts[start], truth[left + start] - chances[start].sum(), weights, squares)
            own = _own_end(truth, left, size, start)
            for end in range(start + 1, size + 1):
                _step(parts[start, end], (end == own) - chances[start, end], weights, squares)


@leaf_kernel
def _drop(features: IntArray, state: int) -> None:
    """Leave features out at random, each one throughout a word."""
    for slot in range(len(features)):
        if crf.extend(state, features[slot]) & 0xFFFF < _DROPOUT * 0x10000:
            features[slot] = -1


@leaf_kernel
def _step(features: IntArray, error: float, weights: FloatArray, squares: FloatArray) -> None:
    if abs(error) > 1e-3:
        for feature in features:
            if feature >= 0:
                squares[feature] += error * error
                weights[feature] += _RATE * error / np.sqrt(squares[feature] + 0.1)
