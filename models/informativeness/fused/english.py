"""English word vectors that `fused` brings with it, so that a few rows teach it a whole topic.

A text's embedding is the sum of its distinct words' vectors over the root of their squared norms.
That is linear in the words, so a trained model keeps only each word's weight for each label, and
does not depend on this table afterwards. `models.starters.recipes.english_words` rebuilds it.
"""

from functools import cache
from pathlib import Path

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.informativeness.fused.index import drop_repeats
from models.informativeness.fused.sums import add_normalised_sums
from models.informativeness.tokens import NUMBER, Tokens, mix, tokenise
from models.kernels import kernel
from models.kernels.hash_table import HashTable, KeyIndex, position
from models.weights import Weights

PATH = Path(__file__).with_name("english.safetensors")
# A coordinate is stored in four bits, as one of the levels from -7.5 to 7.5.
MIDDLE_LEVEL = 7.5
# Added to a text's squared norm, so that a few function words do not make a long vector.
PADDING = 0.1
# An unknown word is read as its longest known beginning, of this many letters or more.
_MIN_PREFIX_LETTERS = 4


class WordTable:
    """Words by their hashes, each with a row: its vector's squared norm, and then any values."""

    def __init__(self, keys: IntArray, table: FloatArray) -> None:
        self.index, self.table = KeyIndex(keys), table

    def find(self, tokens: Tokens) -> tuple[Array, IntArray]:
        """Give each text's distinct words as rows of the table, and where each text's start."""
        return _distinct_rows(tokens, *self.index.table)

    def token_rows(self, tokens: Tokens) -> IntArray:
        """Give each token's row, or -1."""
        return _token_rows(tokens, *self.index.table)

    def sums(self, tokens: Tokens) -> FloatArray:
        return _sums(tokens, *self.index.table, self.table)

    def projected(self, slopes: FloatArray) -> FloatArray:
        """Give the table whose `sums` are this one's times `slopes`, which has a row a label."""
        return np.column_stack((self.table[:, 0], self.table[:, 1:] @ slopes.T))


@cache
def english_words() -> WordTable:
    stored = Weights.from_bytes(PATH.read_bytes())
    pairs, keys = stored.arrays["levels"], word_keys(stored.strings("words"))
    table = np.empty((len(keys), 2 * pairs.shape[1] + 2), np.float32)
    vectors = table[:, 1:]
    vectors[:, :-1:2], vectors[:, 1:-1:2] = pairs >> 4, pairs & 15
    vectors[:, :-1] -= MIDDLE_LEVEL
    vectors[:, :-1] *= stored.arrays["steps"][:, None]
    vectors[:, -1] = stored.arrays["polarity"]
    table[:, 0] = np.einsum("wd,wd->w", vectors, vectors)
    return WordTable(keys, table)


def word_keys(words: list[str]) -> IntArray:
    """Hash words that are one token each."""
    return _token_keys(tokenise(words))


@kernel
def _token_keys(tokens: Tokens) -> IntArray:
    keys = np.zeros(len(tokens.places), np.int64)
    for token in range(len(keys)):
        for at in range(tokens.places[token, 0], tokens.places[token, 1]):
            keys[token] = mix(keys[token], tokens.folded[at])
    return keys


@kernel
def _sums(tokens: Tokens, slots: IntArray, keys: IntArray, table: FloatArray) -> FloatArray:
    rows, starts = _distinct_rows(tokens, slots, keys)
    found = np.zeros((len(tokens.bodies), table.shape[1] - 1), np.float32)
    add_normalised_sums(rows, starts, np.arange(len(found)), table, PADDING, found)
    return found


@kernel
def _distinct_rows(tokens: Tokens, slots: IntArray, keys: IntArray) -> tuple[Array, IntArray]:
    found = _token_rows(tokens, slots, keys)
    rows, starts = np.empty(len(found), np.uint32), np.zeros(len(tokens.first_tokens), np.int64)
    count = 0
    for text in range(len(tokens.bodies)):
        for token in range(tokens.first_tokens[text], tokens.first_tokens[text + 1]):
            rows[count] = found[token]
            count += found[token] >= 0
        starts[text + 1] = count
    drop_repeats(rows, starts, len(keys))
    return rows[:count], starts


@kernel
def _token_rows(tokens: Tokens, slots: IntArray, keys: IntArray) -> IntArray:
    table, wanted = HashTable(slots, keys), _token_keys(tokens)
    rows = np.empty(len(wanted), np.int32)
    # A loop of its own, in which the lookups overlap.
    for token in range(len(rows)):
        rows[token] = position(table, wanted[token])
    for token in range(len(rows)):
        if rows[token] < 0 and tokens.shapes[token] < NUMBER:
            key, start = 0, tokens.places[token, 0]
            for at in range(start, tokens.places[token, 1] - 1):
                key = mix(key, tokens.folded[at])
                if at - start + 1 >= _MIN_PREFIX_LETTERS:
                    row = position(table, key)
                    rows[token] = row if row >= 0 else rows[token]
    return rows
