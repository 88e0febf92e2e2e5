"""The `index` model: a list of words, searched for those that a typed word may stand for."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from models.arrays import Array, FloatArray, IntArray, pack_strings, unpack_strings
from models.errors import InputError
from models.kernels import kernel
from models.vocabulary.channel import STEPS_PER_NAT, Channel, build_channel, edit_costs
from models.vocabulary.signatures import candidates, scratch_for, sign
from models.vocabulary.slips import Edits
from models.weights import Weights
from models.words.letters import LONGEST_WORD, to_code_points

Suggestion = dict[str, str | float]

_CANDIDATES = 48
# Rare words are misspelt more often than their frequency suggests.
_FREQUENCY_POWER = 0.75
_RARITY = 1.0
# -log P of a word that is not in the vocabulary: for being so, and for each of its letters.
_UNKNOWN_WORD, _UNKNOWN_LETTER = 4.0, 2.4
_SURE = 45.0


def match_key(word: str) -> str:
    return unicodedata.normalize("NFC", word.strip().lower())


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
        self._length_starts = np.concatenate([[0], np.bincount(lengths).cumsum()])
        self._points, self._bounds = to_code_points([keys[word] for word in self._order.tolist()])
        self._signatures = sign(self._points, self._bounds)
        odds = counts[self._order] ** _FREQUENCY_POWER
        self._priors = -np.log(odds / odds.sum())
        rarity = _RARITY * (self._priors - self._priors.min()).clip(max=20)
        self._rarity = rarity.round().astype(np.uint8)
        self.seconds_per_word = 2e-5 + 4e-10 * len(keys)

    def similar(self, words: Sequence[str], limit: int = 10) -> list[list[Suggestion]]:
        """List for each word what may have been meant, with its probability, best first."""
        keys = [match_key(word) if any(map(str.isalnum, word)) else "" for word in words]
        index = self._signatures, self._rarity, self._length_starts
        ranks, scores, counts = _search(
            *to_code_points(keys), limit, *index, scratch_for(len(self.words)),
            self._points, self._bounds, self._priors, self._channel, max(_CANDIDATES, 2 * limit)
        )  # fmt: skip
        known = self.words
        found = zip(self._order[ranks].tolist(), scores.tolist(), strict=True)
        flat: list[Suggestion] = [{"word": known[rank], "score": score} for rank, score in found]
        ends = counts.cumsum().tolist()
        return [flat[start:end] for start, end in zip([0, *ends], ends, strict=False)]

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
    typed_points: IntArray,
    typed_bounds: IntArray,
    limit: int,
    signatures: IntArray,
    rarity: Array,
    length_starts: IntArray,
    scratch: Array,
    points: IntArray,
    bounds: IntArray,
    priors: FloatArray,
    channel: Channel,
    wanted: int,
) -> tuple[IntArray, FloatArray, IntArray]:
    queries = sign(typed_points, typed_bounds)
    counts = np.zeros(len(typed_bounds) - 1, np.int64)
    ranks, scores = np.empty(len(counts) * limit, np.int64), np.empty(len(counts) * limit)
    end = 0
    for query in range(len(counts)):
        typed = typed_points[typed_bounds[query] : typed_bounds[query + 1]]
        if not len(typed):
            continue
        near = candidates(
            signatures, rarity, length_starts, queries[:, query], typed, wanted, scratch
        )
        costs = edit_costs(typed, near, points, bounds, channel)
        total, size = np.exp(-min(_UNKNOWN_WORD + _UNKNOWN_LETTER * len(typed), _SURE)), 0
        for index, word in enumerate(near):
            steps = costs[index]
            # A word of the vocabulary is taken as meant, however rare it is.
            odds = np.exp(-steps / STEPS_PER_NAT - priors[word]) if steps else 1.0
            total += odds
            place = size
            while place and scores[end + place - 1] < odds:
                if place < limit:
                    ranks[end + place] = ranks[end + place - 1]
                    scores[end + place] = scores[end + place - 1]
                place -= 1
            if place < limit:
                ranks[end + place], scores[end + place] = word, odds
                size = min(size + 1, limit)
        for place in range(end, end + size):
            scores[place] /= total
        counts[query] = size
        end += size
    return ranks[:end], scores[:end], counts
