"""A static table of word vectors, which gives any word a vector."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from models.arrays import Array, FloatArray, IntArray, unit_rows
from models.errors import InputError
from models.text import fold, normalise, words
from models.vectors.matching import code_points, find_relatives, find_rows, word_starts
from models.weights import Weights

_CHUNK = 4096


def table_key(word: str) -> str:
    """Give the spelling under which a word is kept."""
    return fold(normalise(word.strip().replace("\0", " ")))


class Table:
    # For a route's estimate of its cost.
    seconds_per_word = 2e-6

    def __init__(self, keys: Array, matrix: Array, scales: FloatArray, ranks: IntArray) -> None:
        """`keys` is sorted words in UTF-8, each ending in a zero. A vector is row times scale."""
        self._stored = {"keys": keys, "matrix": matrix, "scales": scales, "ranks": ranks}
        self._keys = code_points(keys.tobytes().decode())
        self._starts = word_starts(self._keys)
        self._matrix, self._scales = matrix, scales.astype(np.float32)
        # Smooth inverse frequency under Zipf's law; the last entry is for unknown words.
        self._importance = np.append(1 - 100 / (ranks + 101.0), 1).astype(np.float32)
        self.dimensions: int = matrix.shape[1]

    def __len__(self) -> int:
        return len(self._matrix)

    def word_vectors(self, words: Sequence[str]) -> FloatArray:
        if len(words) <= _CHUNK:
            return self._look_up(words)[0]
        chunks = (words[start : start + _CHUNK] for start in range(0, len(words), _CHUNK))
        return np.concatenate([self._look_up(chunk)[0] for chunk in chunks])

    def embed(self, texts: Sequence[str]) -> FloatArray:
        """Give each text the unit mean of its words, the commonest counting least."""
        sums = np.zeros((len(texts), self.dimensions), np.float32)
        for total, text in zip(sums, texts, strict=True):
            text = normalise(text)
            counts = Counter[str]()
            found = words(text) or text.split()
            for start in range(0, len(found), 16 * _CHUNK):
                counts.update(found[start : start + 16 * _CHUNK])
            distinct, times = list(counts), np.fromiter(counts.values(), np.float32)
            for start in range(0, len(distinct), _CHUNK):
                vectors, rows = self._look_up(distinct[start : start + _CHUNK])
                total += (times[start : start + _CHUNK] * self._importance[rows]) @ vectors
        return unit_rows(sums)

    def frequent_words(self, limit: int) -> list[str]:
        spellings = self._stored["keys"].tobytes().decode().split("\0")
        return [spellings[row] for row in np.argsort(self._stored["ranks"], kind="stable")[:limit]]

    def save(self) -> Weights:
        return Weights(self._stored)

    def _look_up(self, words: Sequence[str]) -> tuple[FloatArray, IntArray]:
        # `table_key` for all the words at once.
        joined = "\0".join([*(word.strip().replace("\0", " ") for word in words), ""])
        points = code_points(fold(normalise(joined)))
        starts = word_starts(points)[:-1]
        rows = find_rows(self._keys, self._starts, points, starts)
        vectors = self._matrix[rows] * self._scales[rows, None]
        if len(unknown := np.flatnonzero(rows < 0)):
            relatives, weights = find_relatives(self._keys, self._starts, points, starts[unknown])
            parts = self._matrix[relatives] * self._scales[relatives, None]
            weights /= np.maximum(np.abs(weights).sum(axis=1, keepdims=True), 1e-9)
            mixed = unit_rows(np.einsum("wr,wrd->wd", weights, parts))
            # A mean of several directions is short, so give it its relatives' length.
            lengths = np.sqrt(np.einsum("wrd,wrd->wr", parts, parts))
            vectors[unknown] = mixed * (np.abs(weights) * lengths).sum(axis=1, keepdims=True)
        return vectors, rows


def build_table(
    keys: Sequence[str], vectors: FloatArray, ranks: IntArray | None = None, *, int8: bool = False
) -> Table:
    """Make a table of distinct, non-empty `table_key`s; without `ranks`, the commonest is first."""
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__))
    packed = np.frombuffer("".join(f"{keys[row]}\0" for row in order).encode(), np.uint8)
    ranks = np.minimum(order if ranks is None else ranks[order], 2**16 - 1).astype(np.uint16)
    matrix: Array = vectors[order].astype(np.float32, copy=False)
    scales = np.ones(len(keys), np.float32)
    if int8:
        scales = np.maximum(np.abs(matrix).max(axis=1), 1e-9) / 127
        matrix = np.round(matrix / scales[:, None]).astype(np.int8)
    return Table(packed, matrix, scales, ranks)


def load_table(weights: Weights) -> Table:
    try:
        table = Table(**weights.arrays)
    except (TypeError, ValueError, IndexError) as error:
        raise InputError(f"These are not the weights of a vector table: {error}") from error
    matrix, starts = table._matrix, table._starts
    if not (
        matrix.ndim == 2
        and matrix.size
        and matrix.dtype in (np.int8, np.float32)
        and table._scales.shape == weights.arrays["ranks"].shape == (len(matrix),)
        and weights.arrays["ranks"].dtype == np.uint16
        and len(starts) == len(matrix) + 1
        and np.diff(starts).min() > 1
        and np.isfinite([matrix.min(), matrix.max(), table._scales.sum()]).all()
    ):
        raise InputError("The vector table is damaged: its words and its numbers do not match.")
    return table
