"""The `index` model: a list of words, searched for those that a typed word may stand for."""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from models.arrays import FloatArray, IntArray, pack_strings, unpack_strings
from models.errors import InputError
from models.kernels import kernel
from models.vocabulary.channel import STEPS_PER_NAT, Channel, build_channel, edit_costs
from models.vocabulary.signatures import RARITY, Index, scan, scratch_for, sign, smallest
from models.vocabulary.sounds import to_sounds
from models.weights import Weights
from models.words.letters import LONGEST_WORD, to_code_points
from models.words.typos import Edits

Suggestion = dict[str, str | float]

# The search widens from few candidates to many unless one is within a slip, in nats.
_FEW, _MANY, _SLIP = 10, 24, 6.0
# Who spells by ear makes several edits at once. Where the consonants sound the same, this share
# of the cost is forgiven past its first nats.
_BY_EAR, _FIRST_NATS = 0.25, 4.0
# Rare words are misspelt more often than their frequency suggests.
_FREQUENCY_POWER = 0.85
# -log P of a word that is not in the vocabulary: for being so, and for each of its letters.
_UNKNOWN_WORD, _UNKNOWN_LETTER = 4.0, 2.4


def match_key(word: str) -> str:
    return unicodedata.normalize("NFC", " ".join(word.lower().split()))


class Vocabulary:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        # Most frequent first.
        self.words = unpack_strings(weights.arrays["words"])
        counts = weights.arrays["counts"].astype(np.float64)
        if counts.shape != (len(self.words),) or not (np.isfinite(counts) & (counts > 0)).all():
            raise InputError("These weights are damaged: each word needs one positive count.")
        sides, nats = unpack_strings(weights.arrays["edits"]), weights.arrays["edit_costs"].tolist()
        edits = zip(sides[0::2], sides[1::2], strict=True)
        self._channel = build_channel(dict(zip(edits, nats, strict=True)))

        keys = [match_key(word) for word in self.words]
        lengths = np.fromiter(map(len, keys), np.int64, len(keys))
        if not len(keys) or not 0 < lengths.min() <= lengths.max() <= 3 * LONGEST_WORD:
            raise InputError("These weights are damaged: a word is empty or too long.")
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
            rarity=(RARITY * (priors - priors.min()).clip(max=20)).round().astype(np.uint8),
        )
        self.seconds_per_word = 2e-5 + 4e-10 * len(keys)

    def similar(self, words: Sequence[str], limit: int = 10) -> list[list[Suggestion]]:
        """List for each word what may have been meant, with its probability, best first."""
        keys = [match_key(word) if any(map(str.isalnum, word)) else "" for word in words]
        # Words of one length scan the same signatures, which then stay in the processor's cache.
        turns = sorted(range(len(keys)), key=list(map(len, keys)).__getitem__)
        points, bounds = to_code_points(keys)
        queries = sign(points, bounds, *to_sounds(keys))
        ranks, scores = _search(
            points, bounds, queries, np.array(turns, np.int64), limit, self._index, self._channel
        )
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
    turns: IntArray,
    limit: int,
    index: Index,
    channel: Channel,
) -> tuple[IntArray, FloatArray]:
    """Give a row of words and scores for each query; places left unfilled score zero."""
    scratch = scratch_for(index)
    ranks, scores = np.zeros((len(bounds) - 1, limit), np.int64), np.zeros((len(bounds) - 1, limit))
    few, many = max(_FEW, limit), max(_MANY, 2 * limit)
    for query in turns:
        typed = points[bounds[query] : bounds[query + 1]]
        if not len(typed):
            continue
        first, count = scan(index, queries[:, query], typed, many, scratch)
        for wanted in (few, many):
            near = first + smallest(scratch, count, wanted)
            costs = edit_costs(typed, near, index.points, index.bounds, channel)
            if costs.min() <= _SLIP * STEPS_PER_NAT:
                break
        total = np.exp(-(_UNKNOWN_WORD + _UNKNOWN_LETTER * min(len(typed), LONGEST_WORD)))
        for position, word in enumerate(near):
            nats = costs[position] / STEPS_PER_NAT
            if index.signatures[2, word] == queries[2, query]:
                nats -= _BY_EAR * max(nats - _FIRST_NATS, 0)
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
    return ranks, scores
