"""Ways to read a text as a stream of hashed features: one at each token, or 0 for none."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.arrays import Array, IntArray
from models.authorship.ngrams import grams
from models.authorship.tokens import Tokens
from models.kernels.hash_table import KeyIndex


@dataclass(frozen=True)
class Reading:
    """What several views of one text share."""

    tokens: Tokens
    function_words: KeyIndex
    # Words of up to this many letters count as function words too.
    short_letters: int

    @cached_property
    def is_kept(self) -> Array:
        listed = self.function_words.find(self.tokens.keys) >= 0
        letters = np.diff(self.tokens.starts) - 1
        return listed | ~self.tokens.is_word | (letters <= self.short_letters)

    @cached_property
    def masked(self) -> IntArray:
        return np.where(self.is_kept, self.tokens.keys, 1)

    @cached_property
    def endings(self) -> IntArray:
        """Each content word's last two letters, and the other tokens whole."""
        letters, ends = self.tokens.letters, self.tokens.starts[1:]
        endings = letters[ends - 2].astype(np.int64) << 16 | letters[ends - 3]
        return np.where(self.is_kept, self.tokens.keys, endings)

    @cached_property
    def shapes(self) -> IntArray:
        """How each token was typed, with the marks spelt and the words not."""
        return np.where(self.tokens.is_word, 1, self.tokens.keys) << 16 | self.tokens.typing

    @cached_property
    def marks(self) -> IntArray:
        return np.flatnonzero(~self.tokens.is_word[:-1])

    def at_marks(self, keys: IntArray) -> IntArray:
        placed = np.zeros(len(self.tokens), np.int64)
        placed[self.marks[: len(keys)]] = keys
        return placed


def _clause_lengths(text: Reading) -> IntArray:
    """Describe each stretch between two marks by those marks and its length."""
    opening, closing = text.marks[:-1], text.marks[1:]
    bands = np.round(1.5 * np.log2(closing - opening)).astype(np.int64)
    return text.at_marks(text.masked[opening] << 32 | text.masked[closing] << 16 | bands)


def _clause_openings(text: Reading) -> IntArray:
    return text.at_marks(grams(grams(text.masked, 2)[text.marks] >> 8, 2)[:-1])


def _first_words(text: Reading) -> IntArray:
    return text.at_marks(grams(text.tokens.keys + text.tokens.typing, 2)[text.marks])


def _typed_words(text: Reading) -> IntArray:
    return text.masked << 16 | text.tokens.typing


# A stored model names its views, so a view's keys never change. `letters` has a key a letter.
VIEWS: dict[str, Callable[[Reading], IntArray]] = {
    "masked_pairs": lambda text: grams(text.masked, 2),
    "masked_triples": lambda text: grams(text.masked, 3),
    "clause_lengths": _clause_lengths,
    "clause_openings": _clause_openings,
    "ending_pairs": lambda text: grams(text.endings, 2),
    "words": lambda text: text.tokens.keys,
    "word_pairs": lambda text: grams(text.tokens.keys, 2),
    "letters": lambda text: grams(text.tokens.letters, 4),
    "first_words": _first_words,
    "typed_words": _typed_words,
    "shape_pairs": lambda text: grams(text.shapes, 2),
    "shape_triples": lambda text: grams(text.shapes, 3),
    "mark_pairs": lambda text: text.at_marks(grams(text.shapes[text.marks], 2)),
}
# The views that see no content word. A model lists them first.
MASKED_VIEWS = ("masked_pairs", "masked_triples", "clause_lengths", "clause_openings")
