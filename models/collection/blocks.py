"""Cut a text into blocks of a few sentences, and measure how alike blocks are."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.authorship.stylometric.features import Features
from models.authorship.stylometric.views import MASKED_VIEWS, VIEWS, Reading
from models.authorship.tokens import Tokens, join, tokenise
from models.cancellation import cancellation_point
from models.kernels import kernel

_SENTENCE_END = r"""[.!?…]["'”’»)]{0,4}"""
_PARAGRAPH_END = rf"(?:\n[ \t\r]{{0,40}}\n|{_SENTENCE_END}\r?\n)"
# A block ends with a paragraph or, as it grows, with a sentence, at a space, or anywhere. It never
# ends so near a paragraph's end that the next would pass over that.
_NOT_NEAR = rf"(?!.{{0,80}}?{_PARAGRAPH_END})"
_BLOCK = re.compile(
    rf""".{{80,160}}?{_PARAGRAPH_END}\s*
    |.{{160,260}}?(?:{_PARAGRAPH_END}|(?:{_SENTENCE_END}\s|[。！？]){_NOT_NEAR})\s*
    |.{{260,400}}?(?:{_PARAGRAPH_END}|\s{_NOT_NEAR})\s*
    |.{{1,400}}""",
    re.DOTALL | re.VERBOSE,
)
_CHUNK_BLOCKS = 512
# These views see how a text is phrased and typed, and not what it is about.
_FORMAL_VIEWS = (*MASKED_VIEWS, "typed_words", "shape_pairs", "shape_triples", "mark_pairs")


@dataclass(frozen=True)
class Blocks:
    # Where each block starts in the text as it was sent, and then the text's end.
    offsets: IntArray
    tokens: Tokens
    # The same places among the tokens.
    edges: IntArray

    @classmethod
    def of(cls, text: str) -> "Blocks":
        offsets, sizes = [0], [0]
        chunks: list[Tokens] = []
        parts: list[Tokens] = []
        for found in _BLOCK.finditer(text):
            offsets.append(found.end())
            # Prose has a token in every four bytes or more. A flood of marks is read in part.
            limit = len(found[0].encode(errors="replace")) // 3 + 1
            parts.append(tokenise(found[0], limit))
            sizes.append(len(parts[-1]))
            if len(parts) == _CHUNK_BLOCKS:
                chunks, parts = [*chunks, join(parts)], []
        return cls(np.array(offsets), join([*chunks, *parts] or [tokenise("")]), np.cumsum(sizes))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def words_before(self) -> IntArray:
        return np.append(0, self.tokens.is_word.cumsum(dtype=np.int32))[self.edges]

    def cut(self, start: int, end: int) -> Tokens:
        return self.tokens.cut(self.edges[start], self.edges[end])


class Likeness:
    """The features that each block has."""

    def __init__(self, blocks: Blocks, features: Features) -> None:
        views = features.views
        formal = [name in _FORMAL_VIEWS for name in views]
        self._is_formal = np.repeat(formal, list(map(len, views.values())))
        self._sets: list[IntArray] = []
        for first in range(0, len(blocks), _CHUNK_BLOCKS):
            cancellation_point()
            edges = blocks.edges[first : first + _CHUNK_BLOCKS + 1]
            tokens, edges = blocks.tokens.cut(edges[0], edges[-1]), edges - edges[0]
            reading = Reading(tokens, features.function_words, features.short_letters)
            found, places, read = [], [], 0
            for name, view in views.items():
                columns = view.find(VIEWS[name](reading))
                found.append(np.where(columns < 0, -1, columns + features.columns[name].start))
                places.append(read + (tokens.starts[edges] if name == "letters" else edges))
                read += len(columns)
            distinct, ends = _distinct(np.concatenate(found), np.array(places), len(features))
            self._sets += np.split(distinct.astype(np.min_scalar_type(len(features))), ends[:-1])

    def between(self, rows: Iterable[int], floor: float) -> FloatArray:
        """Give two matrices of blocks' cosines, by all features and by the formal ones.

        Each feature is standardised among these blocks, with `floor` added to its variance. The
        matrices are centred, in units of their own deviation, and zero on the diagonal.
        """
        cancellation_point()
        sets = [self._sets[row] for row in rows]
        ends = np.cumsum([0, *map(len, sets)])
        products = _products(np.concatenate(sets).astype(np.int32), ends, self._is_formal, floor)
        products[0] += products[1]
        lengths = np.sqrt(np.einsum("kii->ki", products) + 1e-9)
        cosines = _centred(products / (lengths[:, :, None] * lengths[:, None]))
        # Two blocks on one subject share far more than others, and would decide alone.
        return _centred(np.tanh(cosines / (cosines.std(axis=(1, 2), keepdims=True) + 1e-9)))


def _centred(matrices: FloatArray) -> FloatArray:
    others = 1 - np.eye(matrices.shape[1], dtype=np.float32)
    means = (matrices * others).sum(axis=2, keepdims=True) / (len(others) - 1)
    centred = matrices - means - means.transpose(0, 2, 1) + means.mean(axis=1, keepdims=True)
    return centred * others


@kernel
def _distinct(columns: IntArray, places: IntArray, size: int) -> tuple[IntArray, IntArray]:
    """`places` has a row for each view, of where its blocks start among the columns."""
    last_block, kept = np.full(size, -1, np.int32), np.empty(len(columns), np.int32)
    ends, count = np.empty(places.shape[1] - 1, np.int64), 0
    for block in range(len(ends)):
        for view in range(len(places)):
            for column in columns[places[view, block] : places[view, block + 1]]:
                if column >= 0 and last_block[column] != block:
                    last_block[column], kept[count] = block, column
                    count += 1
        ends[block] = count
    return kept[:count], ends


@kernel
def _products(columns: IntArray, ends: IntArray, is_formal: Array, floor: float) -> FloatArray:
    """Sum the weights of the features that two blocks share, apart for the formal ones."""
    count = len(ends) - 1
    starts = np.zeros(len(is_formal) + 1, np.int32)
    for column in columns:
        starts[column + 1] += 1
    starts = np.cumsum(starts)
    filled, holders = starts[:-1].copy(), np.empty(len(columns), np.uint32)
    products = np.zeros((2, count, count), np.float32)
    for block in range(count):
        for column in columns[ends[block] : ends[block + 1]]:
            holders[filled[column]] = block
            filled[column] += 1
            share = (starts[column + 1] - starts[column]) / count
            weight, row = (
                np.float32(1 / (share * (1 - share) + floor)),
                products[int(is_formal[column]), block],
            )
            for at in range(starts[column], filled[column]):
                row[holders[at]] += weight
    for block in range(count):
        for other in range(block):
            for kind in range(2):
                products[kind, other, block] = products[kind, block, other]
    return products
