"""How people misspell: the cost, in nats, of typing up to two letters for up to two others."""

import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import permutations
from pathlib import Path

FOLDER = Path(__file__).parent / "edits"
# Stands before and after each word, so that an edit can belong to a word's start or end.
EDGE = " "
# (meant, typed) -> cost
Edits = dict[tuple[str, str], float]

_KEYBOARDS = (("qwertyuiop", "asdfghjkl", "zxcvbnm"), ("йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю"))
# Costs of hitting a neighbouring key.
_SAME_ROW = 5.2
_NEXT_ROW = 6.0
# Added where the intended key is hit as well.
_BOTH_KEYS = 0.5
_ACCENT_DROPPED = 1.5
_ACCENT_ADDED = 4.5


@cache
def known_edits() -> Edits:
    """Give the edits that are likelier than an arbitrary one, each at its lowest listed cost."""
    edits: Edits = {}
    for meant, typed, cost in (*_listed(), *_neighbouring_keys(), *_accents()):
        edits[meant, typed] = min(cost, edits.get((meant, typed), cost))
    return edits


def _listed() -> Iterator[tuple[str, str, float]]:
    for path in sorted(FOLDER.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line and not line.startswith("#"):
                cost, *edits = line.split()
                for edit in edits:
                    meant, typed = edit.replace("_", EDGE).replace("~", ">").split(">")
                    yield meant, typed, float(cost)
                    if "~" in edit:
                        yield typed, meant, float(cost)


def _neighbouring_keys() -> Iterator[tuple[str, str, float]]:
    for rows in _KEYBOARDS:
        # Each row sits about half a key to the right of the one above.
        keys = [(key, y, x + y / 2) for y, row in enumerate(rows) for x, key in enumerate(row)]
        for (meant, y, x), (hit, other_y, other_x) in permutations(keys, 2):
            if abs(y - other_y) <= 1 and abs(x - other_x) <= 1:
                cost = _SAME_ROW if y == other_y else _NEXT_ROW
                yield meant, hit, cost
                yield meant, meant + hit, cost + _BOTH_KEYS
                yield meant, hit + meant, cost + _BOTH_KEYS


def _accents() -> Iterator[tuple[str, str, float]]:
    for letter in map(chr, (*range(0xE0, 0x180), *range(0x3AC, 0x3CF))):
        bare = unicodedata.normalize("NFD", letter)[0]
        if bare != letter and letter.islower():
            yield letter, bare, _ACCENT_DROPPED
            yield bare, letter, _ACCENT_ADDED
