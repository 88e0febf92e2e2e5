"""Lay texts out in two dimensions by their odds of one author, and draw them as SVG."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

import numpy as np
from scipy import linalg
from scipy.spatial.distance import cdist

from models.arrays import FloatArray
from models.authorship.clustering import UNRELATED_LOG_ODDS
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
from models.authorship.odds import MAX_LOG_ODDS, bounded
from models.cancellation import cancellation_point
from models.svg import document, element

_STEPS = 60
# The likeliest pair is this share of the range of odds apart. More would blur the groups.
_NEAREST_SHARE = 0.1
# In pixels.
_WIDTH = 640
_HEIGHT = 480
_LINE_HEIGHT = 13
# Circle, square, triangle and diamond, so that groups differ in black and white too.
_MARKERS = (
    "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
    "m-4-4h8v8h-8z",
    "m0-5.5l5.5 9.5h-11z",
    "m0-5.5l5.5 5.5l-5.5 5.5l-5.5-5.5z",
    "m0 5.5l5.5-9.5h-11z",
)
# Past this many texts, a label that has no free place beside its point is left out.
_ALWAYS_LABELLED = 80
_FURTHEST_LINES = 8


def map_points(log_odds: FloatArray) -> FloatArray:
    """A unit is a factor of ten in odds. Texts that were compared with none form a row below."""
    compared = ((log_odds > UNRELATED_LOG_ODDS) & ~np.eye(len(log_odds), dtype=np.bool_)).any(
        axis=1
    )
    points = np.zeros((len(log_odds), 2))
    if compared.any():
        points[compared] = _scaled(_distances(log_odds[np.ix_(compared, compared)]))
    reach = np.abs(points).max(initial=0) or 1
    points[~compared, 0] = np.linspace(-reach, reach, np.count_nonzero(~compared))
    points[~compared, 1] = 1.5 * reach
    return points


def _distances(log_odds: FloatArray) -> FloatArray:
    log_odds = bounded(log_odds.astype(np.float32), MAX_LOG_ODDS)
    pairs = log_odds[np.triu_indices(len(log_odds), 1)]
    distances = pairs.max() + _NEAREST_SHARE * max(float(np.ptp(pairs)), 1) - log_odds
    distances /= np.log(10)
    np.fill_diagonal(distances, 0)
    return distances


def _classical(distances: FloatArray) -> FloatArray:
    squares = np.square(distances)
    products = (np.add.outer(*[squares.mean(axis=0)] * 2) - squares - squares.mean()) / 2
    # Asked for only two, LAPACK may find none where many are equal, as among copies of one text.
    values, vectors = linalg.eigh(products, overwrite_a=True, driver="evd")
    return vectors[:, :-3:-1] * np.sqrt(values[:-3:-1].clip(0), dtype=np.float64)


def _scaled(distances: FloatArray) -> FloatArray:
    """Metric scaling by SMACOF, from the classical solution."""
    count, points = len(distances), _classical(distances)
    for _ in range(_STEPS):
        cancellation_point()
        apart = cdist(points, points)
        apart[apart < 1e-9] = np.inf
        ratios = np.divide(distances, apart, out=apart)
        points = (ratios.sum(axis=1, keepdims=True) * points - ratios @ points) / count
    # An eigenvector's sign is arbitrary.
    return points * np.where(points[0] > 0, -1, 1)


def draw_map(
    points: FloatArray,
    groups: Sequence[int],
    labels: Sequence[str],
    reasons: Sequence[str | None] = (),
) -> str:
    """A text with a reason was not compared, and its label says so."""
    labels, ranks = list(map(shortened, labels)), group_ranks(groups)
    for row in np.flatnonzero([reason is not None for reason in reasons]):
        labels[row] += f" ({NOT_COMPARED})"
    widths = [0.85 * label_width(label) for label in labels]
    side, above = MARGIN + min(max(widths, default=0), 120), MARGIN + 2 * _LINE_HEIGHT
    spans = np.ptp(points, axis=0) if len(points) else np.zeros(2)
    scale = min(_WIDTH / max(spans[0], 1e-3), _HEIGHT / max(spans[1], 1e-3))
    places = (points - points.min(axis=0, initial=np.inf)) * scale + (side, above)
    width = max(spans[0] * scale, _WIDTH) + 2 * side
    bottom = spans[1] * scale + 2 * above
    shapes = []
    for (x, y), group in zip(places.tolist(), groups, strict=True):
        rank = ranks.get(group)
        fill, stroke = ("white", INK) if rank is None else (colour(rank), "white")
        marker = _MARKERS[(rank or 0) % len(_MARKERS)]
        shapes.append(element("path", d=f"M{x:.1f} {y:.1f}{marker}", fill=fill, stroke=stroke))
    fills = [colour(ranks[group]) if group in ranks else INK for group in groups]
    named = list(_labels(places, labels, widths, fills, (width, bottom)))
    caption = (
        "Nearer texts are likelier to have one author. A colour and shape mark a group; a hollow "
        "circle is a text alone."
    )
    note = element("text", caption, x=MARGIN, y=bottom + 14, font_size=11, fill=MUTED)
    return document(
        width, bottom + 30, f"A map of {len(groups)} texts by style", [*named, *shapes, note]
    )


def _labels(
    places: FloatArray,
    labels: Sequence[str],
    widths: Sequence[float],
    fills: Sequence[str],
    size: tuple[float, float],
) -> Iterator[Element]:
    """Put each label in the nearest free place, with a line to its point if it is far."""
    # Left, top, right and bottom.
    taken = np.hstack([places - 5, places + 5])
    furthest = _FURTHEST_LINES if len(labels) <= _ALWAYS_LABELLED else 0
    lines = sorted(range(-furthest, furthest + 1), key=abs)
    for (x, y), label, width, fill in zip(places.tolist(), labels, widths, fills, strict=True):
        cancellation_point()
        corners = np.array(
            [
                (left, y + (line - 0.5) * _LINE_HEIGHT)
                for line in lines
                for left in (x + 8, x - 8 - width)
            ]
        )
        boxes = np.hstack([corners, corners + np.array([width, _LINE_HEIGHT - 1])])
        outside = (corners < 0).any(axis=1) | (boxes[:, 2:] > size).any(axis=1)
        faults = overlaps(boxes, taken) + len(labels) * outside
        best = int(faults.argmin())
        if faults[best] and not furthest:
            continue
        taken = np.vstack([taken, boxes[best]])
        anchor, middle = x + (-8 if best % 2 else 8), y + lines[best // 2] * _LINE_HEIGHT
        if middle != y:
            yield element("line", x1=x, y1=y, x2=anchor, y2=middle, stroke="#aaa", stroke_width=0.7)
        align = "end" if best % 2 else "start"
        yield element(
            "text", label, x=anchor, y=middle + 4, font_size=11, fill=fill, text_anchor=align
        )
