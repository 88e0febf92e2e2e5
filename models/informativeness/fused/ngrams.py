"""Hashed n-grams of letters, words and word shapes."""

import numpy as np

from models.arrays import Array, IntArray
from models.informativeness.fused.cues import NO_CUE
from models.informativeness.tokens import LOWER_CASE, NUMBER, Tokens, mix
from models.kernels import kernel, leaf_kernel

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
def list_ngrams(tokens: Tokens, cues: IntArray, spans: IntArray | None) -> tuple[Array, IntArray]:
    """Give every text's n-grams in one array, repeats included, and where each text's start.

    `spans`, with `room_for(tokens)` rows, receives the range of letters that each one covers.
    """
    texts = len(tokens.bodies)
    numbers, starts = np.empty(room_for(tokens), np.uint32), np.zeros(texts + 1, np.int64)
    keys = np.empty((len(cues) + 2, 5), np.int64)
    count = 0
    for text in range(texts):
        if tokens.first_tokens[text] < tokens.first_tokens[text + 1]:
            count = _add_letter_ngrams(tokens, text, numbers, spans, count)
            _write_token_keys(tokens, cues, text, keys)
            count = _add_token_ngrams(tokens, cues, text, keys, numbers, spans, count)
        starts[text + 1] = count
    return numbers[:count], starts


@kernel
def room_for(tokens: Tokens) -> int:
    token_count = len(tokens.shapes) + 2 * len(tokens.bodies)
    return _NGRAMS_PER_LETTER * len(tokens.letters) + _NGRAMS_PER_TOKEN * token_count


@leaf_kernel
def _add_letter_ngrams(
    tokens: Tokens, text: int, numbers: Array, spans: IntArray | None, count: int
) -> int:
    """Each size has a loop of its own, simple enough to be vectorised."""
    start, end = tokens.first_letters[text], tokens.first_letters[text + 1]

    def add(count: int, kind: int, letters: Array, size: int) -> int:
        own, out = letters[start:end], numbers[count:]
        found = max(len(own) - size + 1, 0)
        for at in range(found):
            key = 1
            for step in range(size):
                key = mix(key, own[at + step])
            out[at] = _number(kind, key)
        if spans is not None:
            for at in range(found):
                spans[count + at, 0], spans[count + at, 1] = start + at, start + at + size
        return count + found

    count = add(count, CASED, tokens.letters, 2)
    count = add(count, LETTERS, tokens.folded, 3)
    count = add(count, CASED, tokens.letters, 4)
    return add(count, LETTERS, tokens.folded, 5)


@leaf_kernel
def _write_token_keys(tokens: Tokens, cues: IntArray, text: int, keys: IntArray) -> None:
    """Hash each token as folded, as written, as a stem, a shape, and a part of speech.

    The part of speech is a guess that needs no tagger: a cue's class, a short word itself,
    or a longer word's ending. A row before the tokens and one after stand for the text's ends.
    """
    letters, folded, places, shapes = tokens.letters, tokens.folded, tokens.places, tokens.shapes
    first, last = tokens.first_tokens[text], tokens.first_tokens[text + 1]
    for column in range(5):
        keys[0, column] = keys[last - first + 1, column] = 1
    for token in range(first, last):
        start, end, shape = places[token, 0], places[token, 1], shapes[token]
        word = written = stem = 0
        for at in range(start, end):
            word, written = mix(word, folded[np.uint32(at)]), mix(written, letters[np.uint32(at)])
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
        row = keys[token - first + 1]
        row[0], row[1], row[2], row[3], row[4] = word, written, stem, shape + 1, tag


@leaf_kernel
def _add_token_ngrams(
    tokens: Tokens,
    cues: IntArray,
    text: int,
    keys: IntArray,
    numbers: Array,
    spans: IntArray | None,
    count: int,
) -> int:
    places = tokens.places
    start, end = tokens.first_letters[text], tokens.first_letters[text + 1]
    first, last = tokens.first_tokens[text], tokens.first_tokens[text + 1]
    body, size = tokens.bodies[text], last - first + 2

    def add(count: int, kind: int, key: int, low: int, high: int) -> int:
        numbers[np.uint64(count)] = _number(kind, key)
        if spans is not None:
            spans[count, 0], spans[count, 1] = low, high
        return count + 1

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
            marks = mix(marks, tokens.letters[places[token, 0]])
    length = mix(2, int(_LENGTH_BUCKETS * np.log(end - start)))
    ending = mix(3, keys[size - 2, 3])
    for key in (marks, length, mix(length, ending), mix(marks, ending), mix(marks, length)):
        count = add(count, OUTLINE, key, start, end)
    return count
