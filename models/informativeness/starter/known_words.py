"""Tell a language's text from gibberish, for which a detector names some language too."""

from collections.abc import Sequence

import numpy as np

from models.arrays import FloatArray, IntArray
from models.informativeness.starter.word_ids import word_keys
from models.informativeness.tokens import NUMBER, Tokens, tokenise
from models.kernels import kernel
from models.kernels.hash_table import HashTable, KeyIndex, position

# Any two letters spell a word.
_MIN_LETTERS = 3
_READ_CHARACTERS = 300


def known_shares(texts: Sequence[str], known: KeyIndex) -> FloatArray:
    """Give the share of each text's first letters that are in known words."""
    return _shares(tokenise([text[:_READ_CHARACTERS] for text in texts]), *known.table)


@kernel
def _shares(tokens: Tokens, slots: IntArray, known: IntArray) -> FloatArray:
    keys, table = word_keys(tokens)[0], HashTable(slots, known)
    shares = np.zeros(len(tokens.bodies))
    for text in range(len(shares)):
        letters = 0
        for token in range(tokens.first_tokens[text], tokens.first_tokens[text + 1]):
            length = tokens.places[token, 1] - tokens.places[token, 0]
            if tokens.shapes[token] < NUMBER and length >= _MIN_LETTERS:
                letters += length
                shares[text] += length * (position(table, keys[token]) >= 0)
        shares[text] /= max(letters, 1)
    return shares
