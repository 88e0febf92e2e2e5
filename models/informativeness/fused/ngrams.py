"""Hashed n-grams of letters, words and word shapes."""

import numpy as np

from models.arrays import Array, IntArray
from models.informativeness.fused.cues import NO_CUE
from models.informativeness.tokens import LOWER_CASE, NUMBER, Tokens, mix
from models.kernels import kernel
from models.kernels.hash_table import write_distinct

# An n-gram's number is its kind, and then this many bits of its hash.
HASH_BITS = 20
KINDS = LETTERS, CASED, WORDS, SHAPES, SYNTAX, PAIRS, HEADLINE, OUTLINE = range(8)
NGRAM_COUNT = len(KINDS) << HASH_BITS
_HASH_MASK = (1 << HASH_BITS) - 1
# Upper bounds, by which the output is sized.
_NGRAMS_PER_LETTER = 4
_NGRAMS_PER_TOKEN = 20
# An outline is the punctuation among this many first tokens.
_OUTLINED_TOKENS = 30
# Buckets for each unit of a text's log length.
_LENGTH_BUCKETS = 6
_STEM_LETTERS = 5
_FUNCTION_WORD_LETTERS = 3
# Tokens this near a text's start or end also count with their position.
_EDGE_TOKENS = 3


@kernel
def _number(kind: int, key: int) -> int:
    return kind << HASH_BITS | (key >> 64 - HASH_BITS) & _HASH_MASK


@kernel
def _token_keys(tokens: Tokens, cues: IntArray, first: int, last: int) -> IntArray:
    """Hash each token as folded, as written, as a stem, a shape, and a part of speech.

    The part of speech is a guess that needs no tagger: a cue's class, a short word itself,
    or a longer word's ending. The first and last rows stand for the text's ends.
    """
    letters, folded, places, shapes = tokens.letters, tokens.folded, tokens.places, tokens.shapes
    keys = np.ones((last - first + 2, 5), np.int64)
    for token in range(first, last):
        start, end, shape = places[token, 0], places[token, 1], shapes[token]
        word = written = stem = 0
        for at in range(start, end):
            word, written = mix(word, folded[at]), mix(written, letters[at])
            stem = word if at - start < _STEM_LETTERS else stem
        if shape == NUMBER:
            tag = 2
        elif end - start <= _FUNCTION_WORD_LETTERS:
            tag = word
        elif cues[token] != NO_CUE:
            tag = 4 + cues[token]
        elif shape != LOWER_CASE and token > first:
            tag = 3
        else:
            tag = mix(mix(1, folded[end - 1]), folded[end - 2])
        for column, key in enumerate((word, written, stem, shape + 1, tag)):
            keys[token - first + 1, column] = key
    return keys


@kernel
def text_ngrams(tokens: Tokens, cues: IntArray, text: int) -> IntArray:
    """List a text's n-grams, repeats included, each with the range of letters that it covers."""
    letters, folded, places = tokens.letters, tokens.folded, tokens.places
    start, end = tokens.first_letters[text], tokens.first_letters[text + 1]
    first, last = tokens.first_tokens[text], tokens.first_tokens[text + 1]
    body, size = tokens.bodies[text], last - first + 2
    found = np.empty((_NGRAMS_PER_LETTER * (end - start) + _NGRAMS_PER_TOKEN * size, 3), np.int32)
    if first == last:
        return found[:0]

    def add(count: int, kind: int, key: int, low: int, high: int) -> int:
        found[count, 0], found[count, 1], found[count, 2] = _number(kind, key), low, high
        return count + 1

    count = 0
    for at in range(start, end - 1):
        written = mix(mix(1, letters[at]), letters[at + 1])
        count = add(count, CASED, written, at, at + 2)
        if at + 3 <= end:
            key = mix(mix(mix(1, folded[at]), folded[at + 1]), folded[at + 2])
            count = add(count, LETTERS, key, at, at + 3)
        if at + 4 <= end:
            written = mix(mix(written, letters[at + 2]), letters[at + 3])
            count = add(count, CASED, written, at, at + 4)
            key = mix(key, folded[at + 3])
        if at + 5 <= end:
            count = add(count, LETTERS, mix(key, folded[at + 4]), at, at + 5)

    keys = _token_keys(tokens, cues, first, last)
    for row in range(size - 1):
        token = first + row - 1
        low, high = places[max(token, first), 0], places[max(token, first), 1]
        word, shapes, tags = keys[row, 0], mix(1, keys[row, 3]), mix(1, keys[row, 4])
        if row:
            count = add(count, WORDS, word, low, high)
            count = add(count, CASED, keys[row, 1], low, high)
            if cues[token] != NO_CUE:
                count = add(count, SYNTAX, mix(2, cues[token]), low, high)
            if token < body:
                count = add(count, HEADLINE, word, low, high)
                count = add(count, HEADLINE, tags, low, high)
                count = add(count, HEADLINE, mix(tags, keys[row + 1, 4]), low, high)
            for edge, distance in enumerate((row, size - 1 - row)):
                if distance <= _EDGE_TOKENS:
                    place = 2 * distance + edge
                    count = add(count, HEADLINE, mix(word, place), low, high)
                    count = add(count, HEADLINE, mix(tags, place), low, high)
        for step in range(1, min(4, size - row)):
            high = places[min(token + step, last - 1), 1]
            shapes, tags = mix(shapes, keys[row + step, 3]), mix(tags, keys[row + step, 4])
            count = add(count, SHAPES, shapes, low, high)
            count = add(count, PAIRS, mix(mix(1, keys[row, 2]), keys[row + step, 2]), low, high)
            if step == 1:
                count = add(count, WORDS, mix(mix(1, word), keys[row + 1, 0]), low, high)
            if step < 3:
                count = add(count, SYNTAX, tags, low, high)

    # The whole text's length, marks and ending, alone and in pairs.
    marks = 1
    for token in range(first, min(last, first + _OUTLINED_TOKENS)):
        if tokens.shapes[token] > NUMBER:
            marks = mix(marks, letters[places[token, 0]])
    length = mix(2, int(_LENGTH_BUCKETS * np.log(end - start)))
    ending = mix(3, keys[-2, 3])
    for key in (marks, length, mix(length, ending), mix(marks, ending), mix(marks, length)):
        count = add(count, OUTLINE, key, start, end)
    return found[:count]


@kernel
def distinct_ngrams(tokens: Tokens, cues: IntArray) -> tuple[Array, IntArray]:
    """Give every text's distinct n-grams in one array, and where each text's start."""
    texts = len(tokens.bodies)
    room = _NGRAMS_PER_LETTER * len(tokens.letters) + _NGRAMS_PER_TOKEN * (len(cues) + 2 * texts)
    numbers, starts = np.empty(room, np.uint32), np.zeros(texts + 1, np.int64)
    count = 0
    for text in range(texts):
        count += write_distinct(text_ngrams(tokens, cues, text)[:, 0], numbers[count:])
        starts[text + 1] = count
    return numbers[:count], starts
