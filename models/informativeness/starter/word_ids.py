"""Number a text's words for the network: a known word as itself, any other by its ending."""

from collections.abc import Sequence

import numpy as np

from models.arrays import IntArray
from models.informativeness.tokens import NUMBER, Tokens, mix, tokenise
from models.kernels import kernel, leaf_kernel
from models.kernels.hash_table import HashTable, position

# Ids: a text's edge, then the endings' buckets, then the known words.
EDGE = 0
_ENDING_BITS = 10
FIRST_WORD = 1 + (1 << _ENDING_BITS)
# Shapes: the edge, those of `tokens`, and then any mark.
MARK = NUMBER + 1
SHAPE_COUNT = MARK + 1
# Later tokens are not read.
MAX_TOKENS = 60
_ENDING_LETTERS = 3


@kernel
def word_ids(tokens: Tokens, slots: IntArray, keys: IntArray) -> tuple[IntArray, IntArray]:
    """Give each token's id and shape, by a vocabulary's `KeyIndex.table`."""
    vocabulary, ids = HashTable(slots, keys), np.empty(len(tokens.shapes), np.int32)
    for token in range(len(ids)):
        found = position(vocabulary, word_key(tokens, token))
        ids[token] = FIRST_WORD + found if found >= 0 else _ending(tokens, token)
    return ids, np.minimum(tokens.shapes, MARK)


def vocabulary_keys(words: Sequence[str]) -> tuple[IntArray, IntArray]:
    """Give the distinct keys of the words that are one token, and where in `words` each is."""
    tokens = tokenise(words)
    single = np.flatnonzero(np.diff(tokens.first_tokens) == 1)
    keys, firsts = np.unique(_word_keys(tokens, tokens.first_tokens[single]), return_index=True)
    return keys, single[firsts]


@kernel
def _word_keys(tokens: Tokens, chosen: IntArray) -> IntArray:
    return np.array([word_key(tokens, token) for token in chosen])


@leaf_kernel
def _ending(tokens: Tokens, token: int) -> int:
    """Give the id of a token's ending. A number's ending is its length."""
    start, end, key = tokens.places[token, 0], tokens.places[token, 1], 1
    for at in range(max(start, end - _ENDING_LETTERS), end):
        key = mix(key, end - start if tokens.shapes[token] == NUMBER else tokens.folded[at])
    return 1 + (key >> 64 - _ENDING_BITS & FIRST_WORD - 2)


@leaf_kernel
def word_key(tokens: Tokens, token: int) -> int:
    key = 1
    for at in range(tokens.places[token, 0], tokens.places[token, 1]):
        key = mix(key, tokens.folded[at])
    return key
