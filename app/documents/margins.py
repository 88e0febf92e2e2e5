"""Leave out what a printed page has around its text: running heads, page numbers and footnotes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise

from app.documents.layout import Line, usual_leading, usual_size

_PAGE_NUMBER = re.compile(r"\W*((?i:page|p\.|стр\.?) )?(\d{1,4}( ?(/|\w{1,3}) ?\d+)?|[ivx]+)\W*")
_NOTE_START = re.compile(r"[\d*†‡]")
# The dots that lead to a page's number in the contents or the index.
_LEADERS = re.compile(r"(\. ?){5} ?\d+$")
_FULL_STOP = re.compile(r"""[^\W\d][.!?]["”’'»]?$""")
_DIGITS = re.compile(r"\d+")
_MAX_MARGIN_LINES = 4
# Shares of a page's height.
_MARGIN = 0.2
_OUTER_MARGIN = 0.06
# In multiples of the usual distance between lines.
_MIN_GAP = 1.3
_MIN_SHARE_OF_PAGES = 0.3
# In multiples of the usual size of the type.
_SMALL_TYPE = 0.92
_DOUBLE_SPACING = 1.8
_HEADING_TYPE = 1.15


def body_lines(pages: list[list[Line]]) -> list[list[Line]]:
    lines = [line for page in pages for line in page]
    size = usual_size(lines)
    gap = min(_MIN_GAP * usual_leading(lines), _DOUBLE_SPACING) * size
    outer = [line for page in pages for line in _outer_lines(page, gap)]
    dropped = {line for line in outer if _is_furniture(line, size)}
    dropped.update(line for line in lines if _LEADERS.search(line.text))
    by_depth = defaultdict(set)
    for line in chain(outer, *map(_narrow_ends, pages)):
        if _may_run(line, size):
            by_depth[round(line.depth / 2)].add(line)
    running = {
        line for level in by_depth.values() if _is_running(level, len(pages)) for line in level
    }
    # Pages that hold nothing else are a form or a label, not a book.
    if not dropped.union(running).issuperset(lines):
        dropped |= running
    return [_without_notes([line for line in page if line not in dropped], size) for page in pages]


def _outer_lines(page: list[Line], gap: float) -> Iterator[Line]:
    """The first and the last few lines, as far as a gap or smaller type sets them off."""
    downward = sorted(page, key=lambda line: line.depth)
    if len(page) == 1:
        yield from page
    for lines in (downward, downward[::-1]):
        pairs = enumerate(pairwise(lines[: _MAX_MARGIN_LINES + 1]), 1)
        gaps = [
            count
            for count, (outer, inner) in pairs
            if abs(outer.depth - inner.depth) > gap or outer.size < _SMALL_TYPE * inner.size
        ]
        yield from lines[: max(gaps, default=0)]


def _from_edge(line: Line) -> float:
    return min(line.depth, line.page_height - line.depth) / (line.page_height or 1)


def _narrow_ends(page: list[Line]) -> list[Line]:
    """The first and the last line, if too short for text. A head may stand close above the text."""
    downward = sorted(page, key=lambda line: line.depth)
    widest = max((line.right - line.left for line in page), default=0)
    return [line for line in downward[:1] + downward[-1:] if line.right - line.left < widest / 2]


def _is_furniture(line: Line, size: float) -> bool:
    """Whether an outer line is a page's number, or a browser's small print."""
    if _PAGE_NUMBER.fullmatch(line.text):
        return _may_run(line, size) or line.depth > line.page_height / 2
    return line.size < _SMALL_TYPE * size and _from_edge(line) < _OUTER_MARGIN


def _may_run(line: Line, size: float) -> bool:
    # Old books end their heads with a full stop, but set them in capitals.
    is_sentence = _FULL_STOP.search(line.text) and not (line.text.isupper() or line.text.istitle())
    is_body = line.size > _HEADING_TYPE * size or (is_sentence and line.size >= _SMALL_TYPE * size)
    return _from_edge(line) < _MARGIN and not is_body


def _is_running(level: set[Line], pages: int) -> bool:
    """Whether the lines at one height mostly repeat. The rest are the heads of short chapters."""
    texts = Counter(_DIGITS.sub("", line.text).strip() for line in level)
    repeated = sum(count for count in texts.values() if count > 1)
    is_common = pages > 1 and repeated >= _MIN_SHARE_OF_PAGES * pages
    return is_common and repeated > len(level) / 2


def _without_notes(page: list[Line], size: float) -> list[Line]:
    """Footnotes are the small lines below all others, from the first that starts with a mark."""
    end = max((line.depth for line in page if line.size >= _SMALL_TYPE * size), default=None)
    if end is None:
        return page
    starts = [
        line.depth for line in page if line.depth > end + size and _NOTE_START.match(line.text)
    ]
    return [line for line in page if not starts or line.depth < min(starts) - size / 2]
