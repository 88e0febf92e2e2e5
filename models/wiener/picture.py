"""Draw a text's greedy word tree, in rings around its root."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

import numpy as np

from models.arrays import FloatArray, IntArray
from models.svg import document, element
from models.wiener.trees import Tree, subtree_sizes

_SIDE = 900
_RADIUS = 330
# Past these, lines and labels merge into a blot.
_MAX_DRAWN = 700
_MAX_LABELS = 130
_LONGEST_LABEL = 18


def draw_tree(words: list[str], parents: list[int | None]) -> str:
    """Draw the `tree` of a result. Hubs are labelled first, then other words as room allows."""
    above = np.array([parent or 0 for parent in parents])
    children = np.bincount(above[1:], minlength=len(words))
    drawn = _choose(above)
    places, angles = _lay_out(np.searchsorted(drawn, above[drawn]))
    radii = np.minimum(2 + 0.8 * np.sqrt(children[drawn]), 14)
    lines = [
        element("line", x1=start.real, y1=start.imag, x2=end.real, y2=end.imag)
        for start, end in zip(
            places[np.searchsorted(drawn, above[drawn[1:]])], places[1:], strict=True
        )
    ]
    dots = [
        element(
            "circle",
            element("title", words[word]),
            cx=place.real,
            cy=place.imag,
            r=radius,
            fill="#c2410c" if children[word] else "#64748b",
        )
        for word, place, radius in zip(drawn, places, radii, strict=True)
    ]
    labels = _labels([words[word] for word in drawn], children[drawn], places, angles, radii)
    shown = f"{len(drawn):,} of " if len(drawn) < len(words) else ""
    title = f"Greedy word tree: {shown}{len(words):,} words"
    parts = (
        element("g", *lines, stroke="#cbd5e1"),
        element("g", *dots),
        element("g", *labels, stroke="white", stroke_width=3, paint_order="stroke"),
        element("text", title, x=16, y=_SIDE - 16, font_size=13, fill="#475569"),
    )
    return document(_SIDE, _SIDE, title, parts)


def _sizes(above: IntArray) -> IntArray:
    return subtree_sizes(Tree(above, above, np.zeros(len(above))))


def _choose(above: IntArray) -> IntArray:
    """Pick the places to draw: the largest branches, and an even sample of their leaves."""
    if len(above) <= _MAX_DRAWN:
        return np.arange(len(above))
    sizes = _sizes(above)
    # A parent's branch is larger than its child's, so none is picked without its parent.
    hubs = np.argsort(-sizes, kind="stable")[: min(_MAX_DRAWN // 10, int((sizes > 1).sum()))]
    others = np.setdiff1d(np.flatnonzero(np.isin(above, hubs)), hubs)
    room = min(len(others), _MAX_DRAWN - len(hubs))
    return np.union1d(hubs, others[np.arange(room) * len(others) // room])


def _lay_out(above: IntArray) -> tuple[np.ndarray, FloatArray]:
    """Give each branch a wedge in proportion to its size; places are complex numbers."""
    count, sizes = len(above), _sizes(above)
    depths, first, free = np.zeros(count), np.zeros(count), np.zeros(count)
    widths = np.full(count, 2 * np.pi)
    for place in range(1, count):
        parent = above[place]
        depths[place] = depths[parent] + 1
        widths[place] = widths[parent] * sizes[place] / (sizes[parent] - 1)
        first[place] = free[place] = free[parent]
        free[parent] += widths[place]
    angles = first + widths / 2
    # Most words lie within two steps of the root, so the inner rings get the most room.
    rings = 1 - 0.55**depths
    return _SIDE / 2 * (1 + 1j) + _RADIUS * rings / rings.max() * np.exp(1j * angles), angles


def _labels(
    words: list[str], children: IntArray, places: np.ndarray, angles: FloatArray, radii: FloatArray
) -> Iterator[Element]:
    """Write words along their rays, leaving out any that would run into one already written."""
    taken = np.empty(0, complex)
    written = 0
    for place in [0, *(1 + np.argsort(-children[1:], kind="stable"))]:
        word = words[place]
        word = word if len(word) <= _LONGEST_LABEL else word[: _LONGEST_LABEL - 1] + "…"
        size = 14 if children[place] else 11
        angle = angles[place] if place else 0.0
        ray = np.exp(1j * angle)
        start = places[place] + (radii[place] + 3) * ray
        covered = start + np.arange(0, 0.62 * size * len(word), 5) * ray
        if np.abs(covered[:, None] - taken).min(initial=np.inf) < size:
            continue
        taken = np.concatenate((taken, covered))
        leftward = ray.real < 0
        turn = np.degrees(angle) - 180 * leftward
        yield element(
            "text",
            word,
            transform=f"translate({start.real:.1f} {start.imag:.1f}) rotate({turn:.1f})",
            dy="0.35em",
            text_anchor="end" if leftward else "start",
            font_size=size,
            font_weight="bold" if children[place] else "normal",
            fill="#0f172a" if children[place] else "#475569",
        )
        written += 1
        if written == _MAX_LABELS:
            return
