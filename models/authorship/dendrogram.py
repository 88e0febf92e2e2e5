"""Draw a clustering as SVG."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np
from scipy.special import logit

from models.arrays import FloatArray
from models.authorship.figures import (
    INK,
    MARGIN,
    MUTED,
    NOT_COMPARED,
    colour,
    group_ranks,
    label_width,
    overlaps,
    shortened,
)
from models.authorship.odds import CONFIDENT, MAX_LOG_ODDS
from models.cancellation import cancellation_point
from models.svg import document, element

# In pixels.
_ROW_HEIGHT = 24
_TREE_WIDTH = 560
# Left of the axis for the root's support, and right of it so that the surest join has branches.
_PADDING = 36
_DIGIT_WIDTH = 5.8
_SUPPORT_HEIGHT = 10
_TICK_SPACING = 40
# The roundest first, since a tick is drawn only where there is room.
_TICKS = (0.5, 0.9, 0.1, 0.99, 0.01, 0.999, 0.001, 0.7, 0.3, 0.8, 0.2, 0.95, 0.05, 0.6, 0.4)
# The axis covers the joins, and this much in log-odds on each side of the threshold.
_MIN_REACH = 0.7


@dataclass(frozen=True)
class _Axis:
    """In log-odds, which keeps sure joins apart."""

    low: float
    high: float

    @classmethod
    def covering(cls, chances: Sequence[float], confident: float) -> "_Axis":
        ends = [*map(_log_odds, chances), *(_log_odds(confident) + np.array([-1, 1]) * _MIN_REACH)]
        return cls(min(ends), max(ends))

    def place(self, chance: float) -> float:
        share = (_log_odds(chance) - self.low) / (self.high - self.low)
        return MARGIN + _PADDING + _TREE_WIDTH * share

    def draw(self, bottom: float, confident: float) -> Iterator[Element]:
        style: dict[str, str | float] = {"font_size": 11.0, "fill": MUTED, "text_anchor": "middle"}
        line = {"y1": MARGIN - 10, "y2": bottom - 4}
        drawn: list[float] = []
        for tick in _TICKS:
            x = self.place(tick)
            is_inside = MARGIN <= x <= MARGIN + _TREE_WIDTH + 2 * _PADDING - 4
            if is_inside and all(abs(x - other) >= _TICK_SPACING for other in drawn):
                drawn.append(x)
                yield element("line", x1=x, x2=x, stroke="#e2e2e2", **line)
                yield element("text", f"{tick:g}", x=x, y=bottom + 10, **style)
        x = self.place(confident)
        yield element("line", x1=x, x2=x, stroke=MUTED, stroke_dasharray="3 4", **line)
        caption = (
            "Probability that the two sides of a branch have one author. "
            f"Groups join from {confident:.2f}."
        )
        yield element(
            "text", caption, x=MARGIN + _PADDING + _TREE_WIDTH / 2, y=bottom + 30, **style
        )


def draw_dendrogram(
    linkage: Sequence[Sequence[float]],
    groups: Sequence[int],
    labels: Sequence[str],
    confident: float = CONFIDENT,
    reasons: Sequence[str | None] = (),
) -> str:
    """Leaves are on the right. A text with a reason was not compared, and gets no branch."""
    count, labels = len(groups), list(map(shortened, labels))
    unread = [leaf for leaf, reason in enumerate(reasons) if reason]
    leaves = [[] if reasons and reasons[leaf] else [leaf] for leaf in range(count)]
    for left, right, _, _ in linkage:
        leaves.append(leaves[int(left)] + leaves[int(right)])
    chances = [1 - row[2] for row in linkage if leaves[int(row[0])] and leaves[int(row[1])]]
    axis = _Axis.covering(chances, confident)
    colours = {group: colour(rank) for group, rank in group_ranks(groups).items()}

    edge, bottom = MARGIN + _TREE_WIDTH + 2 * _PADDING, MARGIN + _ROW_HEIGHT * count
    places: dict[int, tuple[float, float]] = {}
    forks: list[tuple[float, float]] = []
    shapes, lines = list(axis.draw(bottom, confident)), []
    for row, leaf in enumerate([*(leaves[-1] if count else []), *unread]):
        places[leaf] = x, y = edge, MARGIN + _ROW_HEIGHT * row
        fill = colours.get(groups[leaf], INK)
        shapes.append(element("text", labels[leaf], x=x + 6, y=y + 4, font_size=13, fill=fill))
        if not leaves[leaf]:
            note = element("text", NOT_COMPARED, x=x, y=y + 4, font_size=11, text_anchor="end")
            shapes.append(element("g", note, fill=MUTED, font_style="italic"))
    for node, (left, right, _, _) in enumerate(linkage, count):
        sides = [places[int(side)] for side in (left, right) if leaves[int(side)]]
        if len(sides) < 2:
            places[node] = sides[0] if sides else (edge, bottom)
            continue
        (x1, y1), (x2, y2) = sides
        places[node] = fork, _ = axis.place(chances[len(forks)]), (y1 + y2) / 2
        forks.append(places[node])
        lines += [(fork, y1, x1, y1), (fork, y1, fork, y2), (fork, y2, x2, y2)]
        inside = {groups[leaf] for leaf in leaves[node]}
        stroke = colours.get(inside.pop(), MUTED) if len(inside) == 1 else MUTED
        path = f"M{x1:.1f} {y1:.1f}H{fork:.1f}V{y2:.1f}H{x2:.1f}"
        shapes.append(element("path", d=path, fill="none", stroke=stroke, stroke_width=1.5))
    shapes += _supports(forks, chances, np.array(lines))
    width = edge + MARGIN + max(map(label_width, labels), default=0)
    return document(width, bottom + 48, f"{count} texts grouped by author", shapes)


def _supports(
    forks: Sequence[tuple[float, float]], chances: Sequence[float], lines: FloatArray
) -> Iterator[Element]:
    """Write each beside its fork, where it covers no other and the fewest branches."""
    written = np.zeros((0, 4))
    for (x, y), chance in zip(forks, chances, strict=True):
        cancellation_point()
        support = f"{chance:.{3 if abs(chance - 0.5) > 0.49 else 2}f}"
        size = np.array([_DIGIT_WIDTH * len(support), _SUPPORT_HEIGHT])
        sides, heights = (x + 2, x - 2 - size[0]), y - size[1] / 2 + np.array([0, -7, 7, -13, 13])
        corners = np.array([(left, top) for top in heights for left in sides])
        boxes = np.hstack([corners, corners + size])
        best = (10 * overlaps(boxes, written) + overlaps(boxes, lines)).argmin()
        written = np.vstack([written, boxes[best]])
        left, top = corners[best].tolist()
        yield element("rect", x=left, y=top, width=size[0], height=size[1], fill="white")
        yield element("text", support, x=left, y=top + 8.5, font_size=10, fill=INK)


def _log_odds(chance: float) -> float:
    return float(np.clip(logit(chance), -MAX_LOG_ODDS, MAX_LOG_ODDS))
