"""Read a text as words and marks, leaving out whatever an edition decides.

Letter case, quotation marks, line breaks, hyphens inside words, the shape of dashes and
ellipses, ё and the stop after "Mr" all read the same.
"""

import unicodedata
from dataclasses import dataclass
from functools import cache

import numpy as np

from models.arrays import Array, IntArray
from models.kernels import kernel
from models.text import fold, normalise
from models.text.layout import pieces

_SKIPPED, _LETTER, _DIGIT, _MARK, _DASH, _APOSTROPHE, _NEWLINE, _BLANK, _IDEOGRAPH = range(9)
_MARKS = ",.;:!?()%&"
_SYNONYMS = {"。": ".", "।": ".", "、": ",", "،": ",", "؛": ";", "؟": "?", "[": "(", "]": ")"}
# Invisible characters would part a word, and so would an accent typed for an apostrophe.
_BEFORE_NFKC = {"´": "'", **dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060", "")}
_SPACE, _COMMA, _STOP, _ELLIPSIS, _LONG_DASH, _HYPHEN, _QUOTE, _NUMBER = map(ord, " ,.…—-'0")
_PLANE = 0x10000
_PRIME = 0x100000001B3


@dataclass(frozen=True)
class Tokens:
    # Code points of the tokens, each followed by a space.
    letters: IntArray
    # Where each token starts in `letters`, and then the end.
    starts: IntArray
    # A hash of each token.
    keys: IntArray
    is_word: Array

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
        return Tokens(letters, starts - starts[0], self.keys[start:end], self.is_word[start:end])

    def keep(self, wanted: Array) -> "Tokens":
        lengths = np.diff(self.starts)
        starts = np.concatenate(([0], lengths[wanted].cumsum()))
        letters = self.letters[np.repeat(wanted, lengths)]
        return Tokens(letters, starts, self.keys[wanted], self.is_word[wanted])


def tokenise(text: str) -> Tokens:
    for written, read in _BEFORE_NFKC.items():
        text = text.replace(written, read)
    plain = "".join(unicodedata.normalize("NFKC", piece) for piece in pieces(normalise(text)))
    plain = plain.replace("ß", "ss").replace("\u0301", "")
    points = np.frombuffer(plain.encode("utf-32-le", "replace"), np.uint32)
    return Tokens(*_scan(points, *_alphabet(), _titles()))


def join(parts: list[Tokens]) -> Tokens:
    if len(parts) == 1:
        return parts[0]
    lengths = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
    return Tokens(
        np.concatenate([part.letters for part in parts]),
        lengths.cumsum(),
        np.concatenate([part.keys for part in parts]),
        np.concatenate([part.is_word for part in parts]),
    )


@cache
def _alphabet() -> tuple[IntArray, IntArray]:
    """Give each character of the basic plane its kind, and the character that it reads as."""
    kinds, readings = np.zeros(_PLANE + 1, np.uint8), np.arange(_PLANE + 1, dtype=np.uint16)
    groups = np.array([unicodedata.category(chr(point)) for point in range(_PLANE)] + ["Cn"])
    kinds[np.isin(groups, ["Lu", "Ll", "Lt", "Lo", "Lm", "Mn", "Mc"])] = _LETTER
    for name, kind in ("Nd", _DIGIT), ("Pd", _DASH), ("Zs", _BLANK):
        kinds[groups == name] = kind
    kinds[0x3040:0xA000][kinds[0x3040:0xA000] == _LETTER] = _IDEOGRAPH
    for point in [*np.flatnonzero(groups == "Lu"), ord("ё")]:
        readings[point] = ord(fold(chr(point))[0])
    for characters, kind in (
        (_MARKS + "".join(_SYNONYMS), _MARK),
        ("'’‘`ʼ′", _APOSTROPHE),
        ("\n", _NEWLINE),
        ("\t", _BLANK),
        ("−", _DASH),
    ):
        kinds[list(map(ord, characters))] = kind
    for written, read in {**_SYNONYMS, "‐": "-"}.items():
        readings[ord(written)] = ord(read)
    return kinds, readings


@cache
def _titles() -> IntArray:
    points = np.frombuffer("mr mrs ms dr st".encode("utf-32-le"), np.uint32)
    return _scan(points, *_alphabet(), np.zeros(0, np.int64))[2]


@kernel
def _word_resumes(points: IntArray, at: int, kinds: IntArray, readings: IntArray) -> int:
    """Give the letter at which a word goes on past an apostrophe or a hyphen, or else -1."""
    point, after = min(points[at], _PLANE), at + 1
    if readings[point] == _HYPHEN:
        wrapped, end = False, after
        while end < len(points) and kinds[min(points[end], _PLANE)] in (_NEWLINE, _BLANK):
            wrapped |= kinds[points[end]] == _NEWLINE
            end += 1
        after = end if wrapped else after
    elif kinds[point] != _APOSTROPHE:
        return -1
    return after if after < len(points) and kinds[min(points[after], _PLANE)] == _LETTER else -1


@kernel
def _number_end(points: IntArray, at: int, kinds: IntArray) -> int:
    while at < len(points):
        digit = at + (points[at] in (_COMMA, _STOP))
        if digit == len(points) or kinds[min(points[digit], _PLANE)] != _DIGIT:
            break
        at = digit + 1
    return at


@kernel
def _scan(
    points: IntArray, kinds: IntArray, readings: IntArray, titles: IntArray
) -> tuple[IntArray, IntArray, IntArray, Array]:
    size = len(points)
    letters = np.empty(2 * size, np.uint16)
    starts, keys = np.zeros(size + 1, np.int64), np.empty(size, np.int64)
    is_word = np.empty(size, np.bool_)
    at = count = end = 0
    while at < size:
        point = min(points[at], _PLANE)
        kind, read = kinds[point], readings[point]
        at += 1
        if kind == _DASH:
            read = _LONG_DASH
        elif kind == _DIGIT:
            read, at = _NUMBER, _number_end(points, at, kinds)
        elif kind != _LETTER and kind != _MARK and kind != _IDEOGRAPH:
            continue
        if count and kind in (_MARK, _DASH):
            before = letters[end - 2]
            if read == _STOP and before in (_STOP, _ELLIPSIS):
                letters[end - 2] = keys[count - 1] = _ELLIPSIS
                continue
            if read == before or (read == _STOP and (titles == keys[count - 1]).any()):
                continue
        key = np.int64(read)
        letters[end] = read
        end += 1
        while kind == _LETTER and at < size:
            point = min(points[at], _PLANE)
            if kinds[point] == _LETTER:
                read = readings[point]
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
            key = key * _PRIME + read
            letters[end] = read
            end += 1
        letters[end] = _SPACE
        end += 1
        keys[count], is_word[count] = key, kind not in (_MARK, _DASH)
        count += 1
        starts[count] = end
    return (
        letters[:end].copy(),
        starts[: count + 1].copy(),
        keys[:count].copy(),
        is_word[:count].copy(),
    )
