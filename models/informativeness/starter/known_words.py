"""Tell a language's text from gibberish, for which a detector names some language too."""

import numpy as np

from models.arrays import FloatArray, IntArray
from models.informativeness.starter.word_ids import word_key
from models.informativeness.tokens import NUMBER, Tokens
from models.kernels import kernel
from models.kernels.hash_table import HashTable, position

# Any two letters spell a word.
_MIN_LETTERS = 3


@kernel
def known_shares(tokens: Tokens, slots: IntArray, known: IntArray) -> FloatArray:
    """Give the share of each text's letters that are in known words."""
    table, shares = HashTable(slots, known), np.empty(len(tokens.bodies))
    for text in range(len(shares)):
        letters = known_letters = 0
        for token in range(tokens.first_tokens[text], tokens.first_tokens[text + 1]):
            length = tokens.places[token, 1] - tokens.places[token, 0]
            if tokens.shapes[token] < NUMBER and length >= _MIN_LETTERS:
                letters += length
                known_letters += length * (position(table, word_key(tokens, token)) >= 0)
        shares[text] = known_letters / max(letters, 1)
    return shares
