"""Distances in unweighted graphs, by breadth-first search, mostly from 64 sources at a time."""

import numpy as np

from models.arrays import Array, IntArray
from models.kernels import kernel
from models.kernels.bits import popcount
from models.wiener.adjacency import Adjacency
from models.wiener.slices import run_in_slices

# A graph with at most this many edge ends at each distance, such as a ring, is searched from one
# vertex at a time: 64 searches would share too few steps.
_THIN = 12


def count_hops(
    graph: Adjacency, sources: IntArray, stride: int, deepest: int
) -> tuple[IntArray, IntArray]:
    """Count the ordered pairs at each distance, and each vertex's sources at distance one.

    `stride` edges make one unit of distance: two where sentences stand between their words.
    The sources are all the other vertices, which are numbered first, in any order.
    """
    pairs, degrees = np.zeros(len(graph.starts), np.int64), np.zeros(len(graph.starts), np.int64)
    run_in_slices(_search_batches, 0, len(sources), graph, sources, stride, deepest, pairs, degrees)
    return pairs, degrees


@kernel
def _search_batches(
    start: int,
    stop: int,
    steps: int,
    graph: Adjacency,
    sources: IntArray,
    stride: int,
    deepest: int,
    pairs: IntArray,
    degrees: IntArray,
) -> int:
    starts, neighbours = graph
    count = len(starts) - 1
    # At worst a batch's searches share no step, and each reads every edge.
    stop = min(stop, start + 64 * (1 + steps // (64 * len(neighbours))))
    # Bit i stands for the batch's source i. `fresh` is by place in the frontier.
    seen, fresh = np.zeros(count, np.int64), np.zeros(count, np.int64)
    arriving = np.zeros(count, np.int64)
    frontier, touched = np.empty(count + 1, np.uint32), np.empty(count + 1, np.uint32)
    for first in range(start, stop, 64):
        seen[:] = 0
        size = min(64, len(sources) - first)
        everyone = ~(-2 << (size - 1))
        for bit in range(size):
            source = frontier[bit] = sources[first + bit]
            seen[source] = fresh[bit] = 1 << bit
        for depth in range(1, deepest * stride + 1):
            reached = 0
            low, high = (len(sources), count) if depth % stride else (0, len(sources))
            if 3 * size * stride > count:
                # With so wide a frontier it is quicker to ask those that still lack a source.
                for asking in range(np.uint64(low), np.uint64(high)):
                    if seen[asking] != everyone:
                        bits = 0
                        for entry in range(starts[asking], starts[asking + np.uint64(1)]):
                            bits |= seen[neighbours[entry]]
                        arriving[asking] = new = bits & ~seen[asking]
                        touched[np.uint64(reached)] = asking
                        reached += new != 0
            else:
                for place in range(size):
                    vertex, bits = frontier[place], fresh[place]
                    for entry in range(starts[vertex], starts[vertex + np.uint32(1)]):
                        other = neighbours[entry]
                        waiting, new = arriving[other], bits & ~seen[other]
                        # Always written and only sometimes kept: a branch here is unpredictable.
                        touched[np.uint64(reached)] = other
                        reached += (waiting == 0) & (new != 0)
                        arriving[other] = waiting | new
            size, found = reached, 0
            for place in range(size):
                vertex = frontier[place] = touched[place]
                bits = fresh[place] = arriving[vertex]
                arriving[vertex] = 0
                seen[vertex] |= bits
                found += popcount(bits)
                if depth == stride:
                    degrees[vertex] += popcount(bits)
            if size == 0:
                break
            if depth % stride == 0:
                pairs[depth // stride] += found
    return stop


def count_graph_hops(graph: Adjacency) -> IntArray:
    """Count a connected graph's ordered pairs at each distance."""
    count = len(graph.starts) - 1
    if len(graph.neighbours) <= _THIN * eccentricity(graph):
        return _count_hops_singly(graph, count)
    order, taken = np.empty(count, np.int64), np.zeros(count, np.bool_)
    run_in_slices(_cluster, 0, count, graph, order, taken)
    return count_hops(graph, order, 1, count)[0]


def eccentricity(graph: Adjacency) -> int:
    """Give the distance from vertex 0 to the vertex farthest from it."""
    return int(np.count_nonzero(_count_hops_singly(graph, 1)))


def _count_hops_singly(graph: Adjacency, sources: int) -> IntArray:
    """Search from each of the first vertices in turn."""
    pairs = np.zeros(len(graph.starts), np.int64)
    run_in_slices(_search_singly, 0, sources, graph, pairs)
    return pairs


@kernel
def _search_singly(first: int, stop: int, steps: int, graph: Adjacency, pairs: IntArray) -> int:
    starts, neighbours = graph
    count, one = len(starts) - 1, np.uint64(1)
    stop = min(stop, first + 1 + steps // len(neighbours))
    queue, seen_by = np.empty(count, np.uint32), np.full(count, -1, np.int32)
    for source in range(first, stop):
        queue[0] = seen_by[source] = source
        head, tail, depth = np.uint64(0), one, one
        while head < tail:
            end = tail
            while head < end:
                vertex = queue[head]
                entry, last = np.uint64(starts[vertex]), np.uint64(starts[vertex + one])
                while entry < last:
                    other = neighbours[entry]
                    if seen_by[other] != source:
                        seen_by[other], queue[tail] = source, other
                        tail += one
                    entry += one
                head += one
            pairs[depth] += np.int64(tail - end)
            depth += one
    return stop


@kernel
def count_tree_hops(parents: IntArray) -> IntArray:
    """Count a tree's ordered pairs at each distance, with parents listed level by level.

    Searches along a thin tree never move in step, so branches' counts by depth are merged instead.
    """
    count = len(parents)
    heights, tallest = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for place in range(count - 1, 0, -1):
        if heights[place] >= heights[parents[place]]:
            heights[parents[place]], tallest[parents[place]] = heights[place] + 1, place
    # A vertex's counts start one slot before those of its tallest child, and so include them.
    slots, depths = np.zeros(count, np.int64), np.zeros(count, np.int64)
    pairs, free = np.zeros(count + 1, np.int64), heights[0] + 1
    for place in range(1, count):
        parent = parents[place]
        depths[place] = depths[parent] + 1
        pairs[depths[place]] += 2
        if tallest[parent] == place:
            slots[place] = slots[parent] + 1
        else:
            slots[place], free = free, free + heights[place] + 1
    # A vertex has one ancestor at each distance up to its depth.
    for distance in range(count - 1, 0, -1):
        pairs[distance] += pairs[distance + 1]
    counts = np.ones(count, np.uint32)
    for place in range(count - 1, 0, -1):
        parent = parents[place]
        if tallest[parent] != place:
            own, merged = slots[place], slots[parent] + 1
            for down in range(heights[place] + 1):
                # Views of 32-bit counts let this loop use SIMD. It runs at most (count / 2)² times,
                # which is too short to need slices.
                sums, others, twice = pairs[down + 2 :], counts[merged:], 2 * counts[own + down]
                for across in range(heights[parent]):
                    sums[across] += np.int64(np.uint32(twice)) * others[across]
            for down in range(heights[place] + 1):
                counts[merged + down] += counts[own + down]
    return pairs


@kernel
def hop_indices(pairs: IntArray) -> tuple[int, float]:
    """Give the Wiener and Harary indices from the ordered pairs at each distance."""
    wiener, harary = 0, 0.0
    for distance in range(1, len(pairs)):
        wiener += pairs[distance] * distance
        harary += pairs[distance] / distance
    return wiener // 2, harary / 2


@kernel
def _cluster(
    size: int, count: int, steps: int, graph: Adjacency, order: IntArray, taken: Array
) -> int:
    """Order the vertices so that each 64 lie close together, and their searches move in step."""
    starts, neighbours = graph
    queue, queued_by = np.empty(count, np.int64), np.full(count, -1)
    for seed in range(count):
        if taken[seed]:
            continue
        queue[0], queued_by[seed] = seed, seed
        head, tail = 0, 1
        while head < tail:
            vertex = queue[head]
            head += 1
            if not taken[vertex]:
                order[size], taken[vertex] = vertex, True
                size += 1
                if size % 64 == 0:
                    break
            steps -= starts[vertex + 1] - starts[vertex]
            for entry in range(starts[vertex], starts[vertex + 1]):
                other = neighbours[entry]
                if queued_by[other] != seed:
                    queue[tail], queued_by[other] = other, seed
                    tail += 1
        if steps <= 0:
            break
    return size
