"""What a letter is, and how a text becomes counted words and binary codes."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from unicodedata import is_normalized

import numpy as np
import regex

from models.arrays import FloatArray, IntArray
from models.cancellation import cancellation_point
from models.kernels.code_points import alphabet_table, code_points
from models.task import Rows
from models.text import fold, normalise
from models.text.layout import pieces
from models.training.run import Run

# Longer runs of letters, as in scripts without spaces, are read in pieces of this length.
LONGEST_WORD = 32
MIN_WORDS = 50
_MIN_COUNTED = 5_000
_MAX_COUNTED = 2_000_000
# The share of a text's letters that must get a code of their own.
_COVERAGE = 0.999
# The apostrophe is a letter inside a word, as in "don't".
WORD = regex.compile(rf"\p{{L}}(?:[\p{{L}}\p{{M}}]|'(?=\p{{L}})){{0,{LONGEST_WORD - 1}}}")
_GRAPHEME = regex.compile(r"\X")
_STRESS = regex.compile(r"(?<=\p{Cyrillic})\u0301")
# Below this code point, every letter is a grapheme of its own.
_FIRST_JOINING_LETTER = "\u0590"


def _spell(text: str) -> str:
    """Normalise, and drop the stress marks that dictionaries and primers put on Cyrillic."""
    text = normalise(text)
    return _STRESS.sub("", text, concurrent=False) if "\u0301" in text else text


def between_graphemes(word: str, cuts: set[int]) -> set[int]:
    """Move each cut that would part a letter from its marks to the end of them."""
    if word.isascii() or (word.isalpha() and max(word) < _FIRST_JOINING_LETTER):
        return cuts
    edges = [0, *(found.end() for found in _GRAPHEME.finditer(word, concurrent=False))]
    return {edges[bisect_left(edges, cut)] for cut in cuts}


def letter_runs(word: str) -> list[tuple[str, Sequence[int]]]:
    """Find a word's runs of letters, spelled as in training.

    With each run come the positions, in the word as sent, of its letters and of its end.
    """
    if len(word) <= LONGEST_WORD and word.isalpha() and is_normalized("NFC", word):
        return [(fold(word), range(len(word) + 1))]
    cancellation_point()
    spelled, origins = _spell(word), list(range(len(word) + 1))
    if spelled != word:
        spelled, origins = "", []
        for found in _GRAPHEME.finditer(word, concurrent=False):
            composed = _spell(found[0])
            spelled += composed
            origins += [min(found.start() + i, found.end() - 1) for i in range(len(composed))]
        origins.append(len(word))
    runs = WORD.finditer(fold(spelled), concurrent=False)
    return [(run[0], origins[run.start() : run.end() + 1]) for run in runs]


def read_words(rows: Rows) -> Iterator[list[str]]:
    """Stream the folded words of a dataset in order, a piece of text at a time."""
    for row in rows:
        for piece in pieces(row.get("text", "")):
            yield WORD.findall(fold(_spell(piece)), concurrent=False)


def count_words(rows: Rows, limit: int, run: Run) -> dict[str, int]:
    """Count the `limit` most frequent words, commonest first, in as much text as time allows."""
    counts: Counter[str] = Counter()
    for words in read_words(rows):
        counts.update(words)
        if len(counts) > _MAX_COUNTED:
            counts = Counter(dict(counts.most_common(_MAX_COUNTED // 4)))
        if run.expired and len(counts) >= _MIN_COUNTED:
            break
    return dict(counts.most_common(limit))


@dataclass(frozen=True)
class Alphabet:
    """A letter's code is its place among the sorted code points, in binary."""

    points: IntArray

    @classmethod
    def of(cls, counts: dict[str, int]) -> "Alphabet":
        """Take as many bits as the common letters need, and give spare codes to the rare ones."""
        weights = np.repeat(list(counts.values()), [len(word) for word in counts])
        frequencies = np.bincount(code_points("".join(counts)), weights)
        ranked = np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies)]
        common = np.searchsorted(np.cumsum(frequencies[ranked]), _COVERAGE * weights.sum())
        return cls(np.sort(ranked[: 2 ** max(5, int(common).bit_length())]).astype(np.int32))

    @property
    def bits(self) -> int:
        return max(1, (len(self.points) - 1).bit_length())

    @cached_property
    def _places(self) -> IntArray:
        return alphabet_table(self.points)

    def places(self, points: IntArray) -> IntArray:
        """Give each code point's place in the alphabet, or -1."""
        return self._places.take(points, mode="clip")

    def codes(self, points: IntArray) -> FloatArray:
        """Give each letter's bits. Those outside the alphabet share the last code."""
        return (self.places(points)[:, None] >> np.arange(self.bits) & 1).astype(np.float32)
