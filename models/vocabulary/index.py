"""The `index` model: a list of words, searched for those that a typed word may stand for."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from models.arrays import FloatArray, IntArray, pack_strings
from models.cancellation import cancellation_point
from models.kernels import kernel
from models.kernels.code_points import to_code_points
from models.text import normal_form
from models.vocabulary.channel import STEPS_PER_NAT, Channel, build_channel, edit_costs
from models.vocabulary.signatures import RARITY_WEIGHT, Index, scan, scratch_for, sign, smallest
from models.vocabulary.sounds import to_sounds
from models.weights import Weights, reports_damage, require
from models.words.letters import LONGEST_WORD
from models.words.typos import Edits

Suggestion = dict[str, str | float]

_FEW_CANDIDATES = 10
_MANY_CANDIDATES = 24
# The search widens from few candidates to many unless one is within this edit cost.
_ONE_TYPO_NATS = 6.0
# A phonetic spelling makes several edits at once. Where the consonants sound the same, the cost
# above `_UNDISCOUNTED_NATS` is reduced by this share.
_PHONETIC_DISCOUNT = 0.25
_UNDISCOUNTED_NATS = 4.0
# Rare words are misspelt more often than their frequency suggests.
_FREQUENCY_POWER = 0.85
# -log P of an out-of-vocabulary word is a constant, plus a cost for each letter.
_UNKNOWN_WORD_NATS = 4.0
_UNKNOWN_LETTER_NATS = 2.4
# Edit-distance cells and scanned signatures between two cancellation points: about 0.1 s.
_STEPS_AT_ONCE = 30_000_000


def match_key(word: str) -> str:
    return normal_form(" ".join(word.lower().split()))


class Vocabulary:
    @reports_damage()
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        # Most frequent first.
        self.words = weights.strings("words")
        counts = weights.array("counts", len(self.words), dtype=np.float64)
        require((counts > 0).all(), "counts")
        sides, nats = weights.strings("edits"), weights.array("edit_costs", None).tolist()
        edits = zip(sides[0::2], sides[1::2], strict=True)
        self._channel = build_channel(dict(zip(edits, nats, strict=True)))

        keys = [match_key(word) for word in self.words]
        lengths = np.fromiter(map(len, keys), np.int64, len(keys))
        require(len(keys) and 0 < lengths.min() <= lengths.max() <= 3 * LONGEST_WORD, "words")
        self._order = lengths.argsort(kind="stable")
        keys = [keys[word] for word in self._order.tolist()]
        points, bounds = to_code_points(keys)
        odds = counts[self._order] ** _FREQUENCY_POWER
        priors = -np.log(odds / odds.sum())
        self._index = Index(
            points,
            bounds,
            length_starts=np.concatenate([[0], np.bincount(lengths).cumsum()]),
            signatures=sign(points, bounds, *to_sounds(keys)),
            priors=priors,
            rarity=(RARITY_WEIGHT * (priors - priors.min()).clip(max=20)).round().astype(np.uint8),
        )
        self.seconds_per_word = 2e-5 + 4e-10 * len(keys)

    def similar(self, words: Sequence[str], limit: int = 10) -> list[list[Suggestion]]:
        """List for each word what may have been meant, with its probability, best first."""
        keys = [match_key(word) if any(map(str.isalnum, word)) else "" for word in words]
        lengths = list(map(len, keys))
        # Words of one length scan the same signatures, which then stay in the processor's cache.
        order = np.array(sorted(range(len(keys)), key=lengths.__getitem__), np.int64)
        points, bounds = to_code_points(keys)
        queries = sign(points, bounds, *to_sounds(keys))
        ranks, scores = np.zeros((len(keys), limit), np.int64), np.zeros((len(keys), limit))
        cells = max(lengths, default=0) ** 2 * (_FEW_CANDIDATES + _MANY_CANDIDATES + 3 * limit)
        size = _STEPS_AT_ONCE // (cells + len(self.words)) + 1
        for start in range(0, len(keys), size):
            cancellation_point()
            block = order[start : start + size]
            _search(points, bounds, queries, block, self._index, self._channel, ranks, scores)
        filled = scores > 0
        known = self.words
        found = zip(self._order[ranks[filled]].tolist(), scores[filled].tolist(), strict=True)
        flat: list[Suggestion] = [{"word": known[rank], "score": score} for rank, score in found]
        return [
            flat[start:end] for start, end in pairwise([0, *filled.sum(axis=1).cumsum().tolist()])
        ]

    def save(self) -> Weights:
        return self._weights


def assemble(counts: dict[str, float], edits: Edits) -> Vocabulary:
    words = sorted(counts, key=counts.__getitem__, reverse=True)
    arrays = {
        "words": pack_strings(words),
        "counts": np.array([counts[word] for word in words], np.float64),
        "edits": pack_strings(side for edit in edits for side in edit),
        "edit_costs": np.array(list(edits.values()), np.float32),
    }
    return Vocabulary(Weights(arrays))


@kernel
def _search(
    points: IntArray,
    bounds: IntArray,
    queries: IntArray,
    block: IntArray,
    index: Index,
    channel: Channel,
    ranks: IntArray,
    scores: FloatArray,
) -> None:
    """Fill the rows of `ranks` and `scores` that `block` lists; unused places keep a zero score."""
    scratch, limit = scratch_for(index), ranks.shape[1]
    few, many = max(_FEW_CANDIDATES, limit), max(_MANY_CANDIDATES, 2 * limit)
    for query in block:
        typed = points[bounds[query] : bounds[query + 1]]
        if not len(typed):
            continue
        first, count = scan(index, queries[:, query], typed, many, scratch)
        for wanted in (few, many):
            near = first + smallest(scratch, count, wanted)
            costs = edit_costs(typed, near, index.points, index.bounds, channel)
            if costs.min() <= _ONE_TYPO_NATS * STEPS_PER_NAT:
                break
        total = np.exp(-(_UNKNOWN_WORD_NATS + _UNKNOWN_LETTER_NATS * min(len(typed), LONGEST_WORD)))
        for position, word in enumerate(near):
            nats = costs[position] / STEPS_PER_NAT
            if index.signatures[2, word] == queries[2, query]:
                nats -= _PHONETIC_DISCOUNT * max(nats - _UNDISCOUNTED_NATS, 0)
            # A word of the vocabulary is taken as meant, however rare it is.
            odds = np.exp(-nats - index.priors[word]) if nats else 1.0
            total += odds
            place = limit
            while place and scores[query, place - 1] < odds:
                if place < limit:
                    ranks[query, place] = ranks[query, place - 1]
                    scores[query, place] = scores[query, place - 1]
                place -= 1
            if place < limit:
                ranks[query, place], scores[query, place] = word, odds
        for place in range(limit):
            scores[query, place] /= total
