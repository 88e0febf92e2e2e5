"""Texts placed in a style space, and the scores of their pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import FloatArray, IntArray, unit_rows
from models.authorship.stylometric.features import Features
from models.authorship.stylometric.space import Space
from models.authorship.tokens import Tokens

# At this length a text's vector is about half its author's and work's, and half chance.
_HALF_RELIABLE_WORDS = 4000
_REGISTER_WEIGHT = 25
# In root mean squares of a vector's values.
_KNEE, _TEMPERED_WORDS = 3, 2000
_CONTRAST_WEIGHT, _CONTRAST_WORDS, _FULL_CONTRASTS = 0.09, 500, 32


@dataclass(frozen=True)
class Styles:
    """One row a text."""

    vectors: FloatArray
    contrasts: FloatArray
    registers: FloatArray
    # How much of the text's phrasing the model has features for.
    coverage: FloatArray
    words: IntArray

    @classmethod
    def of(cls, texts: Sequence[Tokens], features: Features, space: Space) -> "Styles":
        profiles = features.profiles(texts)
        vectors, registers = space.place(profiles)
        phrasing = (profiles[:, features.columns(name)] for name in ("masked_pairs", "word_pairs"))
        words = np.array([text.words for text in texts])
        return cls(
            _tempered(vectors, words),
            unit_rows(space.contrasts.project(vectors)),
            registers,
            np.sum([view.sum(axis=1) for view in phrasing], axis=0),
            words,
        )


def _tempered(vectors: FloatArray, words: IntArray) -> FloatArray:
    """Give unit vectors whose extreme values count for less.

    In a long text they are a subject or a character's dialect; in a short one they are most of
    the evidence, and are left alone.
    """
    shortness = np.maximum(_TEMPERED_WORDS / np.maximum(words, 1), 1) ** 1.5
    knees = (_KNEE * shortness / vectors.shape[1] ** 0.5).astype(np.float32)
    return unit_rows(np.arcsinh(unit_rows(vectors) / knees[:, None]))


def reliability(words: FloatArray | IntArray | float) -> FloatArray:
    return np.asarray(words / (words + _HALF_RELIABLE_WORDS))


def pair_words(first: Styles, second: Styles) -> FloatArray:
    """Give the length of two equal texts that would be as reliable as each pair."""
    joint = np.sqrt(np.outer(reliability(first.words), reliability(second.words)))
    return _HALF_RELIABLE_WORDS * joint / (1 - joint)


def likeness(first: Styles, second: Styles) -> FloatArray:
    """Score every pair by its cosine, and by how alike it stands among the training authors.

    The second is the steadier, so it counts for more in short texts and with many authors.
    """
    known = (first.contrasts.shape[1] / _FULL_CONTRASTS) ** 1.5
    shortness = _CONTRAST_WORDS / np.maximum(pair_words(first, second), _CONTRAST_WORDS)
    standing = first.contrasts @ second.contrasts.T
    return first.vectors @ second.vectors.T + _CONTRAST_WEIGHT * known * shortness * standing


def remoteness(first: Styles, second: Styles) -> FloatArray:
    """Score every pair by its unfamiliar phrasing, and by the unusual register that it shares."""
    register = first.registers @ second.registers.T / max(first.registers.shape[1], 1)
    return _REGISTER_WEIGHT * register - np.add.outer(first.coverage, second.coverage) / 2


def masked_likeness(first: Styles, second: Styles, masked: slice) -> FloatArray:
    """Score every pair without its content words, and with less regard to its length."""
    cosines = unit_rows(first.vectors[:, masked]) @ unit_rows(second.vectors[:, masked]).T
    return cosines / np.sqrt(reliability(pair_words(first, second)))
