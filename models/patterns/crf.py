"""A semi-Markov conditional random field, which learns to cut words from known segmentations.

A segmentation's score is the sum of its parts' weights and its cuts'. A part's features are its
spelling, shape and neighbours; a cut's are the letters on both sides. Raw text adds to both.
"""

from typing import NamedTuple

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.kernels import kernel, leaf_kernel
from models.kernels.hash_table import HashTable, position
from models.patterns.letters import LONGEST_WORD

# Features of a part, and of a cut.
PART_FEATURES = 18
CUT_FEATURES = 48
# How many letters a cut's features read on one side, and on both together.
_REACH = 6
_JOINT_REACH = 3
_SHAPE_REACH = 4
# Stands for the letters beyond a word's ends.
_EDGE = 1


class Counts(NamedTuple):
    """Strings, by their `extend`ed hashes, with a count each."""

    table: HashTable
    counts: IntArray


class Words(NamedTuple):
    points: IntArray
    starts: IntArray
    # For each letter: 1 for a vowel.
    vowels: Array
    # For each letter, the unsupervised segmenter's rounded evidence for a cut before it.
    evidence: IntArray


class Knowledge(NamedTuple):
    # The known parts; the raw text's words; their beginnings, by how many words each has.
    parts: Counts
    words: Counts
    beginnings: Counts


@leaf_kernel
def extend(digest: int, value: int) -> int:
    """Hash one more value. Stored weights are keyed by this, so it cannot change."""
    joined = np.uint64(digest) * np.uint64(0x5851F42D4C957F2D) + np.uint64(value) + np.uint64(1)
    mixed = joined * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(mixed ^ (mixed >> np.uint64(29)))  # type: ignore[return-value]


@kernel
def prefix_hashes(points: IntArray, starts: IntArray) -> IntArray:
    """Give for each letter the hash of its string up to there."""
    hashes = np.empty(len(points), np.int64)
    for word in range(len(starts) - 1):
        digest = 0
        for at in range(starts[word], starts[word + 1]):
            hashes[at] = digest = extend(digest, points[at])
    return hashes


@leaf_kernel
def _key(template: int, first: int, second: int) -> int:
    return extend(extend(first, template), second)


@leaf_kernel
def _count(counts: Counts, digest: int) -> int:
    found = position(counts.table, digest)
    return counts.counts[found] if found >= 0 else 0


@leaf_kernel
def _magnitude(count: int) -> int:
    return (count > 0) + (count > 1) + (count > 3) + (count > 9) + (count > 40)


@leaf_kernel
def _letter(values: Array, left: int, right: int, at: int) -> int:
    return values[at] + 2 if left <= at < right else _EDGE


@leaf_kernel
def _cut_keys(
    words: Words, known: Knowledge, left: int, right: int, at: int, keys: IntArray
) -> None:
    """Write the features of a cut before the letter `at`."""
    points, slot = words.points, 0
    for kind, reach in enumerate((_JOINT_REACH, _SHAPE_REACH)):
        before = extend(-1, kind)
        for back in range(reach + 1):
            if back:
                values = words.vowels if kind else points
                before = extend(before, _letter(values, left, right, at - back))
            both = extend(before, 0)
            for ahead in range(reach + 1):
                if ahead:
                    values = words.vowels if kind else points
                    both = extend(both, _letter(values, left, right, at + ahead - 1))
                if kind == 0 or (back and ahead and abs(back - ahead) <= 1):
                    keys[slot] = both
                    slot += 1
    before = after = 0
    for step in range(_REACH):
        before = extend(before, _letter(points, left, right, at - 1 - step))
        after = extend(after, _letter(points, left, right, at + step))
        if step >= _JOINT_REACH:
            keys[slot], keys[slot + 1] = _key(20, before, 0), _key(21, after, 0)
            slot += 2
    head = tail = 0
    for letter in range(left, at):
        head = extend(head, points[letter])
    for letter in range(at, right):
        tail = extend(tail, points[letter])
    whole = head
    for letter in range(at, right):
        whole = extend(whole, points[letter])
    following, size = points[at], min(at - left, 6)
    as_word = _magnitude(_count(known.words, head))
    begun = _count(known.beginnings, head)
    # The share of the words that begin so, which go on as this one does.
    going_on = 5 * _count(known.beginnings, extend(head, following)) // (begun + 1)
    keys[slot] = _key(22, at - left, 0)
    keys[slot + 1] = _key(23, right - at, 0)
    keys[slot + 2] = _key(24, tail, 0)
    keys[slot + 3] = _key(25, head, 0)
    keys[slot + 4] = _key(26, as_word, size)
    keys[slot + 5] = _key(27, as_word, following)
    keys[slot + 6] = _key(28, as_word, _magnitude(_count(known.words, whole)))
    keys[slot + 7] = _key(29, _magnitude(begun), going_on)
    keys[slot + 8] = _key(30, _magnitude(_count(known.words, tail)), min(right - at, 6))
    keys[slot + 9] = _key(31, tail, as_word > 0)
    keys[slot + 10] = _key(32, tail, _letter(words.vowels, left, right, at - 1))
    keys[slot + 11] = _key(33, following, min(right - at, 8))
    keys[slot + 12] = _key(34, points[at - 1], size)
    for column in range(3):
        keys[slot + 13 + column] = _key(35 + column, words.evidence[at, column], 0)


