"""Any word as a short run of symbols from a small set, and back.

A word opens with a case symbol, so that "Word" and "WORD" share the letters of "word". A letter
of the alphabet is one symbol. Any other character is its offset in a page of 128 code points,
after two symbols that name the page whenever it changes.
"""

from collections import Counter
from collections.abc import Sequence
from string import printable

import numpy as np

from models.arrays import IntArray
from models.kernels import kernel
from models.kernels.code_points import (
    CODE_POINTS,
    alphabet_table,
    code_points,
    from_code_points,
    to_code_points,
)

AS_WRITTEN, FIRST_SWAPPED, ALL_SWAPPED = range(3)
CASES = 3
_PAGE = 128
# Where each range of symbols starts, after the case symbols.
_OFFSETS = CASES
_PAGE_GROUPS = _OFFSETS + _PAGE
_LETTERS = _PAGE_GROUPS + CODE_POINTS // _PAGE**2
_MAX_LOWERCASE_LETTERS = 184
_BASE_ALPHABET = printable[:95] + "’äöüßабвгдеёжзийклмнопрстуфхцчшщъыьэюяәғқңөұүһі"


def choose_alphabet(characters: Counter[str]) -> str:
    """Take ASCII, German, Russian, Kazakh and the most frequent other letters, in both cases."""
    ranked = [*_BASE_ALPHABET, *(character for character, _ in characters.most_common())]
    small = dict.fromkeys(_other_case(each) if each.isupper() else each for each in ranked)
    chosen = "".join(small)[:_MAX_LOWERCASE_LETTERS]
    return "".join(dict.fromkeys(chosen + "".join(map(_other_case, chosen))))


def _other_case(character: str) -> str:
    """Swap the case only where swapping again gives the character back, unlike ß or İ."""
    other = character.swapcase()
    return other if len(other) == 1 and other.swapcase() == character else character


class Spelling:
    def __init__(self, alphabet: str, swapped: IntArray | None = None) -> None:
        """`swapped` is stored with a model, since case pairs grow with each Unicode release."""
        self.alphabet = alphabet
        self.size = _LETTERS + len(alphabet)
        self._points = code_points(alphabet).copy()
        self._symbol_of = alphabet_table(self._points, first=_LETTERS, missing=0)
        if swapped is None:
            others = [_LETTERS + alphabet.index(_other_case(letter)) for letter in alphabet]
            swapped = np.array([*range(_LETTERS), *others], np.int32)
        self.swapped = swapped

    def spell(self, words: Sequence[str]) -> tuple[IntArray, IntArray]:
        """Give the symbols of all words, and each word's bounds among them."""
        return _spell(*to_code_points(words), self._symbol_of, self.swapped)

    def read(self, symbols: IntArray, bounds: IntArray) -> list[str]:
        return from_code_points(*_read(symbols, bounds, self._points, self.swapped))


@kernel
def _spell(
    points: IntArray, bounds: IntArray, symbol_of: IntArray, swapped: IntArray
) -> tuple[IntArray, IntArray]:
    symbols = np.empty(3 * len(points) + len(bounds), np.int32)
    ends = np.zeros(len(bounds), np.int64)
    end = 0
    for word in range(len(bounds) - 1):
        start, page, capitals, small = end, 0, 0, 0
        end += 1
        for point in points[bounds[word] : bounds[word + 1]]:
            symbol = symbol_of[point] if point < len(symbol_of) else 0
            if symbol == 0:
                if point // _PAGE != page:
                    page = point // _PAGE
                    symbols[end] = _PAGE_GROUPS + page // _PAGE
                    symbols[end + 1] = _OFFSETS + page % _PAGE
                    end += 2
                symbol = _OFFSETS + point % _PAGE
            # The alphabet lists small letters before capitals.
            capitals += swapped[symbol] < symbol
            small += swapped[symbol] > symbol
            symbols[end] = symbol
            end += 1
        symbols[start] = AS_WRITTEN
        if capitals > small + 1:
            symbols[start] = ALL_SWAPPED
            for place in range(start + 1, end):
                symbols[place] = swapped[symbols[place]]
        elif capitals and swapped[symbols[start + 1]] < symbols[start + 1]:
            symbols[start] = FIRST_SWAPPED
            symbols[start + 1] = swapped[symbols[start + 1]]
        ends[word + 1] = end
    return symbols[:end], ends


@kernel
def _read(
    symbols: IntArray, bounds: IntArray, alphabet: IntArray, swapped: IntArray
) -> tuple[IntArray, IntArray]:
    """Read any run of symbols, passing over those that make no sense where they stand."""
    points = np.empty(len(symbols), np.int32)
    ends = np.zeros(len(bounds), np.int64)
    end = 0
    for word in range(len(bounds) - 1):
        start, page, group = bounds[word], 0, -1
        for place in range(start + 1, bounds[word + 1]):
            case, symbol = symbols[start], symbols[place]
            if case == ALL_SWAPPED or (case == FIRST_SWAPPED and place == start + 1):
                symbol = swapped[symbol]
            if symbol >= _LETTERS:
                points[end] = alphabet[symbol - _LETTERS]
                end += 1
            elif symbol >= _PAGE_GROUPS:
                group = symbol - _PAGE_GROUPS
            elif symbol >= _OFFSETS and group >= 0:
                page, group = group * _PAGE + symbol - _OFFSETS, -1
            elif symbol >= _OFFSETS:
                points[end] = page * _PAGE + symbol - _OFFSETS
                end += 1
        ends[word + 1] = end
    return points[:end], ends
