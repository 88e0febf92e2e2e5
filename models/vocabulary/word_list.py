"""A vocabulary's words, numbered from the commonest, to look up exactly or by near spelling."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.cancellation import cancellation_point
from models.kernels.code_points import to_code_points
from models.kernels.hash_table import KeyIndex
from models.text import normal_form
from models.vocabulary.channel import build_channel
from models.vocabulary.lookup import word_hashes
from models.vocabulary.search import FEW_CANDIDATES, MANY_CANDIDATES, Matches, Queries, search
from models.vocabulary.signatures import RARITY_WEIGHT, Index, sign
from models.vocabulary.sounds import to_sounds
from models.weights import Weights, require
from models.words.letters import LONGEST_WORD

# Rare words are misspelt more often than their frequency suggests.
_FREQUENCY_POWER = 0.85
# Edit-distance cells and scanned signatures between two cancellation points: about 0.1 s.
_STEPS_AT_ONCE = 30_000_000
# Python keeps the memory of many small strings after they are freed, so few exist at once.
_WORDS_AT_ONCE = 10_000
# Spellings that writers choose freely.
_VARIANTS = (("ё", "е"), ("’", "'"), ("‐", "-"), ("‑", "-"), ("\xad", ""))
_SPELT_OUT = (("ä", "ae"), ("ö", "oe"), ("ü", "ue"))
_ACCENTED = re.compile("[ß-ž]")
_ACCENT = re.compile("[\u0300-\u036f]")


def match_key(word: str) -> str:
    return normal_form(" ".join(word.lower().split()))


def lookup_keys(words: Sequence[str]) -> list[str]:
    """Fold letter case and free variants. The words must hold no line break."""
    text = normal_form("\n".join(words).lower())
    for variant, usual in _VARIANTS:
        text = text.replace(variant, usual)
    return text.split("\n") if words else []


def without_accents(keys: Sequence[str], spelt_out: bool) -> list[str]:
    """Write "größe" as it is typed on an English keyboard: "groesse", or else "grosse"."""
    text = "\n".join(keys).replace("ß", "ss")
    for umlaut, letters in _SPELT_OUT if spelt_out else ():
        text = text.replace(umlaut, letters)
    return _ACCENT.sub("", normal_form(text, "NFD")).split("\n") if keys else []


def with_umlauts(key: str) -> str:
    for umlaut, letters in _SPELT_OUT:
        key = key.replace(letters, umlaut)
    return key


def _hashes(keys: Sequence[str]) -> IntArray:
    return word_hashes(*to_code_points(keys))


class WordList:
    def __init__(self, weights: Weights) -> None:
        self.words = weights.strings("words")
        require(self.words, "words")
        counts = weights.array("counts", len(self.words), dtype=np.float64)
        require((counts > 0).all(), "counts")
        # -log P(word)
        self.costs = np.log(counts.sum()) - np.log(counts)
        sides, nats = weights.strings("edits"), weights.array("edit_costs", None).tolist()
        edits = zip(sides[0::2], sides[1::2], strict=True)
        self.channel = build_channel(dict(zip(edits, nats, strict=True)))

        columns = zip(*self._read_blocks(), strict=True)
        points, self.lengths, signatures, hashes, plain, accented = map(np.hstack, columns)
        require(0 < self.lengths.min() <= self.lengths.max() <= 3 * LONGEST_WORD, "words")
        # Typed as the queries' points are, so that kernels are compiled once for both.
        points.flags.writeable = False
        order = self.lengths.argsort(kind="stable")
        odds = counts[order] ** _FREQUENCY_POWER
        priors = -np.log(odds / odds.sum())
        self.index = Index(
            points,
            bounds=np.concatenate([[0], self.lengths.cumsum()]),
            order=order,
            length_starts=np.concatenate([[0], np.bincount(self.lengths).cumsum()]),
            signatures=signatures.take(order, axis=1),
            priors=priors,
            rarity=(RARITY_WEIGHT * (priors - priors.min()).clip(max=20)).round().astype(np.uint8),
        )
        # Both tables are rarest first, since the last of equal keys is the one that is found.
        self.table = KeyIndex(hashes[::-1])
        self._numbers = np.arange(len(hashes) - 1, -2, -1)
        self._plain_table = KeyIndex(plain[::-1])
        self._plain_places = np.append(order.argsort()[accented[::-1]], -1)
        # Of "ещё" and "еще", only the commoner is offered as a correction.
        self.is_usual = self.find_hashes(hashes) == np.arange(len(hashes))

    def _read_blocks(self) -> Iterator[tuple[Array, ...]]:
        for start in range(0, len(self.words), _WORDS_AT_ONCE):
            keys = [match_key(word) for word in self.words[start : start + _WORDS_AT_ONCE]]
            points, bounds = to_code_points(keys)
            accented = [at for at, key in enumerate(keys) if _ACCENTED.search(key)]
            some = [keys[at] for at in accented]
            plain = [_hashes(without_accents(some, spelt_out)) for spelt_out in (True, False)]
            yield (
                points,
                np.diff(bounds),
                sign(points, bounds, *to_sounds(keys)),
                _hashes(lookup_keys(keys)),
                np.column_stack(plain).ravel(),
                start + np.array(accented, np.int64).repeat(2),
            )

    def __len__(self) -> int:
        return len(self.words)

    def find(self, points: IntArray, bounds: IntArray) -> IntArray:
        """Give the number of each word, read from `lookup_keys`, or -1."""
        return self.find_hashes(word_hashes(points, bounds))

    def find_hashes(self, hashes: IntArray) -> IntArray:
        return self._numbers[self.table.find(hashes)]

    def find_accented(self, keys: Sequence[str]) -> IntArray:
        """Give the accented word that each spells plainly, as "groesse" does "größe", or -1."""
        places = self._accented_places(keys)
        return np.where(places < 0, -1, self.index.order[places])

    def _accented_places(self, keys: Sequence[str]) -> IntArray:
        if not len(self._plain_table):
            return np.full(len(keys), -1)
        return self._plain_places[self._plain_table.find(_hashes(without_accents(keys, True)))]

    def nearest(self, keys: Sequence[str], limit: int) -> Matches:
        points, bounds = to_code_points(keys)
        signatures = sign(points, bounds, *to_sounds(keys))
        queries = Queries(points, bounds, signatures, self._accented_places(keys))
        shape = len(keys), limit
        matches = Matches(np.zeros(shape, np.int64), np.zeros(shape), np.zeros(shape))
        lengths = np.diff(bounds)
        # Words of one length scan the same signatures, which then stay in the processor's cache.
        order = lengths.argsort(kind="stable")
        cells = lengths.max(initial=0) ** 2 * (FEW_CANDIDATES + MANY_CANDIDATES + 3 * limit)
        size = _STEPS_AT_ONCE // (cells + len(self)) + 1
        for start in range(0, len(keys), size):
            cancellation_point()
            search(queries, order[start : start + size], self.index, self.channel, matches)
        return matches

    def cost_of(self, words: IntArray, unlisted: FloatArray | float) -> FloatArray:
        return np.where(words < 0, unlisted, self.costs[words])
