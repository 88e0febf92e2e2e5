"""Count the features of many texts into sparse rows, and multiply such rows.

A passage has a tenth of a model's features. Reading passages together and keeping only what they
have is several times quicker than making a style vector of each.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import TypeAlias, TypeVar

import numpy as np
from scipy import sparse

from models.arrays import Array, FloatArray, IntArray
from models.authorship.stylometric.features import SPARE_COLUMNS, Features, add_window
from models.authorship.stylometric.views import VIEWS, Reading
from models.authorship.tokens import WINDOW_WORDS, Tokens, join, tokenise
from models.cancellation import cancellation_point
from models.cores import map_on_cores
from models.kernels import kernel, vector_kernel
from models.kernels.bits import popcount

T = TypeVar("T")
Rows: TypeAlias = sparse.csr_array
# Read together, so that each view's table is fetched into the cache once for many texts.
BATCH_LETTERS = 120_000
# A cache line of int8.
_TILE_ROWS = 64


def profiles(features: Features, texts: Sequence[Tokens]) -> Rows:
    """Average the roots of the features' counts over each text's windows, as the verifier does."""
    parts = []
    for batch in batches(texts, (len(text.letters) for text in texts), BATCH_LETTERS):
        is_long = len(batch[0].letters) > BATCH_LETTERS
        parts.append((_long_sums if is_long else _sums)(features, batch))
    rows = stacked(parts)
    words = np.maximum([text.words for text in texts], 1)
    shares = (WINDOW_WORDS / features.parts / words).astype(np.float32)
    rows.data *= np.repeat(shares, np.diff(rows.indptr))
    return rows


def batches(items: Sequence[T], sizes: Iterable[float], limit: float) -> Iterator[Sequence[T]]:
    """Give runs of items within a total size. One that is over it comes alone."""
    first, total = 0, 0.0
    for at, size in enumerate(sizes):
        if at > first and total + size > limit:
            yield items[first:at]
            first, total = at, 0
        total += size
    if items:
        yield items[first:]


def stacked(parts: Sequence[Rows]) -> Rows:
    return parts[0] if len(parts) == 1 else sparse.vstack(parts, format="csr")


def scale_columns(rows: Rows, scale: FloatArray) -> Rows:
    """In place."""
    _scale(rows.indices, rows.data, scale)
    return rows


def squared(rows: Rows) -> Rows:
    return Rows((np.square(rows.data), rows.indices, rows.indptr), shape=rows.shape)


def product(rows: Rows, codes: Array, first: int = 0) -> FloatArray:
    """Give `rows[first:] @ codes`. SciPy would make floats of all the codes first."""
    cancellation_point()
    return _product(rows.indptr[first:], rows.indices, rows.data, codes)


def gram_matrix(rows: Rows) -> FloatArray:
    """Give `rows @ rows.T` of positive rows, with one side rounded to a byte."""
    gram = np.zeros((rows.shape[0],) * 2, np.float32)

    def fill(first: int) -> None:
        starts = rows.indptr[first : first + _TILE_ROWS + 1]
        codes, steps = _tile(starts, rows.indices, rows.data, rows.shape[1])
        gram[first:, first : first + _TILE_ROWS] = product(rows, codes, first) * steps

    map_on_cores(fill, range(0, len(gram), _TILE_ROWS))
    return np.tril(gram) + np.tril(gram, -1).T


def _sums(features: Features, texts: Sequence[Tokens]) -> Rows:
    parts: list[Tokens] = []
    edges: list[int] = []
    rows, start = [], 0
    for text in texts:
        count = max(round(text.words * features.parts / WINDOW_WORDS), 1)
        rows.append((len(edges), len(edges) + count))
        edges += [start + at * len(text) // count for at in range(count + 1)]
        parts += text, _separator()
        start += len(text) + len(_separator())
    return _root_counts(features, join(parts), np.array(edges), np.array(rows))


def _root_counts(features: Features, tokens: Tokens, edges: IntArray, rows: IntArray) -> Rows:
    """Windows lie between `edges`, and a row sums those from its first to before its second."""
    cancellation_point()
    reading = Reading(tokens, features.function_words, features.short_letters)
    found = [view.find(VIEWS[name](reading)) for name, view in features.views.items()]
    places = np.array(
        [tokens.starts[edges] if name == "letters" else edges for name in features.views]
    )
    places += np.cumsum([0, *map(len, found[:-1])])[:, None]
    firsts = np.array([columns.start for columns in features.columns.values()])
    counted = _count(np.concatenate(found), places, firsts, rows, len(features))
    return Rows(counted, shape=(len(rows), len(features)))


def _long_sums(features: Features, texts: Sequence[Tokens]) -> Rows:
    [text] = texts
    ends = np.linspace(0, len(text.letters), len(text.letters) // BATCH_LETTERS + 2)
    sums = np.zeros(len(features), np.float32)
    for span in pairwise(np.unique(np.searchsorted(text.starts, ends.astype(np.int32)))):
        part = _sums(features, [text.cut(*span)])
        sums[part.indices] += part.data
    return Rows(sums[None])


@cache
def _separator() -> Tokens:
    """No view looks further ahead than this, so a text's row owes nothing to the next text."""
    return tokenise("% & % & % &")


