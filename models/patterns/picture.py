"""One picture of a model: the map's cells above, and the graph of patterns below.

A force layout of hundreds of labels overlaps them, so the graph is drawn as trees that read from
left to right. A pattern has its branches in one place, and is repeated in grey elsewhere.
"""

from colorsys import hls_to_rgb
from dataclasses import dataclass, field
from functools import cached_property
from math import isqrt
from xml.etree.ElementTree import Element

from models.cancellation import cancellation_point
from models.patterns.cells import CellStatistics
from models.patterns.graph import Graph
from models.svg import document, element

MAX_EDGES = 1200
_MAX_LABEL_LETTERS = 6
# Lengths in pixels.
_MARGIN = 24
_MIN_WIDTH = 1100
_CELL_WIDTH = 48
_CELL_HEIGHT = 22
_ROW_HEIGHT = 20
_LETTER_WIDTH = 8
_ARROW_WIDTH = 22


@dataclass
class _Branch:
    pattern: str
    # Of the edge that leads here.
    weight: float = 0
    repeated: bool = False
    children: list["_Branch"] = field(default_factory=list)

    @property
    def label_width(self) -> int:
        # Han, kana and hangul are about twice as wide as other letters.
        return sum(_LETTER_WIDTH * (1 + (letter >= "\u2e80")) for letter in self.pattern) + 6

    @cached_property
    def size(self) -> tuple[int, int]:
        sizes = [child.size for child in self.children]
        width = max((_ARROW_WIDTH + width for width, _ in sizes), default=0)
        return self.label_width + width, max(_ROW_HEIGHT, sum(height for _, height in sizes))


def draw(statistics: CellStatistics, graph: Graph, threshold: float) -> str:
    side = isqrt(len(statistics.patterns))
    edges = len(graph.weights)
    forest = _forest(graph.patterns, graph.edges(MAX_EDGES))
    width = max(_MIN_WIDTH, side * _CELL_WIDTH, *(tree.size[0] for tree in forest))
    shown = f"the {MAX_EDGES} commonest of the " if edges > MAX_EDGES else "the "
    graph_top = 2 * _MARGIN + side * _CELL_HEIGHT + 60
    trees, bottom = _pack_rows(forest, width, graph_top)
    parts = [
        _heading(f"The map: {side}×{side} cells, coloured by last letter", _MARGIN + 10),
        _cells(statistics, side),
        _heading(
            f"What follows what: {shown}{edges} edges of weight {threshold:g} or more. "
            "A grey pattern continues elsewhere",
            graph_top - 20,
        ),
        element("g", *trees, font_size=13, font_family="monospace"),
    ]
    cancellation_point()
    return document(width + 2 * _MARGIN, bottom + _MARGIN, "A map of letter patterns", parts)


def _heading(text: str, y: float) -> Element:
    return element("text", text, x=_MARGIN, y=y, font_size=15, font_weight="bold")


def _cells(statistics: CellStatistics, side: int) -> Element:
    parts = []
    for cell, pattern in enumerate(statistics.patterns):
        x, y = _MARGIN + cell % side * _CELL_WIDTH, 2 * _MARGIN + cell // side * _CELL_HEIGHT
        hint = element("title", f"{pattern or 'no pattern'}: {statistics.wins[cell]} letters")
        box = {"width": _CELL_WIDTH - 1, "height": _CELL_HEIGHT - 1, "fill": _colour(pattern)}
        label = (
            pattern
            if len(pattern) <= _MAX_LABEL_LETTERS
            else "…" + pattern[1 - _MAX_LABEL_LETTERS :]
        )
        text = element("text", label, x=x + _CELL_WIDTH / 2, y=y + 15)
        parts.append(element("g", hint, element("rect", x=x, y=y, **box), text))  # type: ignore[arg-type]
    return element("g", *parts, font_size=12, font_family="monospace", text_anchor="middle")


def _colour(pattern: str) -> str:
    if not pattern:
        return "#f4f4f4"
    # Steps of the golden ratio keep the hues of neighbouring letters apart.
    channels = hls_to_rgb(ord(pattern[-1]) * 0.618034 % 1, 0.87, 0.65)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


def _forest(patterns: list[str], edges: list[tuple[int, int, float]]) -> list[_Branch]:
    """Cover every edge once, with trees that start at the commonest patterns."""
    leaving: dict[int, list[tuple[int, float]]] = {}
    for source, target, weight in edges:
        leaving.setdefault(source, []).append((target, weight))
    waiting = dict(leaving)

    def grow(node: int, weight: float, shorter: int) -> _Branch:
        # A branch that is no longer than its parent starts a new pattern, and a tree of its own.
        if node not in waiting or len(patterns[node]) <= shorter:
            return _Branch(patterns[node], weight, repeated=node in leaving)
        length = len(patterns[node])
        children = [grow(target, share, length) for target, share in waiting.pop(node)]
        return _Branch(patterns[node], weight, children=children)

    return [grow(root, 0, 0) for root in sorted(leaving) if root in waiting]


def _pack_rows(trees: list[_Branch], width: int, top: int) -> tuple[list[Element], int]:
    """Set trees in lines, the tallest first, and give the last line's lower edge."""
    parts: list[Element] = []
    x, bottom = 0, top
    for tree in sorted(trees, key=lambda tree: -tree.size[1]):
        tree_width, tree_height = tree.size
        if x and x + tree_width > width:
            x, top = 0, bottom + 8
        parts += _draw_branch(tree, _MARGIN + x, top)
        x, bottom = x + tree_width + 36, max(bottom, top + tree_height)
    return parts, bottom


def _draw_branch(branch: _Branch, x: int, y: int) -> list[Element]:
    fill = "#767676" if branch.repeated else "black"
    parts = [element("text", branch.pattern, x=x + 3, y=y + 14, fill=fill)]
    start, end, row = x + branch.label_width, x + branch.label_width + _ARROW_WIDTH, y
    for child in branch.children:
        arrow = f"M{start} {y + 10}h6V{row + 10}H{end}m-5 -3l5 3l-5 3"
        hint = element("title", f"{branch.pattern} → {child.pattern}: {child.weight:.2f}")
        thickness = 0.5 + 1.5 * child.weight
        parts.append(
            element("path", hint, d=arrow, fill="none", stroke="#3566b5", stroke_width=thickness)
        )
        parts += _draw_branch(child, end, row)
        row += child.size[1]
    return parts
