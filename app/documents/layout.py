"""Find paragraphs among printed lines, by their gaps, indents, sizes and short last lines."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

SENTENCE_END = re.compile(r"""[.!?:…。！？—"”’'»«“)\]*]$| -+$""")

# In multiples of the usual distance between lines.
_MIN_GAP = 1.2
# In multiples of the size of the type.
_MIN_INDENT = 0.6
_MAX_INDENT = 6
_MIN_RESIZING = 0.15
_NEIGHBOURS = 16


class Line(NamedTuple):
    """Measured in points, with the page turned so that the line runs to the right."""

    text: str
    page: int
    left: float
    right: float
    # From the top of the page to the baseline.
    depth: float
    size: float
    page_height: float


def usual_size(lines: Iterable[Line]) -> float:
    characters: Counter[float] = Counter()
    for line in lines:
        characters[round(line.size, 1)] += len(line.text)
    return max(characters, key=characters.__getitem__, default=1)


def usual_leading(lines: Sequence[Line]) -> float:
    """The distance between the lines of a paragraph, in multiples of their size."""
    distances = Counter(
        round((line.depth - above.depth) / line.size, 1)
        for above, line in pairwise(lines)
        if line.page == above.page
        and line.depth > above.depth + line.size / 2
        and not SENTENCE_END.search(above.text)
    )
    return max(distances, key=distances.__getitem__, default=1.2)


def find_paragraphs(lines: Sequence[Line]) -> list[list[str]]:
    if not lines:
        return []
    leading = usual_leading(lines)
    widths = sorted(line.right - line.left for line in lines)
    measure = widths[len(widths) * 9 // 10]
    margins = [_margin(lines, position) for position in range(len(lines))]
    signs = [
        _signs(*pair, *edges, leading, measure)
        for pair, edges in zip(pairwise(lines), pairwise(margins), strict=True)
    ]
    # A ragged line can be short by chance. Where gaps or indents mark paragraphs, that counts only
    # at the end of a page or a column, where a gap cannot be seen.
    confirmed = [sign.marked for sign in signs if sign.short and sign.below]
    trusts_marks = sum(confirmed) > len(confirmed) / 2
    paragraphs = [[lines[0].text]]
    for line, sign in zip(lines[1:], signs, strict=True):
        if sign.marked or sign.very_short or (sign.short and not (sign.below and trusts_marks)):
            paragraphs.append([])
        paragraphs[-1].append(line.text)
    return paragraphs


class _Signs(NamedTuple):
    """That a line starts a paragraph."""

    # By a gap, an indent or another size of type.
    marked: bool = False
    # The line above had room for this one's first word.
    short: bool = False
    very_short: bool = False
    # Whether both are in one column of one page.
    below: bool = True


def _signs(
    above: Line, line: Line, margin_above: float, margin: float, leading: float, measure: float
) -> _Signs:
    drop = line.depth - above.depth
    below = line.page == above.page and drop > -line.size
    if below and drop < line.size / 2:
        return _Signs()
    ended = SENTENCE_END.search(above.text) is not None
    may_start = ended or not line.text[0].islower()
    word = (line.right - line.left) * (len(line.text.split()[0]) + 2) / len(line.text)
    room = measure - (above.right - margin_above) - word
    very_short = room > measure / 3 and may_start
    short = very_short or (ended and room > 0)
    indented = line.left - margin > _MIN_INDENT * line.size and (ended or short)
    apart = below and drop > _MIN_GAP * leading * line.size
    resized = abs(line.size - above.size) > _MIN_RESIZING * line.size and may_start
    return _Signs(apart or indented or resized, short, very_short, below)


def _margin(lines: Sequence[Line], position: int) -> float:
    """The left edge of a line's column."""
    line = lines[position]
    return min(
        other.left
        for other in lines[max(0, position - _NEIGHBOURS) : position + _NEIGHBOURS]
        if other.page == line.page and line.left - other.left < _MAX_INDENT * line.size
    )
