"""The indices and spanning trees of a caller's own graph or points."""

from collections.abc import Iterator, Sequence
from itertools import chain
from math import isfinite
from typing import Annotated, Any, NotRequired

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from models.arrays import FloatArray, IntArray
from models.cancellation import cancellation_point
from models.wiener.adjacency import Adjacency, Edges, adjacency_lists, kruskal, normalised
from models.wiener.dijkstra import search_from
from models.wiener.edge_lists import EdgeList, Vertex, read_edges, read_points
from models.wiener.greedy import greedy_point_tree, greedy_tree
from models.wiener.hops import count_graph_hops, count_tree_hops, hop_indices
from models.wiener.points import euclidean_spanning_tree, list_nearest, pair_distances
from models.wiener.swaps import improve
from models.wiener.trees import Tree, root_tree, tree_wiener_index

# The search for the best tree counts steps, not seconds, so that its answer is repeatable.
_STEPS = 40_000_000
# How many of the most central vertices its starting trees grow from.
_ROOTS = 12
# Among many points, only about this many edges to near neighbours are tried in swaps.
_POINT_EDGES = 200_000


class SpanningTree(TypedDict):
    edges: Annotated[
        list[tuple[Vertex, Vertex, float]], Field(description="[parent, child, weight]")
    ]
    wiener_index: float


class GraphReply(TypedDict):
    vertices: int
    wiener_index: float
    normalized: Annotated[float, Field(description="The Wiener index over (vertices - 1)².")]
    harary_index: Annotated[
        float | None, Field(description="Null if two vertices are at distance zero.")
    ]
    greedy_tree: NotRequired[SpanningTree | None]
    best_tree: NotRequired[SpanningTree | None]
    minimum_spanning_tree: NotRequired[SpanningTree | None]


def describe_edges(listed: list[Any] | EdgeList, trees: bool) -> GraphReply:
    names, edges = read_edges(listed)
    count = len(names)
    graph, entries = adjacency_lists(count, edges.tails, edges.heads)
    sums = None
    if edges.uniform:
        weight = float(edges.weights[0])
        if len(edges.tails) == count - 1:
            pairs = count_tree_hops(root_tree(*edges).parents)
        else:
            pairs = count_graph_hops(graph)
        hops, inverses = hop_indices(pairs)
        wiener, harary = hops if weight == 1 else hops * weight, inverses / weight
    else:
        sums, inverses, _ = search_from(graph, edges.weights[entries], np.arange(count))
        wiener, harary = float(sums.sum()) / 2, inverses / 2
    result = _indices(count, wiener, harary)
    if trees:
        del graph, entries
        edges = _simplified(count, edges)
        graph, weights = _by_weight(count, edges)
        degrees = np.diff(graph.starts)
        greedy = greedy_tree(graph, weights, int(degrees.argmax()))
        spanning = _minimum_spanning_tree(count, edges)
        roots = np.argsort(-degrees if sums is None else sums, kind="stable")[:_ROOTS]
        best = _best_tree(greedy, spanning, edges, graph, weights, roots)
        _add_trees(result, names, greedy, best, spanning)
    return result


def describe_points(listed: list[Any], trees: bool) -> GraphReply:
    points = read_points(listed)
    count = len(points)
    distances = pair_distances(points)
    result = _indices(count, distances.wiener_index, distances.harary_index)
    if trees:
        greedy = greedy_point_tree(points, distances)
        spanning = euclidean_spanning_tree(points)
        roots = np.argsort(distances.sums, kind="stable")[:_ROOTS]
        parts = (_edges_of(greedy), _edges_of(spanning), *_promising_edges(points, roots))
        edges = _simplified(count, Edges(*map(np.concatenate, zip(*parts, strict=True))))
        best = _best_tree(greedy, spanning, edges, *_by_weight(count, edges), roots)
        _add_trees(result, range(count), greedy, best, spanning)
    return result


