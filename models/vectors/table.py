"""A static table of word vectors, which gives any word a vector."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from models.arrays import Array, FloatArray, IntArray, unit_rows
from models.errors import InputError
from models.text import fold, normalise, words
from models.vectors.matching import add_vectors, code_points, index_keys, match_words
from models.weights import Weights

_CHUNK = 4096


def table_key(word: str) -> str:
    """Give the spelling under which a word is kept."""
    return fold(normalise(word.strip().replace("\0", " ")))


class Table:
    # For a route's estimate of its cost.
    seconds_per_word = 1e-6

    def __init__(self, keys: Array, matrix: Array, scales: FloatArray, ranks: IntArray) -> None:
        """`keys` is sorted words in UTF-8, each ending in a zero. A vector is row times scale."""
        self._stored = {"keys": keys, "matrix": matrix, "scales": scales, "ranks": ranks}
        self._keys = index_keys(keys.tobytes().decode())
        self._matrix, self._scales = matrix, scales.astype(np.float32)
        # Smooth inverse frequency under Zipf's law; the last entry is for unknown words.
        self._importance = np.append(1 - 100 / (ranks + 101.0), 1).astype(np.float32)
        self.dimensions: int = matrix.shape[1]

    def __len__(self) -> int:
        return len(self._matrix)

    def word_vectors(self, words: Sequence[str]) -> FloatArray:
        return self._sums(list(map(str.strip, words)), np.arange(len(words)), len(words))

    def embed(self, texts: Sequence[str]) -> FloatArray:
        """Give each text the unit mean of its words, the commonest counting least."""
        found = [words(text) or text.split() for text in texts]
        targets = np.repeat(np.arange(len(texts)), np.fromiter(map(len, found), np.int64))
        return unit_rows(self._sums(list(chain(*found)), targets, len(texts), weighted=True))

    def frequent_words(self, limit: int) -> list[str]:
        spellings = self._stored["keys"].tobytes().decode().split("\0")
        return [spellings[row] for row in np.argsort(self._stored["ranks"], kind="stable")[:limit]]

    def save(self) -> Weights:
        return Weights(self._stored)

    def _sums(
        self, words: list[str], targets: IntArray, count: int, *, weighted: bool = False
    ) -> FloatArray:
        sums = np.zeros((count, self.dimensions), np.float32)
        for start in range(0, len(words), _CHUNK):
            # `table_key` for many words at once.
            chunk = words[start : start + _CHUNK]
            joined = "\0".join(chunk)
            if joined.count("\0") >= len(chunk):
                joined = "\0".join(word.replace("\0", " ") for word in chunk)
            matches = match_words(
                self._keys, code_points(fold(normalise(joined)) + "\0"), len(chunk)
            )
            factors = self._importance[matches[0]] if weighted else np.ones(len(chunk), np.float32)
            add_vectors(self._matrix, self._scales, matches, factors, targets[start:], sums)
        return sums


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
    matrix, starts = table._matrix, table._keys.starts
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
    # The kernels compile for each type of matrix: now, and not in a request.
    table.word_vectors(["a"])
    return table
