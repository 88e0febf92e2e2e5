"""The segmenter that has learned from known segmentations."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from models.arrays import Array, FloatArray
from models.cancellation import cancellation_point
from models.kernels.code_points import to_code_points
from models.kernels.hash_table import KeyIndex
from models.patterns.crf import Counts, Knowledge, Words, cut_chances
from models.patterns.segmenter import Segmenter
from models.weights import Weights

PREFIX = "crf/"
# Under a half, as the best threshold for F1 is.
_THRESHOLD = 0.4
# For each of the unsupervised segmenter's votes, the steps that one nat is rounded to.
_EVIDENCE_STEPS = (0.7, 0.7, 2)
# Runs of letters weighed between two cancellation points.
_CHUNK_RUNS = 2000
# Latin, Greek and Cyrillic, without their accents. Other scripts' letters all count as consonants.
_VOWELS = "aeiouyıæøœəαεηιουωаеиоуыэюяіәөұүє"
_LAST_VOWEL = 0x2000


@dataclass(frozen=True)
class Reading:
    """What the features are drawn from, beside a word's own letters."""

    known: Knowledge
    # None where there was no raw text.
    unsupervised: Segmenter | None

    @classmethod
    def load(cls, weights: Weights, unsupervised: Segmenter) -> "Reading":
        tables = []
        for name in Knowledge._fields:
            keys = weights.array(f"{PREFIX}{name}", None, dtype=np.int64)
            counts = weights.array(f"{PREFIX}{name}_counts", len(keys), dtype=np.int32, low=0)
            tables.append(Counts(KeyIndex(keys).table, counts))
        known = Knowledge(*tables)
        return cls(known, unsupervised if len(known.words.counts) else None)

    def words(self, runs: Sequence[str]) -> Words:
        points, starts = to_code_points(runs)
        evidence = np.zeros((len(points), 3), np.int32)
        if self.unsupervised:
            evidence[:] = np.rint(self.unsupervised.evidence(runs) * _EVIDENCE_STEPS)
        return Words(points, starts, _vowels().take(points, mode="clip"), evidence)


@dataclass(frozen=True)
class SupervisedSegmenter:
    reading: Reading
    features: KeyIndex
    # One for each feature, and then a zero.
    weights: FloatArray

    @classmethod
    def load(cls, weights: Weights, unsupervised: Segmenter) -> "SupervisedSegmenter":
        keys = weights.array(f"{PREFIX}features", None, dtype=np.int64)
        values = weights.array(f"{PREFIX}weights", len(keys), dtype=np.float32)
        padded = np.append(values, np.float32(0))
        return cls(Reading.load(weights, unsupervised), KeyIndex(keys), padded)

    def boundaries(self, runs: Sequence[str]) -> list[bool]:
        found: list[bool] = []
        for start in range(0, len(runs), _CHUNK_RUNS):
            cancellation_point()
            words = self.reading.words(runs[start : start + _CHUNK_RUNS])
            chances = cut_chances(words, self.reading.known, self.features.table, self.weights)
            found += (chances > _THRESHOLD).tolist()
        return found


@cache
def _vowels() -> Array:
    """By code point: 1 for a vowel. The short i is none, though it decomposes to one."""
    letters = map(chr, range(_LAST_VOWEL + 1))
    found = [c != "й" and unicodedata.normalize("NFD", c)[0] in _VOWELS for c in letters]
    return np.array(found, np.int32)
