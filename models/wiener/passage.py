"""A text as the graphs see it: sentences of the words that are not stop words."""

import re
from array import array
from dataclasses import dataclass

import numpy as np

from models.arrays import IntArray
from models.cancellation import cancellation_point
from models.errors import TooLargeError
from models.text import (
    detect_language,
    fold,
    is_unspaced,
    pieces,
    sentences,
    stems,
    stop_words,
    words,
)

# Time grows with the square of each.
MAX_WORDS = 100_000
MAX_SENTENCES = 60_000
# Beyond its first sentences a text may have one for so many characters. Prose has one in about
# 100, and a list of single words would cost a hundred times as much as prose of its length.
FREE_SENTENCES = 5_000
CHARACTERS_PER_SENTENCE = 40
# Words, or characters, between cancellation points.
_CHUNK = 10_000
# Vowel points are optional in these, so a word is the same word without them.
_POINTED_LANGUAGES = ("ar", "fa", "he", "ur")
_VOWEL_POINTS = re.compile("[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u0652\u0670]+")
# Words in Chinese average under two characters, and in Thai four; uncut clauses are far longer.
_MAX_MEAN_IDEOGRAPHS = 3
_MAX_MEAN_LETTERS = 7
_SAMPLE = 2000


@dataclass
class Passage:
    # How an error names the text.
    name: str
    language: str | None
    unspaced: bool
    # The distinct folded words, and the vertex of each one's stem.
    forms: list[str]
    vertices: list[int]
    vertex_count: int
    # Each word as its position in `forms`, and how many each sentence has, if any.
    running_forms: IntArray
    lengths: IntArray
    # These two count the stop words and their sentences too.
    tokens: int
    sentences: int

    def labels(self) -> list[str]:
        """Name each vertex by the first word that had its stem."""
        firsts = dict(zip(reversed(self.vertices), reversed(self.forms), strict=True))
        return [firsts[vertex] for vertex in range(self.vertex_count)]


def read_passage(text: str, language: str | None, name: str = "The text") -> Passage:
    """Read a text, and refuse it as soon as it passes a limit."""
    language = language or detect_language(text)
    unspaced, stops = is_unspaced(text) and not _is_cut(text, language), stop_words(language)
    if language in _POINTED_LANGUAGES:
        text = "".join([_VOWEL_POINTS.sub("", piece) for piece in pieces(text)])
    limit = min(MAX_SENTENCES, FREE_SENTENCES + len(text) // CHARACTERS_PER_SENTENCE)
    forms: dict[str, int] = {}
    running = array("q")
    lengths = []
    tokens = count = unchecked = 0
    for sentence in () if unspaced else sentences(text, language or "en"):
        found, before = words(fold(sentence, language)), len(running)
        tokens += len(found)
        count += bool(found)
        unchecked += len(sentence)
        if unchecked < _CHUNK:
            running.fromlist(_numbered(found, forms, stops))
        else:
            unchecked = 0
            for first in range(0, len(found) + 1, _CHUNK):
                cancellation_point()
                running.fromlist(_numbered(found[first : first + _CHUNK], forms, stops))
        if len(running) > before:
            lengths.append(len(running) - before)
            if len(lengths) > limit:
                raise TooLargeError(
                    f"{name} has over {limit:,} sentences, the limit for a text of "
                    f"{len(text):,} characters. Send it in parts."
                )
    distinct = list(forms)
    vertices, vertex_count = _stem_vertices(distinct, language, name)
    runs = np.frombuffer(running, np.int64), np.array(lengths, np.int64)
    return Passage(name, language, unspaced, distinct, vertices, vertex_count, *runs, tokens, count)


def _is_cut(text: str, language: str | None) -> bool:
    """Tell whether spaces have been put between the words of a script that has none."""
    start = max(0, (len(text) - _SAMPLE) // 2)
    lengths = [len(token) for token in text[start : start + _SAMPLE].split() if not token.isascii()]
    longest = _MAX_MEAN_IDEOGRAPHS if language in ("zh", "ja") else _MAX_MEAN_LETTERS
    return len(lengths) > 1 and sum(lengths) <= longest * len(lengths)


def _stem_vertices(forms: list[str], language: str | None, name: str) -> tuple[list[int], int]:
    numbers: dict[str, int] = {}
    vertices = []
    for first in range(0, len(forms), _CHUNK):
        cancellation_point()
        vertices += _numbered(stems(forms[first : first + _CHUNK], language), numbers)
        if len(numbers) > MAX_WORDS:
            raise TooLargeError(
                f"{name} has over {MAX_WORDS:,} distinct words, the limit. Send it in parts."
            )
    return vertices, len(numbers)


def _numbered(
    items: list[str], numbers: dict[str, int], skipped: frozenset[str] = frozenset()
) -> list[int]:
    """Give each item's number. A new item gets the next one."""
    return [numbers.setdefault(item, len(numbers)) for item in items if item not in skipped]
