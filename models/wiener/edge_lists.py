"""Check the edges or points of a request, and turn them into arrays."""

from array import array
from collections.abc import Callable
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import Any, NoReturn

import numpy as np

from models.arrays import FloatArray
from models.cancellation import cancellation_point
from models.errors import InputError, TooLargeError
from models.wiener.adjacency import Edges, kruskal

# Time grows as vertices times edges, and as the square of the points.
MAX_VERTICES = 50_000
MAX_EDGES = 1_000_000
MAX_WEIGHTED_VERTICES = 10_000
MAX_WEIGHTED_EDGES = 500_000
MAX_POINTS = 10_000
MAX_COORDINATES = 2_000_000
# So that no sum of distances, and no square of a coordinate, overflows.
MAX_MAGNITUDE = 1e100
# Edges read at a time: `map`, `set` and `extend` hold the GIL until they end.
_CHUNK = 50_000

Vertex = int | str
_NUMBERS = {int, float}


class EdgeList:
    """Edges as arrays, filled while a body is parsed: lists would take twenty times its size."""

    def __init__(self) -> None:
        self.numbers = _Numbering()
        self.ends, self.weights = array("i"), array("d")

    def __len__(self) -> int:
        return len(self.weights)

    def extend(self, listed: list[Any]) -> None:
        _check_size("edges", len(self) + len(listed), MAX_EDGES, "edges or more")
        for first in range(0, len(listed), _CHUNK):
            cancellation_point()
            ends, weights = _read_chunk(listed[first : first + _CHUNK], len(self))
            self.ends.extend(map(self.numbers.__getitem__, ends))
            self.weights.extend(weights)
            _check_size("edges", len(self.numbers), MAX_VERTICES, "vertices or more")


def read_edges(listed: list[Any] | EdgeList) -> tuple[list[Vertex], Edges]:
    """Number the vertices of a connected graph in order of appearance."""
    gathered = listed if isinstance(listed, EdgeList) else EdgeList()
    if isinstance(listed, list):
        gathered.extend(listed)
    tails, heads = np.asarray(gathered.ends).reshape(-1, 2).T.astype(np.int64, order="C")
    names, edges = list(gathered.numbers), Edges(tails, heads, np.asarray(gathered.weights))
    if not edges.uniform:
        _check_size("edges", len(names), MAX_WEIGHTED_VERTICES, "vertices", " with weights")
        _check_size("edges", len(listed), MAX_WEIGHTED_EDGES, "edges", " with weights")
    _check_connected(names, edges)
    return names, edges


def read_points(listed: list[Any]) -> FloatArray:
    _check_size("points", len(listed), MAX_POINTS, "points")
    refuse = partial(_refuse, "points", 0, listed)
    if not all(map(_is_point, listed)):
        refuse(_is_point, "must be a list of numbers")
    dimensions = len(listed[0])
    _check_size("points", len(listed) * dimensions, MAX_COORDINATES, "coordinates")
    if set(map(len, listed)) != {dimensions}:
        refuse(
            lambda point: len(point) == dimensions,
            f"must have {dimensions} coordinates, as the first point has",
        )
    points = np.empty((len(listed), dimensions))
    # Row by row, so that the GIL can change hands.
    for row, point in enumerate(listed):
        points[row] = point
    if len(beyond := np.flatnonzero(np.abs(points).max(axis=1) > MAX_MAGNITUDE)):
        raise InputError(f"points[{beyond[0]}] has a coordinate beyond ±{MAX_MAGNITUDE:g}.")
    return points


def _is_point(point: object) -> bool:
    return type(point) is list and len(point) > 0 and set(map(type, point)) <= _NUMBERS


class _Numbering(dict[Vertex, int]):
    def __missing__(self, vertex: Vertex) -> int:
        self[vertex] = number = len(self)
        return number


def _read_chunk(listed: list[Any], first: int) -> tuple[list[Vertex], list[float]]:
    """Give the edges' ends, in pairs, and the weights."""
    refuse = partial(_refuse, "edges", first, listed)
    widths = set(map(len, listed)) if set(map(type, listed)) == {list} else {0}
    if not widths <= {2, 3}:
        refuse(
            lambda edge: type(edge) is list and len(edge) in (2, 3),
            "must be [u, v] or [u, v, weight]",
        )
    weights = _weights(listed, first) if 3 in widths else [1.0] * len(listed)
    ends = list(chain.from_iterable(map(itemgetter(0, 1), listed) if 3 in widths else listed))
    if not set(map(type, ends)) <= {int, str}:
        refuse(
            lambda edge: {type(edge[0]), type(edge[1])} <= {int, str},
            "has a vertex that is neither a string nor a 64-bit integer",
        )
    return ends, weights


def _weights(listed: list[list[Any]], first: int) -> list[float]:
    given = [edge[2] if len(edge) == 3 else 1 for edge in listed]
    refuse = partial(_refuse, "edges", first, given)
    if not set(map(type, given)) <= _NUMBERS:
        refuse(lambda w: type(w) in _NUMBERS, "has a weight that is not a number")
    if min(given) < 0:
        refuse(lambda w: w >= 0, "has a negative weight; weights must be 0 or more")
    if max(given) > MAX_MAGNITUDE:
        refuse(lambda w: w <= MAX_MAGNITUDE, f"weighs over {MAX_MAGNITUDE:g}")
    return given


def _check_connected(names: list[Vertex], edges: Edges) -> None:
    if len(names) < 2:
        raise InputError("edges: the graph has one vertex, and an index needs at least two.")
    kept, leaders = kruskal(len(names), edges.tails, edges.heads)
    if len(kept) < len(names) - 1:
        apart = names[int(np.argmax(leaders > 0))]
        raise InputError(
            f"edges: the graph is disconnected. It has {len(names) - len(kept):,} components, and "
            f"no path joins {names[0]!r:.60} to {apart!r:.60}. Send one component at a time."
        )


def _check_size(field: str, found: int, limit: int, what: str, case: str = "") -> None:
    if found > limit:
        raise TooLargeError(f"{field}: there are {found:,} {what}; the limit{case} is {limit:,}.")


def _refuse(
    field: str, first: int, items: list[Any], is_right: Callable[[Any], bool], fault: str
) -> NoReturn:
    position = next(position for position, item in enumerate(items, first) if not is_right(item))
    raise InputError(f"{field}[{position}] {fault}.")
