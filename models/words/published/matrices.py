"""The paper's three ways to write a word as a matrix of zeros and ones, with a row a letter."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from models.arrays import FloatArray, IntArray
from models.kernels.code_points import alphabet_table, code_points, from_code_points, to_code_points


@dataclass(frozen=True)
class Layout:
    """Each letter has a code: its place in the alphabet, or its code point. Zero ends the word."""

    rows: int
    columns: int
    kind: Literal["one-hot", "bits", "unicode"]

    @property
    def letters(self) -> int:
        """How many of the most frequent characters make the alphabet."""
        return {"one-hot": self.columns - 1, "bits": 2**self.columns - 1, "unicode": 255}[self.kind]

    def write(self, words: Sequence[str], alphabet: str) -> FloatArray:
        """Cut words to the rows there are. What has no code is written as the rarest letter."""
        points, bounds = to_code_points([word[: self.rows] for word in words])
        codes = np.zeros((len(words), self.rows), np.int32)
        codes[np.arange(self.rows) < np.diff(bounds)[:, None]] = self._codes(points, alphabet)
        if self.kind == "one-hot":
            return np.eye(self.columns, dtype=np.float32)[codes]
        return (codes[..., None] >> np.arange(self.columns) & 1).astype(np.float32)

    def read(self, logits: FloatArray, alphabet: str) -> list[str]:
        if self.kind == "one-hot":
            codes = logits.argmax(axis=2)
        else:
            codes = (logits > 0) @ (1 << np.arange(self.columns))
        inside = np.logical_and.accumulate(codes > 0, axis=1)
        points = codes[inside]
        if self.kind != "unicode":
            points = code_points(alphabet).take(points - 1, mode="clip")
        return from_code_points(points, np.concatenate([[0], inside.sum(axis=1).cumsum()]))

    def _codes(self, points: IntArray, alphabet: str) -> IntArray:
        known = code_points(alphabet)
        if self.kind == "unicode":
            return np.where(points < 2**self.columns, points, known[-1])
        return alphabet_table(known, first=1, missing=len(known)).take(points, mode="clip")


ONE_HOT = Layout(36, 36, "one-hot")
SIX_BITS = Layout(28, 6, "bits")
UNICODE = Layout(28, 16, "unicode")
