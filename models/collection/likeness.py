"""Measure how alike the blocks of one text are, with no model of its language or genre."""

from dataclasses import dataclass

import numpy as np

from models.arrays import FloatArray, IntArray
from models.authorship.stylometric.features import View
from models.authorship.stylometric.views import VIEWS, Reading
from models.cancellation import cancellation_point
from models.collection.blocks import CHUNK_BLOCKS, Blocks
from models.kernels import vector_kernel
from models.kernels.hash_table import KeyIndex

# The views of each kind of feature. A new subject and a new hand show in them to different degrees.
_KINDS = (
    ("letters",),
    ("words",),
    ("first_words",),
    ("masked_pairs", "masked_triples", "ending_pairs"),
    ("clause_lengths",),
    ("shape_pairs", "shape_triples", "mark_pairs"),
)
_NOTHING = KeyIndex(np.zeros(0, np.int64))
# Columns fit in 16 bits, and the last stands for no feature.
_NO_COLUMN = 2**16 - 1
_HASHED = View(_NOTHING, _NO_COLUMN)


@dataclass(frozen=True)
class Weighting:
    """Stored with the rules that were fitted to it."""

    # Words of up to this many letters stand for function words.
    short_letters: int = 4
    # Of a feature's count in a block.
    count_power: float = 0.75
    # A feature is weighed by one over its variance among the blocks, plus this.
    variance_floor: float = 0.01
    # A feature is common if this share of the blocks has it, and three at least.
    common_share: float = 0.1
    # Added to a block's norm as a share of the mean, so that a block of little counts for little.
    norm_floor: float = 0.1
    # Of the soft step by which a block belongs to one side, in gaps between the sides.
    steepness: float = 4


class Likeness:
    def __init__(self, blocks: Blocks, weighting: Weighting) -> None:
        self._weighting, self._sizes = weighting, np.diff(blocks.edges).astype(np.float32) + 1
        # For each kind, the columns of the blocks' features, and where each block's start. They
        # are filled in place, since joining chunks would take twice the memory.
        self._starts = [
            blocks.tokens.starts[blocks.edges].astype(np.int64)
            if "letters" in names
            else blocks.edges * len(names)
            for names in _KINDS
        ]
        self._columns = [np.empty(starts[-1], np.uint16) for starts in self._starts]
        for first in range(0, len(blocks), CHUNK_BLOCKS):
            cancellation_point()
            last = min(first + CHUNK_BLOCKS, len(blocks))
            reading = Reading(blocks.cut(first, last), _NOTHING, weighting.short_letters)
            for names, starts, columns in zip(_KINDS, self._starts, self._columns, strict=True):
                # The same key means another feature in another view.
                keys = [VIEWS[name](reading) * (2 * at + 1) for at, name in enumerate(names)]
                columns[starts[first] : starts[last]] = _HASHED.find(np.column_stack(keys).ravel())

    def gains(self, start: int, end: int) -> FloatArray:
        """Give the kernel change-point statistic of dividing a stretch after each block."""
        products = self._products(np.arange(start, end)).sum(axis=0, keepdims=True)
        # Two blocks on one subject share far more than others, and would decide alone.
        likeness = np.tanh(self._cosines(products, np.arange(start, end))[0])
        means = likeness.sum(axis=1) / (len(likeness) - 1)
        likeness -= np.add.outer(means, means) - means.mean()
        np.fill_diagonal(likeness, 0)
        # The matrix is centred, so what one side holds within itself, the two lack across.
        within = likeness.cumsum(axis=0).cumsum(axis=1).diagonal()[:-1]
        sizes = np.arange(1, len(likeness))
        return within * (sizes**-0.4 + sizes[::-1] ** -0.4)

    def separations(self, first: range, second: range) -> FloatArray:
        """Measure how steadily blocks are more like their own side than the other.

        A hand shows in every block, and a subject or a dialogue only in some. There is a figure
        for the rare and the common features of each kind, and two for all of them.
        """
        rows = np.r_[first, second]
        products = self._products(rows)
        products = np.concatenate([products, products.sum(axis=0, keepdims=True)])
        likeness = self._cosines(products, rows)
        sides = np.repeat([-1, 1], [len(first), len(second)])
        shares = np.where(sides < 0, -1 / len(first), 1 / len(second)).astype(np.float32)
        # A block is as like itself as it is like the others on average.
        leanings = likeness @ shares + likeness.sum(axis=2) / (len(rows) - 1) * shares
        leanings = np.vstack([leanings, leanings[:-1].mean(axis=0)])
        gaps, middles = leanings @ shares, leanings @ np.abs(shares) / 2
        margins = (leanings - middles[:, None]) * sides / (np.abs(gaps[:, None]) + 1e-3)
        separations = np.tanh(self._weighting.steepness * margins).mean(axis=1)
        # Unbounded, so that a plain change can outweigh the odds against a short part.
        return np.arctanh(separations * len(rows) / (len(rows) + 1))

    def _products(self, rows: IntArray) -> FloatArray:
        cancellation_point()
        products = np.zeros((len(_KINDS), 2, len(rows), len(rows)), np.float32)
        weighting = self._weighting
        common = max(weighting.common_share * len(rows), 3)
        for columns, starts, own in zip(self._columns, self._starts, products, strict=True):
            options = weighting.count_power, weighting.variance_floor, common
            _add_products(columns, starts[rows], starts[rows + 1], *options, own)
        return products.reshape(-1, len(rows), len(rows))

    def _cosines(self, products: FloatArray, rows: IntArray) -> FloatArray:
        """In place: in units of their own deviation, and zero on the diagonal."""
        # Each block loses its share of the whole, so that its length does not pass for a style.
        shares, sums = self._sizes[rows] / self._sizes[rows].sum(), products.sum(axis=1)
        expected = shares[:, None] * (sums - sums.sum(axis=1, keepdims=True) * shares / 2)[:, None]
        products -= expected
        products -= expected.transpose(0, 2, 1)
        diagonals = np.einsum("kii->ki", products)
        norms = np.sqrt(diagonals.clip(1e-3))
        norms += self._weighting.norm_floor * norms.mean(axis=1, keepdims=True)
        diagonals[:] = 0
        products /= norms[:, :, None] * norms[:, None]
        deviations = np.sqrt(np.einsum("kij,kij->k", products, products)) / len(rows)
        products /= deviations[:, None, None] + 1e-4
        return products


