"""Cut a text into blocks of a few sentences, and measure how alike blocks are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.arrays import FloatArray, IntArray
from models.authorship.stylometric.model import Stylometric
from models.authorship.tokens import Tokens, join, tokenise
from models.cancellation import cancellation_point
from models.collection.counts import root_counts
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
# A text's blocks are compared by their phrasing, by their content and by their typing. A new
# subject shows most in the second, and a new hand in all.
KINDS = 3
_CONTENT_VIEWS = ("words", "word_pairs", "letters")
_TYPING_VIEWS = ("typed_words", "shape_pairs", "shape_triples", "mark_pairs")
# The commonest words are phrasing.
_PHRASING_WORDS = 250
# A feature's weight in a product is its scale in the model to this power.
_SCALE_POWER = 0.6
# Added to a block's length as a share of the mean, so that a block of little counts for little.
_LENGTH_FLOOR = 0.1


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

    def words(self, start: int, end: int) -> int:
        return int(self.words_before[end] - self.words_before[start])

    def cut(self, start: int, end: int) -> Tokens:
        return self.tokens.cut(self.edges[start], self.edges[end])


class Likeness:
    """The features that each block has."""

    def __init__(self, blocks: Blocks, model: Stylometric) -> None:
        features = model.features
        kinds = [(name in _CONTENT_VIEWS) + 2 * (name in _TYPING_VIEWS) for name in features.views]
        self._kinds = np.repeat(np.array(kinds, np.uint8), list(map(len, features.views.values())))
        self._kinds[features.listed("words")][:_PHRASING_WORDS] = 0
        self._weights = model.space.scale**_SCALE_POWER
        self._sets: list[IntArray] = []
        for first in range(0, len(blocks), _CHUNK_BLOCKS):
            edges = blocks.edges[first : first + _CHUNK_BLOCKS + 1]
            tokens, rows = blocks.tokens.cut(edges[0], edges[-1]), np.arange(len(edges) - 1)
            found = root_counts(features, tokens, edges - edges[0], np.c_[rows, rows + 1])
            columns = found.indices.astype(np.min_scalar_type(len(features)))
            self._sets += np.split(columns, found.indptr[1:-1])

    def between(self, rows: Sequence[int], floor: float, by_kind: bool = False) -> FloatArray:
        """Give a matrix of blocks' cosines by all features, and then one for each kind if asked.

        Each feature is standardised among these blocks, with `floor` added to its variance. The
        matrices are centred, in units of their own deviation, and zero on the diagonal.
        """
        cancellation_point()
        sets = [self._sets[row] for row in rows]
        columns, ends = np.concatenate(sets).astype(np.int32), np.cumsum([0, *map(len, sets)])
        kinds = _products(columns, ends, self._kinds, self._weights, floor)
        products = np.concatenate([kinds.sum(axis=0, keepdims=True), kinds[: KINDS * by_kind]])
        products -= products.mean(axis=1, keepdims=True)
        products -= products.mean(axis=2, keepdims=True)
        lengths = np.sqrt(np.einsum("kii->ki", products).clip(1e-9))
        lengths += _LENGTH_FLOOR * lengths.mean(axis=1, keepdims=True)
        cosines = centred(products / (lengths[:, :, None] * lengths[:, None]))
        # Two blocks on one subject share far more than others, and would decide alone.
        return centred(np.tanh(cosines / (cosines.std(axis=(1, 2), keepdims=True) + 1e-4)))


def centred(matrices: FloatArray) -> FloatArray:
    others = 1 - np.eye(matrices.shape[1], dtype=np.float32)
    means = (matrices * others).sum(axis=2, keepdims=True) / (len(others) - 1)
    moved = matrices - means - means.transpose(0, 2, 1) + means.mean(axis=1, keepdims=True)
    return moved * others


@kernel
def _products(
    columns: IntArray, ends: IntArray, kinds: IntArray, weights: FloatArray, floor: float
) -> FloatArray:
    """Sum the weights of the features that two blocks share, apart for each kind."""
    count = len(ends) - 1
    starts = np.zeros(len(kinds) + 1, np.int32)
    for column in columns:
        starts[column + 1] += 1
    starts = np.cumsum(starts)
    filled, holders = starts[:-1].copy(), np.empty(len(columns), np.uint32)
    products = np.zeros((KINDS, count, count), np.float32)
    for block in range(count):
        for column in columns[ends[block] : ends[block + 1]]:
            holders[filled[column]] = block
            filled[column] += 1
            share = (starts[column + 1] - starts[column]) / count
            weight = np.float32(weights[column] / (share * (1 - share) + floor))
            row = products[kinds[column], block]
            for at in range(starts[column], filled[column]):
                row[holders[at]] += weight
    for kind in range(KINDS):
        for block in range(count):
            for other in range(block):
                products[kind, other, block] = products[kind, block, other]
    return products
