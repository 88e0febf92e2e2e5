"""The nearest words of a list: candidates by signature, ranked by a noisy channel."""

from typing import NamedTuple

import numpy as np

from models.arrays import FloatArray, IntArray
from models.kernels import kernel
from models.vocabulary.channel import STEPS_PER_NAT, Channel, edit_costs
from models.vocabulary.signatures import Index, scan, scratch_for, smallest
from models.words.letters import LONGEST_WORD

FEW_CANDIDATES = 10
MANY_CANDIDATES = 24
# The search widens from few candidates to many unless one is within this edit cost.
_ONE_TYPO_NATS = 6.0
# A phonetic spelling makes several edits at once. Where the consonants sound the same, the cost
# above `_UNDISCOUNTED_NATS` is reduced by this share.
_PHONETIC_DISCOUNT = 0.25
_UNDISCOUNTED_NATS = 4.0
# -log P of an out-of-vocabulary word is a constant, plus a cost for each letter.
_UNKNOWN_WORD_NATS = 4.0
_UNKNOWN_LETTER_NATS = 2.4


class Queries(NamedTuple):
    points: IntArray
    bounds: IntArray
    signatures: IntArray
    # The place in the index of one more candidate, or -1.
    hints: IntArray


class Matches(NamedTuple):
    """A row for each query, best first. Unused places keep a zero score."""

    words: IntArray
    scores: FloatArray
    # -log P(typed | word)
    nats: FloatArray


@kernel
def search(queries: Queries, block: IntArray, index: Index, channel: Channel, out: Matches) -> None:
    """Fill the rows that `block` lists."""
    words, scores, all_nats = out
    scratch, limit = scratch_for(index), words.shape[1]
    few, many = max(FEW_CANDIDATES, limit), max(MANY_CANDIDATES, 2 * limit)
    for query in block:
        typed = queries.points[queries.bounds[query] : queries.bounds[query + 1]]
        if not len(typed):
            continue
        first, count = scan(index, queries.signatures[:, query], typed, many, scratch)
        for wanted in (few, many):
            near = first + smallest(scratch, count, wanted)
            if queries.hints[query] >= 0 and not (near == queries.hints[query]).any():
                near = np.concatenate((near, queries.hints[query : query + 1]))
            costs = edit_costs(typed, index.order[near], index.points, index.bounds, channel)
            if costs.min() <= _ONE_TYPO_NATS * STEPS_PER_NAT:
                break
        total = np.exp(-(_UNKNOWN_WORD_NATS + _UNKNOWN_LETTER_NATS * min(len(typed), LONGEST_WORD)))
        for position, candidate in enumerate(near):
            nats = costs[position] / STEPS_PER_NAT
            if index.signatures[2, candidate] == queries.signatures[2, query]:
                nats -= _PHONETIC_DISCOUNT * max(nats - _UNDISCOUNTED_NATS, 0)
            # A word of the vocabulary is taken as meant, however rare it is.
            odds = np.exp(-nats - index.priors[candidate]) if nats else 1.0
            total += odds
            place = limit
            while place and scores[query, place - 1] < odds:
                if place < limit:
                    words[query, place] = words[query, place - 1]
                    scores[query, place] = scores[query, place - 1]
                    all_nats[query, place] = all_nats[query, place - 1]
                place -= 1
            if place < limit:
                words[query, place], scores[query, place] = index.order[candidate], odds
                all_nats[query, place] = nats
        for place in range(limit):
            scores[query, place] /= total


@kernel
def pair_costs(
    typed: IntArray, typed_bounds: IntArray, which: IntArray, points: IntArray, bounds: IntArray,
    channel: Channel,
) -> FloatArray:  # fmt: skip
    """Give for each word in `points` the cost, in nats, of typing the word that `which` names."""
    nats, words = np.empty(len(which)), np.arange(len(which))
    for word, query in enumerate(which):
        letters = typed[typed_bounds[query] : typed_bounds[query + 1]]
        steps = edit_costs(letters, words[word : word + 1], points, bounds, channel)[0]
        nats[word] = steps / STEPS_PER_NAT
    return nats
