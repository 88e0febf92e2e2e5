"""Number a text's words for the network: a known word as itself, any other by its ending."""

from collections.abc import Sequence

import numpy as np

from models.arrays import IntArray
from models.informativeness.tokens import NUMBER, Tokens, mix, tokenise
from models.kernels import kernel
from models.kernels.hash_table import KeyIndex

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


def word_ids(tokens: Tokens, vocabulary: KeyIndex) -> tuple[IntArray, IntArray]:
    """Give each token's id and shape."""
    keys, endings = word_keys(tokens)
    found = vocabulary.find(keys)
    return np.where(found < 0, endings, FIRST_WORD + found), np.minimum(tokens.shapes, MARK)


def vocabulary_keys(words: Sequence[str]) -> tuple[IntArray, IntArray]:
    """Give the distinct keys of the words that are one token, and where in `words` each is."""
    tokens = tokenise(words)
    single = np.flatnonzero(np.diff(tokens.first_tokens) == 1)
    keys, firsts = np.unique(word_keys(tokens)[0][tokens.first_tokens[single]], return_index=True)
    return keys, single[firsts]


@kernel
def word_keys(tokens: Tokens) -> tuple[IntArray, IntArray]:
    """Give each token's hash, and the id of its ending. A number's ending is its length."""
    keys, endings = np.empty(len(tokens.shapes), np.int64), np.empty(len(tokens.shapes), np.int32)
    for token, shape in enumerate(tokens.shapes):
        start, end = tokens.places[token, 0], tokens.places[token, 1]
        key = ending = 1
        for at in range(start, end):
            key = mix(key, tokens.folded[at])
        for at in range(max(start, end - _ENDING_LETTERS), end):
            ending = mix(ending, end - start if shape == NUMBER else tokens.folded[at])
        keys[token], endings[token] = key, 1 + (ending >> 64 - _ENDING_BITS & FIRST_WORD - 2)
    return keys, endings
