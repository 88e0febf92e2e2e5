"""Draw a clustering as SVG."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

import numpy as np

from models.authorship.figures import (
    INK,
    MARGIN,
    MUTED,
    colour,
    group_ranks,
    label_width,
    shortened,
)
from models.authorship.odds import CONFIDENT, MAX_LOG_ODDS
from models.svg import document, element

# In pixels.
_ROW_HEIGHT = 22
_TREE_WIDTH = 520
# Left of the axis for the root's support, and right of it so that the surest join has branches.
_PADDING = 26
_TICKS = (0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999)


def draw_dendrogram(
    linkage: Sequence[Sequence[float]],
    groups: Sequence[int],
    labels: Sequence[str],
    confident: float = CONFIDENT,
) -> str:
    """Leaves are on the right. The axis is in log-odds, which keeps sure joins apart."""
    count, labels = len(groups), list(map(shortened, labels))
    leaves = [[leaf] for leaf in range(count)]
    for left, right, _, _ in linkage:
        leaves.append(leaves[int(left)] + leaves[int(right)])
    order = leaves[-1] if count else []
    ranks = group_ranks(groups)
    colours = {group: colour(rank) for group, rank in ranks.items()}

    edge, bottom = MARGIN + _TREE_WIDTH + 2 * _PADDING, MARGIN + _ROW_HEIGHT * count
    places: dict[int, tuple[float, float]] = {}
    shapes, supports = list(_axis(bottom, confident)), []
    for row, leaf in enumerate(order):
        places[leaf] = x, y = edge, MARGIN + _ROW_HEIGHT * row
        fill = colours.get(groups[leaf], INK)
        shapes.append(element("text", labels[leaf], x=x + 6, y=y + 4, font_size=13, fill=fill))
    for node, (left, right, distance, _) in enumerate(linkage, count):
        (x1, y1), (x2, y2) = places[int(left)], places[int(right)]
        places[node] = fork, middle = _place(1 - distance), (y1 + y2) / 2
        inside = {groups[leaf] for leaf in leaves[node]}
        stroke = colours[inside.pop()] if len(inside) == 1 else MUTED
        path = f"M{x1:.1f} {y1:.1f}H{fork:.1f}V{y2:.1f}H{x2:.1f}"
        shapes.append(element("path", d=path, fill="none", stroke=stroke, stroke_width=1.5))
        # Inside the fork there is room, however near the next one is.
        support = f"{1 - distance:.{3 if abs(distance - 0.5) > 0.49 else 2}f}"
        supports.append(
            element("text", support, x=fork + 3, y=middle + 3.5, font_size=10, fill=INK)
        )
    width = edge + MARGIN + max(map(label_width, labels), default=0)
    return document(width, bottom + 48, f"{count} texts grouped by author", shapes + supports)


def _place(chance: float) -> float:
    log_odds = np.log(max(chance, 1e-9) / max(1 - chance, 1e-9)).clip(-MAX_LOG_ODDS, MAX_LOG_ODDS)
    return float(MARGIN + _PADDING + _TREE_WIDTH * (log_odds / MAX_LOG_ODDS + 1) / 2)


def _axis(bottom: float, confident: float) -> Iterator[Element]:
    style: dict[str, str | float] = {"font_size": 11.0, "fill": MUTED, "text_anchor": "middle"}
    for tick in _TICKS:
        x = _place(tick)
        yield element("line", x1=x, x2=x, y1=MARGIN - 10, y2=bottom - 4, stroke="#e2e2e2")
        yield element("text", f"{tick:g}", x=x, y=bottom + 10, **style)
    x = _place(confident)
    yield element(
        "line", x1=x, x2=x, y1=MARGIN - 10, y2=bottom - 4, stroke=MUTED, stroke_dasharray="3 4"
    )
    caption = (
        f"Probability that the two sides of a branch have one author. Groups join from {confident}."
    )
    yield element("text", caption, x=_place(0.5), y=bottom + 30, **style)
