"""Text as arrays of code points, which kernels can read, and tables indexed by code point."""

import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from models.arrays import Array, IntArray

CODE_POINTS = 0x110000
# The Basic Multilingual Plane holds the letters of nearly all living scripts.
BMP_SIZE = 0x10000


def code_points(text: str, errors: str = "surrogatepass") -> IntArray:
    """Give a read-only int32 array. With `errors="replace"` a lone surrogate becomes "?"."""
    return np.frombuffer(text.encode("utf-32-le", errors), np.int32)


def to_code_points(words: Sequence[str]) -> tuple[IntArray, IntArray]:
    """Give all code points, and bounds such that word i is `points[bounds[i]:bounds[i + 1]]`."""
    bounds = np.zeros(len(words) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, words), np.int64, len(words)), out=bounds[1:])
    return code_points("".join(words)), bounds


def from_code_points(points: IntArray, bounds: IntArray) -> list[str]:
    # Half of a surrogate pair is not text, and no reply could carry it.
    text = points.astype(np.int32, copy=False).tobytes().decode("utf-32-le", "replace")
    return [text[start:end] for start, end in pairwise(bounds.tolist())]


def category_table(kinds: Mapping[str, int], default: int) -> Array:
    """Give each code point of the BMP a uint8 by its Unicode category, as in `{"Lu Lt": 1}`.

    A last entry, at `BMP_SIZE`, holds the default for all higher code points.
    """
    table = np.full(BMP_SIZE + 1, default, np.uint8)
    names, categories = _categories()
    by_name = {name: kind for listed, kind in kinds.items() for name in listed.split()}
    table[:-1] = np.array([by_name.get(name, default) for name in names])[categories]
    return table


def translation_table(replacements: Mapping[str, str]) -> IntArray:
    """Map each code point of the BMP to itself, and each character of a key to the key's value.

    A value is one character, as in `{"‘’": "'"}`; later keys win. The last entry is `BMP_SIZE`.
    """
    table = np.arange(BMP_SIZE + 1, dtype=np.int32)
    for characters, replacement in replacements.items():
        table[code_points(characters)] = ord(replacement)
    return table


def alphabet_table(alphabet: IntArray, first: int = 0, missing: int = -1) -> IntArray:
    """Number an alphabet's code points from `first`.

    The last entry stands for all higher code points: read it with `take(points, mode="clip")`.
    """
    table = np.full(alphabet.max(initial=0) + 2, missing, np.int32)
    table[alphabet] = np.arange(first, first + len(alphabet))
    return table


def characters_in(categories: str) -> str:
    """Give the characters of the BMP that are in these Unicode categories, as in "Lu Lt"."""
    return "".join(map(chr, np.flatnonzero(category_table({categories: 1}, 0)).tolist()))


@cache
def _categories() -> tuple[list[str], Array]:
    """Give the names of the categories, and each code point's index among them."""
    names: dict[str, int] = {}
    found = map(unicodedata.category, map(chr, range(BMP_SIZE)))
    indices = np.array([names.setdefault(name, len(names)) for name in found], np.uint8)
    return list(names), indices