@kernel
def _count(
    found: IntArray, places: IntArray, firsts: IntArray, rows: IntArray, size: int
) -> tuple[FloatArray, IntArray, IntArray]:
    """`places` has a row for each view, of where its windows start in `found`."""
    values, columns = np.empty(len(found), np.float32), np.empty(len(found), np.int32)
    starts = np.zeros(len(rows) + 1, np.int32)
    width = -(-size // 64) * 64 + SPARE_COLUMNS
    marks, roots = np.zeros(width, np.uint32), np.zeros(width, np.float32)
    for row in range(len(rows)):
        for view, first in enumerate(firsts):
            for window in range(rows[row, 0], rows[row, 1]):
                own = found[places[view, window] : places[view, window + 1]]
                add_window(own, first, window, marks, roots)
        starts[row + 1] = _move_nonzero(roots, columns, values, starts[row])
    return values[: starts[-1]], columns[: starts[-1]], starts


@kernel
def _move_nonzero(dense: FloatArray, columns: IntArray, values: FloatArray, count: int) -> int:
    """Blocks of 64 become masks, since a branch on each value could not be predicted."""
    one, kept = np.uint64(1), np.uint64(count)
    for first in range(0, len(dense) - 63, 64):
        mask = np.uint64(0)
        for at in range(64):
            mask |= np.uint64(dense[np.uint64(first + at)] > 0) << np.uint64(at)
        while mask:
            column = np.uint64(first) + popcount(~mask & (mask - one))
            columns[kept], values[kept], dense[column] = column, dense[column], 0
            kept, mask = kept + one, mask & (mask - one)
    return np.int64(kept)  # type: ignore[return-value]


@kernel
def _scale(columns: IntArray, values: FloatArray, scale: FloatArray) -> None:
    for at in range(len(values)):
        values[at] *= scale[np.uint32(columns[at])]


@kernel
def _tile(
    starts: IntArray, columns: IntArray, values: FloatArray, size: int
) -> tuple[Array, FloatArray]:
    codes, steps = np.zeros((size, len(starts) - 1), np.uint8), np.ones(len(starts) - 1, np.float32)
    for row in range(len(steps)):
        for value in values[starts[row] : starts[row + 1]]:
            steps[row] = max(steps[row], value)
        steps[row] /= 255
        for at in range(starts[row], starts[row + 1]):
            codes[columns[at], row] = np.uint8(values[at] / steps[row] + np.float32(0.5))
    return codes, steps


@vector_kernel
def _product(starts: IntArray, columns: IntArray, values: FloatArray, dense: Array) -> FloatArray:
    sums = np.zeros((len(starts) - 1, dense.shape[1]), np.float32)
    for row in range(len(sums)):
        own, weights = columns[starts[row] : starts[row + 1]], values[starts[row] : starts[row + 1]]
        whole = len(own) // 4 * 4
        # Four features a pass, since loading and storing the sums is most of the work.
        for at in range(0, whole, 4):
            a, b, c, d = own[at], own[at + 1], own[at + 2], own[at + 3]
            p, q, r, s = weights[at], weights[at + 1], weights[at + 2], weights[at + 3]
            for k in range(dense.shape[1]):
                sums[row, k] += (p * np.float32(dense[a, k]) + q * np.float32(dense[b, k])) + (
                    r * np.float32(dense[c, k]) + s * np.float32(dense[d, k])
                )
        for at in range(whole, len(own)):
            for k in range(dense.shape[1]):
                sums[row, k] += weights[at] * np.float32(dense[own[at], k])
    return sums
