"""Lower a spanning tree's Wiener index by swapping one edge at a time."""

import numpy as np

from models.arrays import FloatArray, IntArray
from models.kernels import kernel
from models.wiener.adjacency import Edges
from models.wiener.slices import run_in_slices
from models.wiener.trees import Tree, root_tree, subtree_sizes, tree_wiener_index


def improve(tree: Tree, edges: Edges, steps: int) -> tuple[Tree, int]:
    """Swap until no edge helps or the steps run out. Gives the tree and the steps left."""
    places = np.argsort(tree.vertices)
    parents, weights = tree.vertices[tree.parents][places], tree.weights[places]
    # A gain below this is rounding, and could go round in circles.
    noise = 1e-12 * tree_wiener_index(tree)
    sizes, progress = subtree_sizes(tree)[places], np.zeros(3, np.int64)
    run_in_slices(_swap, 0, steps, *edges, parents, weights, sizes, noise, progress)
    children = tree.vertices[1:]
    return root_tree(children, parents[children], weights[children]), steps - int(progress[2])


@kernel
def _swap(
    spent: int,
    allowed: int,
    steps: int,
    tails: IntArray,
    heads: IntArray,
    lengths: FloatArray,
    parents: IntArray,
    weights: FloatArray,
    sizes: IntArray,
    noise: float,
    progress: IntArray,
) -> int:
    """Try each edge against every tree edge of the cycle that it closes, in O(cycle).

    With h a vertex's distance sum, h(child) - h(parent) = w·(N - 2·size), so a walk along the
    cycle gives every difference of h that a swap's gain depends on. `progress` holds the last edge
    tried, how many were tried since the last swap, and the steps spent.
    """
    count = len(parents)
    edge, fruitless = progress[0], progress[1]
    # A step here is a climb by one edge, which costs about as much as four elsewhere.
    pause = min(allowed, spent + 1 + steps // 4)
    while fruitless < len(tails) and spent < pause:
        edge = edge + 1 if edge + 1 < len(tails) else 0
        fruitless += 1
        spent += 1
        tail, head = tails[edge], heads[edge]
        if parents[tail] == head or parents[head] == tail:
            continue

        # An ancestor's subtree is larger, so climbing from the smaller finds the common one.
        top, other = tail, head
        around = tail_excess = 0.0
        while top != other:
            if sizes[top] < sizes[other]:
                around += weights[top]
                tail_excess += weights[top] * (count - 2 * sizes[top])
                top = parents[top]
            else:
                around += weights[other]
                tail_excess -= weights[other] * (count - 2 * sizes[other])
                other = parents[other]
            spent += 1

        least, cut, inner, outer = -noise, -1, tail, head
        for near, far, excess in ((tail, head, tail_excess), (head, tail, -tail_excess)):
            # `excess` is h(near) - h(far), `fall` is h(near) - h(child).
            child, climbed, fall = near, 0.0, 0.0
            while child != top:
                weight, inside = weights[child], sizes[child]
                outside = count - inside
                step = weight * (outside - inside)
                change = (
                    outside * (fall - outside * climbed)
                    + inside * (fall + step - excess - inside * (around - climbed - weight))
                    + inside * outside * (lengths[edge] - weight)
                )
                if change < least:
                    least, cut, inner, outer = change, child, near, far
                child, climbed, fall = parents[child], climbed + weight, fall + step
        if cut < 0:
            continue

        fruitless, moved = 0, sizes[cut]
        for vertex, gained in ((parents[cut], -moved), (outer, moved)):
            while vertex != top:
                sizes[vertex] += gained
                vertex = parents[vertex]
        # The subtree hangs from `inner` now, so the path from there to the cut turns round.
        weight, size = lengths[edge], moved
        while outer != cut:
            above = parents[inner]
            parents[inner] = outer
            weights[inner], weight = weight, weights[inner]
            sizes[inner], size = size, moved - sizes[inner]
            inner, outer = above, inner
    progress[0], progress[1], progress[2] = edge, fruitless, spent
    return spent if fruitless < len(tails) else allowed
