"""Read a text as words and marks, leaving out whatever an edition decides.

Quotation marks, line breaks, hyphens inside words, the shape of dashes and ellipses, ё and the
stop after "Mr" all read the same. Letter case and spacing, which are a typist's own, are kept
apart from a token's spelling, in its `typing`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

import numpy as np

from models.arrays import Array, IntArray
from models.cancellation import cancellation_point
from models.kernels import kernel
from models.kernels.code_points import (
    BMP_SIZE,
    category_table,
    characters_in,
    code_points,
    translation_table,
)
from models.text import fold
from models.text.normalisation import normal_form, normalise

# Features are counted in windows of this many words, so no shorter text can be compared.
WINDOW_WORDS = 200
# Of one author's texts in a request. About twenty novels: accuracy levels off long before.
MAX_TOKENS = 2_000_000
# A token takes 19 bytes or more of memory, and prose has one in every four bytes of UTF-8 or more.
_MIN_BYTES_PER_TOKEN = 3
_TOKENS_ALWAYS_READ = 10_000
# The characters that spelling out ligatures may add to a text in a request.
_MAX_EXPANSION = 1_000_000

_SKIPPED, _LETTER, _DIGIT, _MARK, _DASH, _APOSTROPHE, _NEWLINE, _BLANK, _IDEOGRAPH, _SYMBOL = range(
    10
)
_MARKS = ",.;:!?()%&"
_SYNONYMS = {"。": ".", "।": ".", "、": ",", "،": ",", "؛": ";", "؟": "?", "[": "(", "]": ")"}
# Invisible characters would part a word, and so would an accent typed for an apostrophe.
_BEFORE_NFKC = {"´": "'", **dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060", "")}
# Kana and Han, which are written without spaces: each character is a word.
_UNSPACED = slice(0x3040, 0xA000)
_SPACE = ord(" ")
_COMMA = ord(",")
_STOP = ord(".")
_ELLIPSIS = ord("…")
_LONG_DASH = ord("—")
_HYPHEN = ord("-")
_QUOTE = ord("'")
_NUMBER = ord("0")
_OPENING = ord("(")
_FNV_PRIME = 0x100000001B3

# The bits of a token's `typing`. The high byte holds a symbol that stands before it.
_CAPITAL = 1
_INNER_CAPITAL = 2
# A space before a mark, or none after one.
_ODD_SPACING = 4
# As in "!!", or an ellipsis that has not three stops.
_REPEATED = 8
_SYMBOLS = "*#$+/=@^|~"
# Stands for any character past the basic plane, which is mostly an emoji.
_EMOJI = 0x7F


@dataclass(frozen=True)
class Tokens:
    # Code points of the tokens, each followed by a space.
    letters: IntArray
    # Where each token starts in `letters`, and then the end.
    starts: IntArray
    # A hash of each token.
    keys: IntArray
    is_word: Array
    typing: IntArray

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def words(self) -> int:
        return int(np.count_nonzero(self.is_word))

    def spell(self, token: int) -> str:
        return "".join(map(chr, self.letters[self.starts[token] : self.starts[token + 1] - 1]))

    def cut(self, start: int, end: int) -> "Tokens":
        starts = self.starts[start : end + 1]
        letters = self.letters[starts[0] : starts[-1]]
        return self._chosen(letters, starts - starts[0], slice(start, end))

    def keep(self, wanted: Array) -> "Tokens":
        lengths = np.diff(self.starts)
        starts = np.concatenate(([0], lengths[wanted].cumsum()), dtype=np.int32)
        letters = self.letters[np.repeat(wanted, lengths)]
        return self._chosen(letters, starts, wanted)

    def _chosen(self, letters: IntArray, starts: IntArray, which: slice | Array) -> "Tokens":
        return Tokens(letters, starts, self.keys[which], self.is_word[which], self.typing[which])


def tokenise(text: str, limit: int | None = None) -> Tokens:
    """Read the whole text, or its first `limit` tokens."""
    cancellation_point()
    for written, read in _BEFORE_NFKC.items():
        text = text.replace(written, read)
    plain = normal_form(normalise(text), "NFKC").replace("ß", "ss").replace("\u0301", "")
    if limit is None:
        limit = len(plain)
    else:
        plain = plain[: len(text) + _MAX_EXPANSION]
    points = code_points(plain, "replace")
    return Tokens(*_scan(points, min(limit, len(points)), *_character_tables(), _titles()))


def tokenise_bounded(texts: Sequence[str]) -> list[Tokens]:
    """Read one author's distinct texts in a request, in memory proportional to their size.

    Where they hold too many tokens, each text is cut short by about the same share.
    """
    distinct = dict.fromkeys(texts)
    sizes = [len(text if text.isascii() else text.encode(errors="replace")) for text in distinct]
    budget = min(MAX_TOKENS, _TOKENS_ALWAYS_READ + sum(sizes) // _MIN_BYTES_PER_TOKEN)
    unread, parts = sum(sizes), []
    for text, size in zip(distinct, sizes, strict=True):
        parts.append(tokenise(text, budget * size // max(unread, 1)))
        budget -= len(parts[-1])
        unread -= size
    return parts


def join(parts: list[Tokens]) -> Tokens:
    if len(parts) == 1:
        return parts[0]
    firsts = list(accumulate((len(part.letters) for part in parts), initial=0))
    starts = [part.starts[:-1] + first for part, first in zip(parts, firsts, strict=False)]
    return Tokens(
        np.concatenate([part.letters for part in parts]),
        np.concatenate([*starts, firsts[-1:]], dtype=np.int32),
        np.concatenate([part.keys for part in parts]),
        np.concatenate([part.is_word for part in parts]),
        np.concatenate([part.typing for part in parts]),
    )


@cache
def _character_tables() -> tuple[IntArray, IntArray, IntArray]:
    """Give each character of the basic plane its kind, what it reads as, and 1 if a capital."""
    categories = {"Lu Ll Lt Lo Lm Mn Mc": _LETTER, "Nd": _DIGIT, "Pd": _DASH, "Zs": _BLANK}
    kinds = category_table(categories, _SKIPPED)
    kinds[_UNSPACED][kinds[_UNSPACED] == _LETTER] = _IDEOGRAPH
    for characters, kind in (
        (_MARKS + "".join(_SYNONYMS), _MARK),
        ("'’‘`ʼ′", _APOSTROPHE),
        ("\n", _NEWLINE),
        ("\t", _BLANK),
        ("−", _DASH),
        (_SYMBOLS, _SYMBOL),
    ):
        kinds[code_points(characters)] = kind
    folded = {letter: fold(letter)[0] for letter in characters_in("Lu") + "ё"}
    readings = translation_table(folded | _SYNONYMS | {"‐": "-"}).astype(np.uint16)
    return kinds, readings, category_table({"Lu Lt": 1}, 0)


@cache
def _titles() -> IntArray:
    points = code_points("mr mrs ms dr st")
    return _scan(points, len(points), *_character_tables(), np.zeros(0, np.int64))[2]


@kernel
def _word_resumes(points: IntArray, at: int, kinds: IntArray, readings: IntArray) -> int:
    """Give the letter at which a word goes on past an apostrophe or a hyphen, or else -1."""
    point, after = min(points[at], BMP_SIZE), at + 1
    if readings[point] == _HYPHEN:
        wrapped, end = False, after
        while end < len(points) and kinds[min(points[end], BMP_SIZE)] in (_NEWLINE, _BLANK):
            wrapped |= kinds[points[end]] == _NEWLINE
            end += 1
        after = end if wrapped else after
    elif kinds[point] != _APOSTROPHE:
        return -1
    return after if after < len(points) and kinds[min(points[after], BMP_SIZE)] == _LETTER else -1


@kernel
def _number_end(points: IntArray, at: int, kinds: IntArray) -> int:
    while at < len(points):
        digit = at + (points[at] in (_COMMA, _STOP))
        if digit == len(points) or kinds[min(points[digit], BMP_SIZE)] != _DIGIT:
            break
        at = digit + 1
    return at


@kernel
def _scan(
    points: IntArray,
    limit: int,
    kinds: IntArray,
    readings: IntArray,
    capitals: IntArray,
    titles: IntArray,
) -> tuple[IntArray, IntArray, IntArray, Array, IntArray]:
    size = len(points)
    letters = np.empty(size + limit, np.uint16)
    starts, keys = np.zeros(limit + 1, np.int32), np.empty(limit, np.int64)
    is_word, typing = np.empty(limit, np.bool_), np.empty(limit, np.uint16)
    at = count = end = symbol = stops = 0
    # Where the last token, or the last mark that was merged into it, ends in `points`.
    last = -1
    while at < size and count < limit:
        point = min(points[at], BMP_SIZE)
        kind, read = kinds[point], readings[point]
        first = at
        at += 1
        if kind == _DASH:
            read = _LONG_DASH
        elif kind == _DIGIT:
            read, at = _NUMBER, _number_end(points, at, kinds)
        elif kind != _LETTER and kind != _MARK and kind != _IDEOGRAPH:
            if kind == _SYMBOL or point == BMP_SIZE:
                symbol = min(point, _EMOJI)
            continue
        before = letters[end - 2] if count else _SPACE
        typed = symbol << 8
        if count and kind in (_MARK, _DASH):
            if read == _STOP and before in (_STOP, _ELLIPSIS):
                stops, last = 2 if before == _STOP else stops + 1, at
                letters[end - 2] = keys[count - 1] = _ELLIPSIS
                typing[count - 1] = _REPEATED * (stops != 3)
                continue
            if read == before:
                typing[count - 1] |= _REPEATED * (kind == _MARK)
                last = at
                continue
            if read == _STOP and (titles == keys[count - 1]).any():
                continue
            spaced = kinds[min(points[first - 1], BMP_SIZE)] in (_BLANK, _NEWLINE)
            if kind == _MARK and before != _LONG_DASH and spaced != (read == _OPENING):
                typed |= _ODD_SPACING
        elif first == last and not is_word[count - 1] and before not in (_LONG_DASH, _OPENING):
            typed |= _ODD_SPACING
        typed |= _CAPITAL * capitals[point]
        key = np.int64(read)
        letters[end] = read
        end += 1
        while kind == _LETTER and at < size:
            point = min(points[at], BMP_SIZE)
            if kinds[point] == _LETTER:
                read = readings[point]
                typed |= _INNER_CAPITAL * capitals[point]
                at += 1
            elif kinds[point] != _DASH and kinds[point] != _APOSTROPHE:
                break
            else:
                resumed = _word_resumes(points, at, kinds, readings)
                if resumed < 0:
                    break
                at = resumed
                if kinds[point] == _DASH:
                    continue
                read = _QUOTE
            key = key * _FNV_PRIME + read
            letters[end] = read
            end += 1
        letters[end] = _SPACE
        end += 1
        keys[count], is_word[count] = key, kind not in (_MARK, _DASH)
        typing[count], symbol, last = typed, 0, at
        count += 1
        starts[count] = end
    return (
        letters[:end].copy(),
        starts[: count + 1].copy(),
        keys[:count].copy(),
        is_word[:count].copy(),
        typing[:count].copy(),
    )
