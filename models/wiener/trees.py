"""Rooted trees that grow one vertex at a time, and their Wiener index."""

from typing import NamedTuple

import numpy as np

from models.arrays import FloatArray, IntArray
from models.kernels import kernel
from models.wiener.adjacency import adjacency_lists


class Tree(NamedTuple):
    """Arrays by place: the root is at place 0, and a parent's place is before its children's."""

    vertices: IntArray
    parents: IntArray
    # Of the edge to the parent.
    weights: FloatArray


def empty_tree(count: int) -> Tree:
    return Tree(np.zeros(count, np.int64), np.zeros(count, np.int64), np.zeros(count))


@kernel
def subtree_sizes(tree: Tree) -> IntArray:
    sizes = np.ones(len(tree.parents), np.int64)
    for place in range(len(sizes) - 1, 0, -1):
        sizes[tree.parents[place]] += sizes[place]
    return sizes


@kernel
def tree_wiener_index(tree: Tree) -> float:
    sizes = subtree_sizes(tree)
    total = 0.0
    for place in range(1, len(sizes)):
        # An edge lies on every path between its two sides.
        total += tree.weights[place] * (sizes[place] * (len(sizes) - sizes[place]))
    return total


@kernel
def tree_distances(tree: Tree, size: int, start: int, distances: FloatArray) -> None:
    """Fill in the distances from the place `start` to the first `size` places."""
    distances[:size] = -1.0
    distances[start] = 0.0
    while start:
        distances[tree.parents[start]] = distances[start] + tree.weights[start]
        start = tree.parents[start]
    for place in range(1, size):
        if distances[place] < 0:
            distances[place] = distances[tree.parents[place]] + tree.weights[place]


@kernel
def root_tree(tails: IntArray, heads: IntArray, weights: FloatArray) -> Tree:
    """Root a tree, given as edges, at vertex 0."""
    count = len(tails) + 1
    (starts, neighbours), edges = adjacency_lists(count, tails, heads)
    tree = Tree(np.zeros(count, np.int64), np.zeros(count, np.int64), np.zeros(count))
    size = 1
    for place in range(count):
        vertex, above = tree.vertices[place], tree.vertices[tree.parents[place]]
        for entry in range(starts[vertex], starts[vertex + 1]):
            if neighbours[entry] != above:
                tree.vertices[size], tree.parents[size] = neighbours[entry], place
                tree.weights[size] = weights[edges[entry]]
                size += 1
    return tree