@leaf_kernel
def write_keys(
    words: Words, known: Knowledge, word: int, truth: Array, parts: IntArray, cuts: IntArray
) -> None:
    """Write a word's features, by start and end, and by gap.

    `truth` marks the letters that begin a part, in a word that `known.parts` has counted: its own
    parts are then left out of those counts, as they will be for a new word.
    """
    points, left, right = words.points, words.starts[word], words.starts[word + 1]
    for start in range(left, right):
        if start > left:
            _cut_keys(words, known, left, right, start, cuts[start - left])
        spelling = shape = opening = 0
        is_own, previous = truth[start], _letter(points, left, right, start - 1)
        earlier = extend(previous, _letter(points, left, right, start - 2))
        vowels = longest_known = 0
        for end in range(start + 1, right + 1):
            size, keys = end - start, parts[start - left, end - left]
            shorter, spelling = spelling, extend(spelling, points[end - 1])
            shape, vowels = extend(shape, words.vowels[end - 1]), vowels + words.vowels[end - 1]
            opening = spelling if size <= 2 else opening
            closing = extend(points[end - 1], points[end - 2] if size > 1 else 0)
            place = (start == left) + 2 * (end == right)
            following = _letter(points, left, right, end)
            ends_own = end == right or truth[end]
            seen = _count(known.parts, spelling) - (is_own and ends_own)
            is_own = is_own and not ends_own
            kind = 4 * min(size, 6) + place
            keys[0] = _key(0, spelling, 0)
            keys[1] = _key(1, spelling, place)
            keys[2] = _key(2, spelling, previous)
            keys[3] = _key(3, spelling, following)
            keys[4] = _key(4, spelling, earlier)
            keys[5] = _key(5, spelling, extend(following, _letter(points, left, right, end + 1)))
            keys[6] = _key(6, shape, place)
            keys[7] = _key(7, closing, min(size, 4))
            keys[8] = _key(8, opening, min(size, 4))
            keys[9] = _key(9, shorter, size) if size > 3 else _key(9, 0, 0)
            keys[10] = _key(10, spelling, min(right - end, 5))
            keys[11] = _key(11, spelling, min(start - left, 5))
            # The rest have few values, and are learned for wrong parts too.
            keys[12] = _key(12, min(size, 14), place)
            keys[13] = _key(13, _magnitude(seen), kind)
            keys[14] = _key(14, _magnitude(_count(known.words, spelling)), kind)
            keys[15] = _key(15, points[end - 1], 4 * min(size, 4) + place + 32 * (seen > 0))
            keys[16] = _key(16, min(vowels, 5), place + 4 * (seen > 0))
            keys[17] = _key(17, min(longest_known, 6), min(size - longest_known, 4) * (seen == 0))
            if seen > 0:
                longest_known = size


@leaf_kernel
def look_up(table: HashTable, size: int, parts: IntArray, cuts: IntArray) -> None:
    """Replace a word's keys by their positions, which are -1 for features without a weight."""
    for start in range(size):
        for slot in range(CUT_FEATURES):
            cuts[start, slot] = position(table, cuts[start, slot]) if start else -1
        for end in range(start + 1, size + 1):
            for slot in range(PART_FEATURES):
                parts[start, end, slot] = position(table, parts[start, end, slot])


@kernel
def key_tables() -> tuple[IntArray, IntArray]:
    return (
        np.zeros((LONGEST_WORD, LONGEST_WORD + 1, PART_FEATURES), np.int64),
        np.zeros((LONGEST_WORD, CUT_FEATURES), np.int64),
    )


@kernel
def part_chances(weights: FloatArray, size: int, parts: IntArray, cuts: IntArray) -> FloatArray:
    """Give the chance of each part, by start and end. The last weight, for -1, is zero."""
    scores = np.zeros((size, size + 1))
    forward, backward = np.zeros(size + 1), np.zeros(size + 1)
    forward[0] = backward[size] = 1
    for start in range(size):
        cut = 0.0
        for slot in range(CUT_FEATURES):
            cut += weights[cuts[start, slot]]
        for end in range(start + 1, size + 1):
            score = cut
            for slot in range(PART_FEATURES):
                score += weights[parts[start, end, slot]]
            # Bounded, so that a product over the longest word stays within a float.
            scores[start, end] = np.exp(min(max(score, -20.0), 20.0))
            forward[end] += forward[start] * scores[start, end]
    for start in range(size - 1, -1, -1):
        for end in range(start + 1, size + 1):
            onward = scores[start, end] * backward[end]
            backward[start] += onward
            scores[start, end] = forward[start] * onward / forward[size]
    return scores


@kernel
def cut_chances(
    words: Words, known: Knowledge, table: HashTable, weights: FloatArray
) -> FloatArray:
    """Give the chance of a boundary before each letter of new words."""
    found, truth = np.zeros(len(words.points)), np.zeros(len(words.points), np.bool_)
    parts, cuts = key_tables()
    for word in range(len(words.starts) - 1):
        left, size = words.starts[word], words.starts[word + 1] - words.starts[word]
        write_keys(words, known, word, truth, parts, cuts)
        look_up(table, size, parts, cuts)
        chances = part_chances(weights, size, parts, cuts)
        for start in range(size):
            found[left + start] = chances[start].sum()
    return found
