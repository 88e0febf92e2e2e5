"""The noisy channel: -log P(typed | meant), by an edit distance whose edits span two letters."""

from typing import NamedTuple

import numpy as np

from models.arrays import IntArray
from models.kernels import kernel
from models.kernels.code_points import alphabet_table, code_points
from models.words.typos import EDGE, Edits

# Costs are whole numbers of these steps, so that a table of them fits the processor's cache.
STEPS_PER_NAT = 8
NEVER = 255
# What an edit costs where no rule lists it.
_DELETION = round(4.6 * STEPS_PER_NAT)
_INSERTION = round(7.0 * STEPS_PER_NAT)
_SUBSTITUTION = round(7.6 * STEPS_PER_NAT)
_TRANSPOSITION = round(4.8 * STEPS_PER_NAT)
_UNDOUBLE = round(2.0 * STEPS_PER_NAT)
_DOUBLE = round(3.6 * STEPS_PER_NAT)
# For each repeat after the second, as in "soooo".
_STRETCH = round(0.5 * STEPS_PER_NAT)
# Added where the first letters differ, which is rare in misspellings.
_FIRST_LETTER = round(1.0 * STEPS_PER_NAT)
# A gram is one side of an edit.
# Every table has these: a pair in no rule, no letter at all, and a letter in no rule.
_OTHER_PAIR, _NOTHING, _OTHER_LETTER = range(3)
MAX_GRAMS = 4000
_EDGE = ord(EDGE)
_INFINITY = np.int64(1 << 20)


class Channel(NamedTuple):
    # By code point; the last entry serves all higher ones.
    letter_grams: IntArray
    # By the grams of the two letters.
    pair_grams: IntArray
    # By the typed gram, then the meant one: a search reads only a few rows.
    costs: IntArray


def build_channel(edits: Edits) -> Channel:
    sides = {side for edit in edits for side in edit}
    letters = sorted({EDGE, *"".join(sides)})
    pairs = sorted(side for side in sides if len(side) == 2)
    grams = {"": _NOTHING} | {gram: index for index, gram in enumerate(letters + pairs, 3)}
    if len(grams) > MAX_GRAMS:
        raise ValueError(f"the edits use {len(grams)} grams, and the limit is {MAX_GRAMS}")
    singles = slice(_OTHER_LETTER, 3 + len(letters))

    letter_grams = alphabet_table(code_points("".join(letters)), 3, _OTHER_LETTER).astype(np.uint16)
    pair_grams = np.full((singles.stop, singles.stop), _OTHER_PAIR, np.uint16)
    for pair in pairs:
        pair_grams[grams[pair[0]], grams[pair[1]]] = grams[pair]
    costs = np.full((len(grams) + 2, len(grams) + 2), NEVER, np.uint8)
    costs[singles, singles] = _SUBSTITUTION
    costs[_NOTHING, singles], costs[singles, _NOTHING] = _DELETION, _INSERTION
    for (meant, typed), nats in edits.items():
        costs[grams[typed], grams[meant]] = min(max(round(nats * STEPS_PER_NAT), 1), NEVER)
    return Channel(letter_grams, pair_grams, costs)


@kernel
def edit_costs(
    typed: IntArray, words: IntArray, points: IntArray, bounds: IntArray, channel: Channel
) -> IntArray:
    """Give the cost of typing `typed` for each of `words`, whose letters are among `points`.

    Indices are unsigned, which spares a check for negative ones at every step of the inner loop.
    """
    letter_grams, pair_grams, costs = channel
    last_point, one = len(letter_grams) - 1, np.uint64(1)
    columns, width = _columns(typed, channel), len(typed) + 2
    found = np.empty(len(words), np.int64)
    # The last two rows of the table. Cell j + 1 is the cost up to and including column j.
    table = np.empty((width + 1, 2), np.int32)
    for index, word in enumerate(words):
        start, height = bounds[word] - 1, bounds[word + 1] - bounds[word] + 2
        # Skip the common prefix and suffix, but for one letter of each as an edit's context.
        shorter, head, tail = min(width, height) - 2, 0, 0
        while head < shorter and points[start + 1 + head] == typed[head]:
            head += 1
        while head + tail < shorter and points[start + height - 2 - tail] == typed[-1 - tail]:
            tail += 1
        first, last = np.uint64(head), np.uint64(width - tail)
        for j in range(first, last + one):
            table[j, 0] = table[j, 1] = _INFINITY
        table[first, 0] = 0
        before, letter = -1, _OTHER_LETTER
        for i in range(head, height - tail):
            point = points[start + i] if 0 < i < height - 1 else _EDGE
            gram = letter_grams[np.uint32(min(point, last_point))]
            pair = pair_grams[np.uint16(letter), gram]
            drop = _UNDOUBLE if point == before else costs[_NOTHING, gram]
            drop_pair = costs[_NOTHING, pair]
            # The cells one and two columns back, in this row and in the two rows above.
            left, up_left, up_left2 = _INFINITY, np.int64(table[first, 0]), _INFINITY
            high_left, high_left2, typed_before = np.int64(table[first, 1]), _INFINITY, np.int64(-1)
            table[first, 0], table[first, 1] = _INFINITY, up_left
            for j in range(first, last):
                typed_point, typed_gram, typed_pair = columns[j, 0], columns[j, 1], columns[j, 2]
                up, high = np.int64(table[j + one, 0]), np.int64(table[j + one, 1])
                replace = costs[typed_gram, gram] * (point != typed_point)
                swap = NEVER - (NEVER - _TRANSPOSITION) * (
                    (point == typed_before) & (before == typed_point)
                )
                best = min(
                    up_left + np.int64(replace),
                    up + np.int64(drop),
                    high + np.int64(drop_pair),
                    high_left + np.int64(costs[typed_gram, pair]),
                    up_left2 + np.int64(costs[typed_pair, gram]),
                    high_left2 + min(swap, np.int64(costs[typed_pair, pair])),
                )
                left = min(best, left + np.int64(columns[j, 3]))
                table[j + one, 0], table[j + one, 1] = left, up
                up_left2, up_left, high_left2, high_left = up_left, up, high_left, high
                typed_before = np.int64(typed_point)
            before, letter = point, gram
        found[index] = table[last, 0] + _FIRST_LETTER * (head == 0)
    return found


@kernel
def _columns(typed: IntArray, channel: Channel) -> IntArray:
    """Give each typed letter, between edges, its code point, gram, pair's gram and cost to add."""
    letter_grams, pair_grams, costs = channel
    columns = np.empty((len(typed) + 2, 4), np.uint32)
    before, repeats, letter = -1, 0, _OTHER_LETTER
    for j in range(len(columns)):
        point = typed[j - 1] if 0 < j <= len(typed) else _EDGE
        gram = letter_grams[min(point, len(letter_grams) - 1)]
        repeats = repeats + 1 if point == before else 0
        add = costs[gram, _NOTHING] if not repeats else _DOUBLE if repeats == 1 else _STRETCH
        columns[j, 0], columns[j, 1] = point, gram
        columns[j, 2], columns[j, 3] = pair_grams[letter, gram], add
        before, letter = point, gram
    return columns
