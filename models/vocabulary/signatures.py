"""Candidate search: three 64-bit signatures a word, compared by Hamming distance."""

from typing import NamedTuple

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.kernels import kernel
from models.kernels.bits import popcount

_BLOCK = 32
# Weights in a candidate's distance, from a softmax regression on real misspellings.
# For each bit that differs in a signature:
_LETTER_WEIGHT = 5
_PAIR_WEIGHT = 3
_CONSONANT_WEIGHT = 3
# Once, if the consonant signatures differ at all.
_OTHER_SOUND_WEIGHT = 7
# For each letter by which the candidate is longer, or shorter, than the typed word.
_LONGER_WEIGHT = -2
_SHORTER_WEIGHT = 7
# For each nat of -log P(word).
RARITY_WEIGHT = 3.5
_MAX_SCORE = 255


class Index(NamedTuple):
    """A vocabulary's words, and their places in a scan, where the shortest come first."""

    points: IntArray
    bounds: IntArray
    # The word at each place. The rest are by place.
    order: IntArray
    # Where the words of each length begin.
    length_starts: IntArray
    signatures: IntArray
    # -log P(word), and that as a small whole number to add to a signature's distance.
    priors: FloatArray
    rarity: Array


@kernel
def _bit(first: int, second: int) -> int:
    return 1 << ((first * 40503 + second) * 2654435769 >> 26 & 63)


@kernel
def sign(points: IntArray, bounds: IntArray, sounds: IntArray, sound_bounds: IntArray) -> IntArray:
    """Mark each word's letters, its pairs of letters, and its pairs of consonant sounds."""
    signatures = np.empty((3, len(bounds) - 1), np.int64)
    for word in range(len(bounds) - 1):
        letters = pairs = consonants = last = last_sound = 0
        for point in points[bounds[word] : bounds[word + 1]]:
            if point == last:
                continue
            # The upper half marks a second occurrence. A to z, and а to я, get a bit each.
            once = 1 << (point & 31)
            letters |= once | (letters & once) << 32
            # Unordered, so that swapped letters keep their pair.
            pairs |= _bit(min(last, point), max(last, point))
            last = point
        for sound in sounds[sound_bounds[word] : sound_bounds[word + 1]]:
            if sound and sound != last_sound:
                consonants |= _bit(last_sound, sound)
                last_sound = sound
        signatures[0, word] = letters
        signatures[1, word] = pairs
        signatures[2, word] = consonants
    return signatures


@kernel
def _score_words(
    letters: IntArray, pairs: IntArray, consonants: IntArray, rarity: Array, query: IntArray,
    length_penalty: int, out: Array,
) -> None:  # fmt: skip
    own_letters, own_pairs, own_consonants = query[0], query[1], query[2]
    for word in range(len(out)):
        distance = (
            _LETTER_WEIGHT * popcount(letters[word] ^ own_letters)
            + _PAIR_WEIGHT * popcount(pairs[word] ^ own_pairs)
            + _CONSONANT_WEIGHT * popcount(consonants[word] ^ own_consonants)
            + _OTHER_SOUND_WEIGHT * (consonants[word] != own_consonants)
        )
        score = min(distance + length_penalty + rarity[word], _MAX_SCORE)
        # However rare the typed word itself is, it is always a candidate.
        out[word] = 0 if distance == 0 else score


@kernel
def scan(
    index: Index, query: IntArray, typed: IntArray, wanted: int, scratch: Array
) -> tuple[int, int]:
    """Score `wanted` or more words of a like length into `scratch`; give the first and a count."""
    signatures, rarity, length_starts = index.signatures, index.rarity, index.length_starts
    longest = len(length_starts) - 2
    # A stretched word, as "soooo", is looked for at its unstretched length.
    length = len(typed)
    for place in range(2, len(typed)):
        length -= typed[place] == typed[place - 1] == typed[place - 2]
    reach = 1 + (length > 6)
    while True:
        low, high = min(max(length - reach, 0), longest), min(len(typed) + reach + 1, longest)
        first, last = length_starts[low], length_starts[high + 1]
        if last - first >= min(wanted, len(rarity)):
            break
        reach += 1
    for size in range(low, high + 1):
        a, b = length_starts[size], length_starts[size + 1]
        letters, pairs, consonants = signatures[0, a:b], signatures[1, a:b], signatures[2, a:b]
        # People drop letters more often than they add them. The offset keeps scores above zero.
        length_penalty = 9 + (
            _SHORTER_WEIGHT * (length - size)
            if size < length
            else _LONGER_WEIGHT * min(size - length, 4)
        )
        out = scratch[a - first : b - first]
        _score_words(letters, pairs, consonants, rarity[a:b], query, length_penalty, out)
    return first, last - first


@kernel
def smallest(scores: Array, count: int, wanted: int) -> IntArray:
    """Top-k selection in two steps: the minima of interleaved groups rule out most groups."""
    groups = -(-count // _BLOCK)
    scores[count : groups * _BLOCK] = _MAX_SCORE
    least = scores[:groups].copy()
    for row in range(1, _BLOCK):
        line = scores[row * groups : (row + 1) * groups]
        for group in range(groups):
            least[group] = min(least[group], line[group])
    bound = _threshold(least, wanted)[0]
    found, size = np.empty(np.sum(least <= bound) * _BLOCK, np.int64), 0
    for group in range(groups):
        if least[group] <= bound:
            for place in range(group, count, groups):
                found[size] = place
                size += scores[place] <= bound
    bound, ties = _threshold(scores[found[:size]], wanted)
    kept = 0
    for place in found[:size]:
        ties -= scores[place] == bound
        found[kept] = place
        kept += scores[place] < bound or (scores[place] == bound and (ties >= 0 or bound == 0))
    return found[:kept]


@kernel
def _threshold(scores: Array, wanted: int) -> tuple[int, int]:
    """Give the `wanted`-th least score, and how many that equal it are wanted."""
    counts = np.zeros(_MAX_SCORE + 1, np.int32)
    for score in scores:
        counts[score] += 1
    for score in range(_MAX_SCORE):
        if counts[score] >= wanted:
            return score, wanted
        wanted -= counts[score]
    return _MAX_SCORE, wanted


@kernel
def scratch_for(index: Index) -> Array:
    return np.empty(len(index.rarity) + _BLOCK, np.uint8)