def _minimum_spanning_tree(count: int, edges: Edges) -> Tree:
    order = np.argsort(edges.weights, kind="stable")
    kept, _ = kruskal(count, edges.tails[order], edges.heads[order])
    return root_tree(*edges.take(order[kept]))


def _best_tree(
    greedy: Tree,
    spanning: Tree,
    edges: Edges,
    graph: Adjacency,
    weights: FloatArray,
    roots: IntArray,
) -> Tree:
    """Swap edges in one starting tree after another, while the steps last."""
    count = len(greedy.vertices)
    if len(edges.tails) == count - 1:
        return greedy

    def starts() -> Iterator[Tree]:
        yield greedy
        for rank, root in enumerate(roots.tolist()):
            yield search_from(graph, weights, np.array([root]))[2]
            if rank == 0:
                yield spanning
            # Where growing a tree would cost more than swapping, the steps go to swaps.
            if root != greedy.vertices[0] and _ROOTS * count**2 < _STEPS:
                yield greedy_tree(graph, weights, root)

    found, steps = [], _STEPS
    for start in starts():
        # No one start may use up the steps.
        allowed = min(steps, _STEPS // 2)
        tree, left = improve(start, edges, allowed)
        found.append(tree)
        steps -= allowed - left
        if steps <= 0:
            break
    return min(chain((greedy, spanning), found), key=tree_wiener_index)


def _promising_edges(points: FloatArray, roots: IntArray) -> Iterator[Edges]:
    """Join each point to its nearest, and the roots to all. A few hundred are joined completely."""
    count = len(points)
    listed = min(count, _POINT_EDGES // count)
    skipped = np.zeros(count, np.bool_)
    for point in range(count):
        cancellation_point()
        found, lengths = np.zeros(listed, np.uint32), np.zeros(listed)
        list_nearest(points, point, skipped, found, lengths)
        yield Edges(np.full(listed, point), found.astype(np.int64), lengths)
    for root in roots:
        cancellation_point()
        lengths = np.linalg.norm(points - points[root], axis=1)
        yield Edges(np.full(count, root), np.arange(count), lengths)


def _simplified(count: int, edges: Edges) -> Edges:
    """Drop loops, and all but the lightest of parallel edges; the rest keep their order."""
    keys = np.minimum(edges.tails, edges.heads) * count + np.maximum(edges.tails, edges.heads)
    order = np.lexsort((edges.weights, keys))
    cancellation_point()
    kept = np.zeros(len(keys), np.bool_)
    kept[order[np.diff(keys[order], prepend=-1) != 0]] = True
    del keys, order
    return edges.take(kept & (edges.tails != edges.heads))


def _by_weight(count: int, edges: Edges) -> tuple[Adjacency, FloatArray]:
    """List each vertex's neighbours by weight, then by number."""
    # With one end fixed, the sum of the ends orders edges by their other end.
    order = np.lexsort((edges.tails + edges.heads, edges.weights))
    cancellation_point()
    graph, entries = adjacency_lists(count, edges.tails[order], edges.heads[order])
    return graph, edges.weights[order][entries]


def _edges_of(tree: Tree) -> Edges:
    return Edges(tree.vertices[tree.parents[1:]], tree.vertices[1:], tree.weights[1:])


def _indices(count: int, wiener: float, harary: float) -> GraphReply:
    return {
        "vertices": count,
        "wiener_index": wiener,
        "normalized": normalised(wiener, count),
        # Infinite where two vertices are at distance zero.
        "harary_index": harary if isfinite(harary) else None,
    }


def _add_trees(
    result: GraphReply, names: Sequence[Vertex], greedy: Tree, best: Tree, spanning: Tree
) -> None:
    def describe(tree: Tree) -> SpanningTree:
        rows = zip(*(column.tolist() for column in _edges_of(tree)), strict=True)
        return {
            "edges": [(names[tail], names[head], weight) for tail, head, weight in rows],
            "wiener_index": tree_wiener_index(tree),
        }

    result["greedy_tree"] = describe(greedy)
    result["best_tree"] = describe(best)
    result["minimum_spanning_tree"] = describe(spanning)
