"""Distances in weighted graphs."""

import numpy as np

from models.arrays import FloatArray, IntArray
from models.kernels import kernel
from models.wiener.adjacency import Adjacency
from models.wiener.slices import run_in_slices
from models.wiener.trees import Tree, empty_tree

# What one vertex's way through the heap costs.
_HEAP_STEPS = 30


def search_from(
    graph: Adjacency, weights: FloatArray, sources: IntArray
) -> tuple[FloatArray, float, Tree]:
    """Run Dijkstra's algorithm from each source of a connected graph.

    Gives each source's distance sum, the sum of all inverse distances, and the last source's
    tree of shortest paths.
    """
    sums, inverses = np.zeros(len(sources)), np.zeros(1)
    tree = empty_tree(len(graph.starts) - 1)
    run_in_slices(_search, 0, len(sources), graph, weights, sources, sums, inverses, tree)
    return sums, float(inverses[0]), tree


@kernel
def _search(
    first: int,
    stop: int,
    steps: int,
    graph: Adjacency,
    weights: FloatArray,
    sources: IntArray,
    sums: FloatArray,
    inverse_sum: FloatArray,
    tree: Tree,
) -> int:
    starts, neighbours = graph
    count = len(starts) - 1
    stop = min(stop, first + 1 + steps // (len(neighbours) + _HEAP_STEPS * count))
    inverses = inverse_sum[0]
    distances, last_weights = np.zeros(count), np.zeros(count)
    last_places = np.zeros(count, np.int64)
    # A binary heap from slot 1, in which a vertex moves up when its distance falls.
    keys, heap = np.zeros(count + 2), np.zeros(count + 2, np.uint32)
    slots = np.zeros(count, np.int64)
    for number in range(first, stop):
        for vertex in range(count):
            distances[vertex], slots[vertex] = np.inf, 0
        source = sources[number]
        distances[source] = keys[1] = last_weights[source] = 0.0
        heap[1], last_places[source], size = source, 0, 1
        for place in range(count):
            nearest, reached = heap[1], keys[1]
            tree.vertices[place], tree.parents[place] = nearest, last_places[nearest]
            tree.weights[place] = last_weights[nearest]
            sums[number] += reached
            if place:
                inverses += 1 / reached if reached else np.inf

            moved, key = heap[size], keys[size]
            keys[size] = np.inf
            size -= 1
            slot = 1
            while 2 * slot <= size:
                child = 2 * slot + (keys[np.uint64(2 * slot + 1)] < keys[np.uint64(2 * slot)])
                if key <= keys[child]:
                    break
                keys[slot], heap[slot], slots[heap[child]] = keys[child], heap[child], slot
                slot = child
            keys[slot], heap[slot], slots[moved] = key, moved, slot

            for entry in range(starts[nearest], starts[nearest + 1]):
                other, key = neighbours[entry], reached + weights[entry]
                if key < distances[other]:
                    distances[other] = key
                    last_places[other], last_weights[other] = place, weights[entry]
                    size += slots[other] == 0
                    slot = slots[other] or size
                    while key < keys[slot >> 1]:
                        above = slot >> 1
                        keys[slot], heap[slot], slots[heap[above]] = keys[above], heap[above], slot
                        slot = above
                    keys[slot], heap[slot], slots[other] = key, other, slot
    inverse_sum[0] = inverses
    return stop
