"""A static table of word vectors, which gives any word a vector."""

from collections.abc import Iterator, Sequence

import numpy as np

from models.arrays import Array, FloatArray, IntArray, unit_rows
from models.cancellation import cancellation_point
from models.kernels.code_points import code_points
from models.text import fold, normalise, words
from models.text.layout import PIECE, pieces
from models.vectors.matching import add_vectors, index_keys, match_words
from models.weights import Weights, reports_damage, require

# Words looked up between two cancellation points.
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
        sums = np.zeros((len(words), self.dimensions), np.float32)
        self._add(list(map(str.strip, words)), np.arange(len(words)), sums)
        return sums

    def embed(self, texts: Sequence[str]) -> FloatArray:
        """Give each text the unit mean of its words, the commonest counting least."""
        sums = np.zeros((len(texts), self.dimensions), np.float32)
        for found, rows in _word_batches(texts):
            self._add(found, rows, sums, weighted=True)
        return unit_rows(sums)

    def kinship(self, words: Sequence[str]) -> FloatArray:
        """Give 1 for a word with a row of its own, and less for one that borrows its vector.

        That is shared² / (its length × the length of its closest relative), in letters.
        """
        found = np.empty(len(words))
        for start in range(0, len(words), _CHUNK):
            cancellation_point()
            chunk = words[start : start + _CHUNK]
            own, _, weights = self._match(chunk)
            # Weights under 1 are those of a word that is like no other.
            closest = np.cbrt(np.floor(weights.max(axis=1).clip(0)))
            shares = closest / np.fromiter(map(len, chunk), float).clip(1)
            found[start : start + _CHUNK] = np.where(own >= 0, 1, shares.clip(0, 0.99))
        return found

    def rank(self, word: str) -> int:
        """Give a word's place by frequency, from 0; the table's size for one without a row."""
        (row,) = self._match([word])[0]
        return int(self._stored["ranks"][row]) if row >= 0 else len(self)

    def frequent_words(self, limit: int) -> list[str]:
        spellings = self._stored["keys"].tobytes().decode().split("\0")
        return [spellings[row] for row in np.argsort(self._stored["ranks"], kind="stable")[:limit]]

    def save(self) -> Weights:
        return Weights(self._stored)

    def _match(self, words: Sequence[str]) -> tuple[IntArray, IntArray, FloatArray]:
        # `table_key` for many words at once.
        joined = "\0".join(words)
        if joined.count("\0") >= len(words):
            joined = "\0".join(word.replace("\0", " ") for word in words)
        return match_words(self._keys, code_points(fold(normalise(joined)) + "\0"), len(words))

    def _add(
        self, words: list[str], targets: IntArray, sums: FloatArray, *, weighted: bool = False
    ) -> None:
        """Add each word's vector to the row of `sums` that is its target."""
        for start in range(0, len(words), _CHUNK):
            cancellation_point()
            chunk = words[start : start + _CHUNK]
            matches = self._match(chunk)
            factors = self._importance[matches[0]] if weighted else np.ones(len(chunk), np.float32)
            add_vectors(self._matrix, self._scales, matches, factors, targets[start:], sums)


def _word_batches(texts: Sequence[str]) -> Iterator[tuple[list[str], IntArray]]:
    """Give the words, each with its text's row, from about one piece of text at a time."""
    found: list[str] = []
    rows: list[int] = []
    counts: list[int] = []
    characters = 0
    for row, text in enumerate(texts):
        # A text without words, as of emoji, is split at its spaces instead.
        for split in (words, str.split):
            has_words = False
            for piece in pieces(text):
                if characters > PIECE:
                    yield found, np.repeat(rows, counts)
                    found, rows, counts, characters = [], [], [], 0
                some = split(piece)
                found += some
                rows.append(row)
                counts.append(len(some))
                characters += len(piece)
                has_words |= bool(some)
            if has_words:
                break
    if found:
        yield found, np.repeat(rows, counts)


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


@reports_damage()
def load_table(weights: Weights) -> Table:
    matrix = weights.array("matrix", None, None)
    require(matrix.size and matrix.dtype in (np.int8, np.float32), "matrix")
    weights.array("scales", len(matrix), dtype=np.float32)
    require(weights.array("ranks", len(matrix)).dtype == np.uint16, "ranks")
    table = Table(**weights.arrays)
    lengths = np.diff(table._keys.starts)
    require(len(lengths) == len(matrix) and lengths.min() > 1, "keys")
    # The kernels compile for each type of matrix: now, and not in a request.
    table.word_vectors(["a"])
    return table
