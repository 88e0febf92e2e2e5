"""What the figures of authorship share: colours that print apart, labels and ticks."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from models.arrays import FloatArray, IntArray

NOT_COMPARED = "not compared"
# In pixels.
MARGIN = 24
INK = "#1a1a1a"
MUTED = "#555"
# All dark enough to read on white, and to carry white letters.
_COLOURS = ("#0b4f8a", "#c2570c", "#1d7a46", "#7a2f90", "#8a7000", "#a3173c", "#0e7f8c", "#5c4033")
_MAX_LABEL_LENGTH = 60
_LETTER_WIDTH = 7.4
_MOST_TICKS = 8
_MOST_FOLDERS = 4
# Some folders and a name with an ending, unlike a title such as "Either/Or".
_PATH = re.compile(r".*[/\\].*\.[^\W\d]\w{0,7}", re.DOTALL)


def colour(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def group_ranks(groups: Sequence[int]) -> dict[int, int]:
    """Number the groups that have several texts, in the order given."""
    sizes = Counter(groups)
    return {group: rank for rank, group in enumerate(g for g in sizes if sizes[g] > 1)}


def without_paths(labels: Sequence[str]) -> list[str]:
    """Name files without their folders, or with as few as tell them apart."""
    parts = [re.split(r"[/\\]", label) if _PATH.fullmatch(label) else [label] for label in labels]
    for kept in range(1, _MOST_FOLDERS + 2):
        names = ["/".join(part[-kept:]) for part in parts]
        if len(set(names)) == len(set(labels)):
            break
    return names


def overlaps(boxes: FloatArray, others: FloatArray) -> IntArray:
    """Count the others that each box meets. A row holds the left, top, right and bottom."""
    meets = (boxes[:, None, :2] < others[:, 2:]) & (boxes[:, None, 2:] > others[:, :2])
    return meets.all(axis=2).sum(axis=1)


def shortened(label: str) -> str:
    return label if len(label) <= _MAX_LABEL_LENGTH else f"{label[: _MAX_LABEL_LENGTH - 1]}…"


def label_width(label: str) -> float:
    wide = sum(
        unicodedata.east_asian_width(letter) in "WF" or letter.isupper() / 3 for letter in label
    )
    return _LETTER_WIDTH * (len(label) + wide)


def ticks(low: float, high: float) -> list[float]:
    """Give round whole numbers from `low` to `high`."""
    power = 10 ** max(math.floor(math.log10(max(high - low, 1) / _MOST_TICKS)), 0)
    step = next(n * power for n in (1, 2, 5, 10) if n * power * _MOST_TICKS >= high - low)
    return [step * at for at in range(math.ceil(low / step), math.floor(high / step) + 1)]
