"""Read a batch of texts as words and marks, and find where each headline ends."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from models.arrays import Array, IntArray
from models.kernels import kernel
from models.kernels.code_points import (
    BMP_SIZE,
    category_table,
    characters_in,
    code_points,
    translation_table,
)
from models.text import fold

# A longer text is an article, and a shorter one a headline or a teaser.
ARTICLE_CHARACTERS = 500
_SHORTEST_HEADLINE = 20
_LONGEST_HEADLINE = 300

# Character classes. A mark is punctuation or a symbol; the classes after it make up words.
_SPACE, _INVISIBLE, _MARK, _LOWER, _UPPER, _DIGIT = range(6)
# A word's shape. That of a mark is its folded code point, which is higher.
LOWER_CASE, CAPITALISED, CAPITALS, NUMBER = range(1, 5)
_LINE_BREAK = ord("\n")
_BLANK = ord(" ")
_OPENING_QUOTE = ord("«")
_CLOSING_QUOTE = ord("»")
_SENTENCE_ENDS = tuple(map(ord, ".?!…"))
_VARIANTS = {"“”„«»": '"', "‘`´": "'", "‐‑–—−": "-", "ı": "i"}


class Tokens(NamedTuple):
    # Code points with single spaces, as written and folded. A space starts and ends each text.
    letters: Array
    folded: Array
    # For each token: its range in `letters`, its range in its text, and its shape.
    places: IntArray
    spans: IntArray
    shapes: IntArray
    # For each text, and then the end: its first letter and its first token.
    first_letters: IntArray
    first_tokens: IntArray
    # For each text, the first token after its headline.
    bodies: IntArray


def is_article(text: str) -> bool:
    return len(text) > ARTICLE_CHARACTERS


def tokenise(texts: Sequence[str]) -> Tokens:
    points = code_points("".join(texts), errors="replace").view(np.uint32)
    return Tokens(
        *_scan(points, np.fromiter(map(len, texts), np.int64, len(texts)), *_character_tables())
    )


def headlines(texts: Sequence[str]) -> list[str]:
    starts = [text[: ARTICLE_CHARACTERS + 1] for text in texts]
    tokens = tokenise(starts)
    return [
        text[: tokens.spans[body - 1, 1]] if body > first else ""
        for text, first, body in zip(starts, tokens.first_tokens, tokens.bodies, strict=False)
    ]


@kernel
def mix(key: int, value: int) -> Any:
    """Extend a multiplicative hash, whose high bits are the best. Stored weights depend on it."""
    mixed = np.int64(key) ^ np.int64(value) ^ (np.int64(key) >> 32)
    return np.int64(np.uint64(mixed) * np.uint64(0x9E3779B97F4A7C15))


@cache
def _character_tables() -> tuple[Array, Array]:
    """Give each character of the Basic Multilingual Plane its class and its case-folded form."""
    kinds = category_table(
        {
            "Zs Zl Zp Cc": _SPACE,
            "Cf": _INVISIBLE,
            "Ll Lo Lm Mn Mc": _LOWER,
            "Lu Lt": _UPPER,
            "Nd": _DIGIT,
        },
        default=_MARK,
    )
    kinds[0xFE00:0xFE10] = _INVISIBLE  # Variation selectors, which follow emoji.
    folded = {letter: fold(letter)[0] for letter in characters_in("Lu Lt") + "ё’"}
    return kinds, translation_table(folded | _VARIANTS).view(np.uint32)


@kernel
def _headline_end(points: Array, kinds: Array) -> int:
    """End it at the first line break, or else the first sentence's end.

    Scraped articles often lose that break, which leaves "last wordFirst word".
    """
    start = points[:_LONGEST_HEADLINE]
    kind = np.empty(len(start), np.uint8)
    for at, point in enumerate(start):
        kind[at] = kinds[point] if point < BMP_SIZE else _MARK
    sentence_end = 0
    for at in range(_SHORTEST_HEADLINE // 2, len(start) - 1):
        before, after = kind[at - 1], kind[at + 1]
        if start[at] == _LINE_BREAK and after != _LOWER:
            return at
        if at < _SHORTEST_HEADLINE or sentence_end:
            continue
        if start[at] in _SENTENCE_ENDS and before != _UPPER and after in (_SPACE, _UPPER):
            sentence_end = at + 1
        elif len(points) > ARTICLE_CHARACTERS:
            case = before if before == kind[at - 2] == kind[at - 3] == kind[at - 4] else _MARK
            if (
                (case == _LOWER and (kind[at] > _LOWER or start[at] == _OPENING_QUOTE))
                or (case == kind[at] == _UPPER and after == _LOWER)
                or (start[at - 1] == _CLOSING_QUOTE and kind[at] == _UPPER)
            ):
                return at
    return sentence_end or min(len(points), _LONGEST_HEADLINE)


@kernel
def _scan(batch: Array, lengths: IntArray, kinds: Array, folds: Array) -> tuple[Array, ...]:
    room, count = len(batch) + 2 * len(lengths), len(lengths)
    letters, folded = np.empty(room, np.uint32), np.empty(room, np.uint32)
    places, spans = np.empty((room, 2), np.int32), np.empty((room, 2), np.int32)
    shapes, bodies = np.empty(room, np.int32), np.empty(count, np.int64)
    first_letters, first_tokens = np.zeros(count + 1, np.int64), np.zeros(count + 1, np.int64)
    start = end = token = 0
    for text in range(count):
        points = batch[start : start + lengths[text]]
        start += lengths[text]
        headline_end = _headline_end(points, kinds)
        letters[end] = folded[end] = _BLANK
        end += 1
        bodies[text], before = token, _SPACE
        for at in range(len(points) + 1):
            point = points[at] if at < len(points) else np.uint32(_BLANK)
            kind = kinds[point] if point < BMP_SIZE else _MARK
            if kind == _INVISIBLE or kind == before == _SPACE:
                continue
            letters[end] = _BLANK if kind == _SPACE else point
            folded[end] = folds[letters[end]] if point < BMP_SIZE else point
            if kind == _MARK or (kind > _MARK and (before <= _MARK or at == headline_end)):
                places[token, 0], spans[token, 0] = end, at
                shapes[token] = folded[end] if kind == _MARK else LOWER_CASE
                if kind > _LOWER:
                    shapes[token] = CAPITALISED if kind == _UPPER else NUMBER
                token += 1
                if at < headline_end:
                    bodies[text] = token
            elif kind == before == _UPPER and shapes[token - 1] == CAPITALISED:
                shapes[token - 1] = CAPITALS
            end += 1
            if kind != _SPACE:
                places[token - 1, 1], spans[token - 1, 1] = end, at + 1
            before = kind
        first_letters[text + 1], first_tokens[text + 1] = end, token
    return (
        letters[:end],
        folded[:end],
        places[:token],
        spans[:token],
        shapes[:token],
        first_letters,
        first_tokens,
        bodies,
    )
