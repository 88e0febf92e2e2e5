"""Which words and languages a lexicon's vectors know. A table gives any string some vector."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import stopwordsiso

from models.arrays import Array, FloatArray
from models.text import stop_words
from models.vectors.table import Table

# From this kinship on, a relative is mostly another form of the word, and not a lookalike.
HELD = 0.6
WAY_OUT = (
    "Train a `vectors` model on text in that language, or import an `encoder` that knows it, and "
    "train a lexicon with that model as `options.vectors`."
)
# Shorter words are shared between languages by chance.
_MIN_TELLING_LETTERS = 4
# Of the share of stop words that the table holds of its best language.
_MIN_LANGUAGE_SHARE = 0.5


class Coverage:
    """An encoder has no list of words, so it is taken to cover all."""

    def __init__(self, vectors: Any) -> None:
        self._table = vectors if isinstance(vectors, Table) else None

    def kinship(self, words: Sequence[str]) -> FloatArray:
        return np.ones(len(words)) if self._table is None else self._table.kinship(words)

    def rank(self, word: str) -> int:
        """Give the word's best place in a frequency list of the table's; 0 for an encoder."""
        return 0 if self._table is None else self._table.rank(word)

    def covers(self, language: str | None) -> bool | None:
        """None where only the words themselves can tell."""
        if self._table is None or language is None:
            return True
        return self._languages.get(language)

    def uncovered(self, words: Sequence[str], kinship: FloatArray, language: str | None) -> Array:
        """Mark the words whose vectors mean nothing."""
        covered = self.covers(language)
        if covered is None:
            return kinship < 1
        unknown_script = (kinship == 0) & ~np.fromiter(map(str.isascii, words), bool, len(words))
        return unknown_script | (not covered)

    @cached_property
    def _languages(self) -> dict[str, bool]:
        shares = {}
        for language in (*stopwordsiso.langs(), "kk"):
            listed = list(stop_words(language))
            telling = [word for word in listed if len(word) >= _MIN_TELLING_LETTERS]
            # Chinese has hardly any words of that length.
            sample = telling if 5 * len(telling) > len(listed) else listed
            shares[language] = float(np.mean(self.kinship(sample) == 1))
        least = _MIN_LANGUAGE_SHARE * max(shares.values())
        return {language: share >= least for language, share in shares.items()}


def refusal(language: str | None) -> str:
    found = f'the language "{language}"' if language else "these words"
    return f"This lexicon's vectors do not cover {found}. {WAY_OUT}"