@vector_kernel
def _add_products(
    columns: IntArray,
    starts: IntArray,
    ends: IntArray,
    power: float,
    floor: float,
    common: float,
    products: FloatArray,
) -> None:
    """Sum over the features that two blocks share, apart for the rare and the common."""
    blocks, most = len(starts), (ends - starts).sum()
    # Each feature has a linked list of its blocks and its counts in them. Entry 0 ends a list.
    heads, features = np.zeros(_NO_COLUMN + 1, np.uint32), np.empty(most, np.uint16)
    links, holders = np.empty(most + 1, np.uint32), np.empty(most + 1, np.uint32)
    counts = np.ones(most + 1, np.uint32)
    holders[0], entries, found = blocks, 1, 0
    for block in range(blocks):
        for column in columns[starts[block] : ends[block]]:
            head = heads[column]
            if holders[head] == block:
                counts[head] += 1
            elif column != _NO_COLUMN:
                features[found] = column
                found += head == 0
                links[entries], holders[entries], heads[column] = head, block, entries
                entries += 1
    powers = (np.arange(counts.max() + 1) ** power).astype(np.float32)
    own, values = np.empty(blocks, np.uint32), np.empty(blocks, np.float32)
    for column in features[:found]:
        entry, size, total, squares = heads[column], 0, 0.0, 0.0
        while entry:
            value = powers[counts[entry]]
            own[size], values[size] = holders[entry], value
            entry, size, total, squares = links[entry], size + 1, total + value, squares + value**2
        weight = np.float32(1 / (squares / blocks - (total / blocks) ** 2 + floor))
        part = int(size >= common)
        for one in range(size):
            for other in range(one + 1):
                products[part, own[one], own[other]] += weight * values[one] * values[other]
    for part in range(2):
        for block in range(blocks):
            for other in range(block):
                products[part, block, other] = products[part, other, block]
