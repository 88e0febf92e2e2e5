"""The common words and marks that speak for and against an author, with the rates behind them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from models.arrays import FloatArray
from models.authorship.ngrams import most_widespread
from models.authorship.stylometric.features import Features
from models.authorship.tokens import Tokens
from models.kernels.hash_table import KeyIndex

# Rarer words are more often the subject than the style.
_COMMON_WORDS = 200
_MAX_LISTED = 10
_MIN_USES = 2
# Of the authors' use of the common words. A text of a kindred language has about two thirds.
_USUAL_SHARE = 0.85


@dataclass(frozen=True)
class Rates:
    # The hashes of the commonest words and marks.
    listed: KeyIndex
    # Each author's uses of each, in 1,000 words, and the authors' mean.
    by_author: FloatArray
    usual: FloatArray

    def is_usual(self, text: Tokens) -> bool:
        """Say whether a text uses the authors' common words about as much as they do."""
        return bool(rates_of(self.listed, text).sum() > _USUAL_SHARE * self.usual.sum())

    def habits(
        self, text: Tokens, author: int, products: FloatArray, features: Features
    ) -> list[dict[str, Any]]:
        """`products` holds what each feature adds to the text's score for the author."""
        ours, theirs = rates_of(self.listed, text), self.by_author[author].astype(np.float64)
        columns = features.views["words"].find(self.listed.keys)
        weights = np.where(columns >= 0, products[features.columns["words"].start + columns], 0)
        # The regression can flip a sign; list only what the plain rates bear out.
        same_side = (ours > self.usual) == (theirs > self.usual)
        close = 2 * np.minimum(ours, theirs) >= np.maximum(ours, theirs)
        used = np.round(ours * text.words / 1000) >= _MIN_USES
        found, listed = self.listed.find(text.keys), []
        for kind, chosen in (
            ("shared", used & same_side & (weights > 0)),
            ("differs", used & ~same_side & ~close & (weights < 0)),
        ):
            words = np.flatnonzero(chosen)
            listed += [
                {
                    "habit": text.spell(int((found == word).argmax())),
                    "kind": kind,
                    "known_rate": float(theirs[word]),
                    "questioned_rate": float(ours[word]),
                    "usual_rate": float(self.usual[word]),
                    "weight": float(weights[word]),
                }
                for word in words[np.argsort(-np.abs(weights[words]))[:_MAX_LISTED]]
            ]
        return listed


def common_words(samples: Sequence[Tokens]) -> KeyIndex:
    return most_widespread([text.keys for text in samples], _COMMON_WORDS)


def rates_of(listed: KeyIndex, text: Tokens) -> FloatArray:
    return (
        1000 * np.bincount(listed.find(text.keys) + 1, minlength=len(listed) + 1)[1:] / text.words
    )
