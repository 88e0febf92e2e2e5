"""A text as the graphs see it: sentences of the words that are not stop words."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from models.arrays import IntArray
from models.text import detect_language, fold, is_unspaced, sentences, stems, stop_words, words


@dataclass
class Passage:
    language: str | None
    # Folded words. Sentences of stop words alone are left out.
    content: list[list[str]]
    # These two count the stop words and their sentences too.
    tokens: int = 0
    sentences: int = 0
    unspaced: bool = False

    def __post_init__(self) -> None:
        # The distinct words, and each word of the content as its position among them.
        self.forms, self._running = _numbered(chain.from_iterable(self.content))
        # By form: the vertex of its stem.
        distinct, self.vertices = _numbered(stems(self.forms, self.language))
        self.vertex_count = len(distinct)

    @cached_property
    def running_forms(self) -> IntArray:
        return np.array(self._running, np.int64)

    @cached_property
    def lengths(self) -> IntArray:
        return np.fromiter(map(len, self.content), np.int64)

    def labels(self) -> list[str]:
        """Name each vertex by the first word that had its stem."""
        firsts = dict(zip(reversed(self.vertices), reversed(self.forms), strict=True))
        return [firsts[vertex] for vertex in range(self.vertex_count)]


def read_passage(text: str, language: str | None) -> Passage:
    language = language or detect_language(text)
    if is_unspaced(text):
        return Passage(language, [], unspaced=True)
    stops = stop_words(language)
    content = []
    tokens = count = 0
    for sentence in sentences(text, language or "en"):
        found = words(fold(sentence, language))
        tokens += len(found)
        count += bool(found)
        if kept := [word for word in found if word not in stops]:
            content.append(kept)
    return Passage(language, content, tokens, count)


def _numbered(items: Iterable[str]) -> tuple[list[str], list[int]]:
    """Give the distinct items in order of appearance, and each item's position among them."""
    numbers: dict[str, int] = {}
    positions = [numbers.setdefault(item, len(numbers)) for item in items]
    return list(numbers), positions
