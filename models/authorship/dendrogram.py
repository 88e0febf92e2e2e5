"""Draw a clustering as SVG."""

from collections.abc import Sequence

from models.svg import document, element

# In pixels.
_ROW_HEIGHT = 20
_TREE_WIDTH = 420
_MARGIN = 24
_LETTER_WIDTH = 7.5

_MAX_LABEL_LENGTH = 60
_COLOURS = ("#0b62a4", "#b4470b", "#1d7a46", "#8a3fa0", "#a3173c", "#0e7480")
_GREY = "#555"


def draw_dendrogram(
    linkage: Sequence[Sequence[float]], groups: Sequence[int], labels: Sequence[str]
) -> str:
    """Leaves are on the right; a join further left is less likely to be of one author."""
    count = len(groups)
    labels = [label[:_MAX_LABEL_LENGTH] for label in labels]
    leaves = [[leaf] for leaf in range(count)]
    for left, right, _, _ in linkage:
        leaves.append(leaves[int(left)] + leaves[int(right)])
    order = leaves[-1] if count else []
    shared = [group for group in dict.fromkeys(groups[i] for i in order) if groups.count(group) > 1]
    colours = {group: _COLOURS[rank % len(_COLOURS)] for rank, group in enumerate(shared)}

    edge, bottom = _MARGIN + _TREE_WIDTH, _MARGIN + _ROW_HEIGHT * count
    places: dict[int, tuple[float, float]] = {}
    shapes = []
    for row, leaf in enumerate(order):
        places[leaf] = x, y = edge, _MARGIN + _ROW_HEIGHT * row
        fill = colours.get(groups[leaf], _GREY)
        shapes.append(element("text", labels[leaf], x=x + 6, y=y + 4, font_size=13, fill=fill))
    for node, (left, right, distance, _) in enumerate(linkage, count):
        (x1, y1), (x2, y2) = places[int(left)], places[int(right)]
        fork = edge - _TREE_WIDTH * distance
        places[node] = fork, (y1 + y2) / 2
        inside = {groups[leaf] for leaf in leaves[node]}
        stroke = colours[inside.pop()] if len(inside) == 1 else _GREY
        path = f"M{x1:.1f} {y1:.1f}H{fork:.1f}V{y2:.1f}H{x2:.1f}"
        shapes.append(element("path", d=path, fill="none", stroke=stroke, stroke_width=1.5))
    axis: dict[str, str | float] = {"font_size": 11.0, "fill": _GREY, "text_anchor": "middle"}
    for tick in (0, 0.25, 0.5, 0.75, 1):
        shapes.append(
            element("text", f"{tick:g}", x=_MARGIN + _TREE_WIDTH * tick, y=bottom + 4, **axis)
        )
    caption = "probability of one author, for texts of a kind that the model knows"
    shapes.append(element("text", caption, x=_MARGIN + _TREE_WIDTH / 2, y=bottom + 22, **axis))
    width = edge + _MARGIN + _LETTER_WIDTH * max(map(len, labels), default=0)
    return document(width, bottom + 36, f"{count} texts grouped by author", shapes)
