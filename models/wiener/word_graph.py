"""The graph of words that share a sentence.

A sentence is a clique, whose edges are never listed: it is one more vertex, after the words,
joined to each word in it. Words are numbered in order of appearance.
"""

from typing import NamedTuple

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.kernels import kernel
from models.wiener.adjacency import Adjacency, adjacency_lists, find_set, kruskal
from models.wiener.hops import count_hops
from models.wiener.slices import run_in_slices
from models.wiener.trees import Tree, empty_tree, root_tree, tree_distances


class WordGraph(NamedTuple):
    incidence: Adjacency
    # By word, in the connected graph.
    degrees: IntArray
    # Before they were chained.
    components: int


def word_graph(count: int, words: IntArray, lengths: IntArray) -> WordGraph:
    """Join sentences, each a run of `words`, and chain the components through their hubs."""
    tails, heads = _memberships(count, words, lengths)
    total = count + len(lengths)
    incidence, _ = adjacency_lists(total, tails, heads)
    degrees = count_hops(incidence, np.arange(count), 2, 1)[1][:count]
    hubs = _hubs(kruskal(total, tails, heads)[1], degrees)
    if len(hubs) > 1:
        degrees[hubs[:-1]] += 1
        degrees[hubs[1:]] += 1
        # An added edge is a sentence of two words.
        bridges = np.arange(total, total + len(hubs) - 1)
        tails = np.concatenate((tails, hubs[:-1], hubs[1:]))
        heads = np.concatenate((heads, bridges, bridges))
        incidence, _ = adjacency_lists(total + len(bridges), tails, heads)
    return WordGraph(incidence, degrees, len(hubs))


@kernel
def _memberships(count: int, words: IntArray, lengths: IntArray) -> tuple[IntArray, IntArray]:
    tails, heads = np.empty(len(words), np.int64), np.empty(len(words), np.int64)
    last_seen_in = np.full(count, -1)
    first = size = 0
    for sentence in range(len(lengths)):
        for word in words[first : first + lengths[sentence]]:
            if last_seen_in[word] != sentence:
                last_seen_in[word] = sentence
                tails[size], heads[size] = word, count + sentence
                size += 1
        first += lengths[sentence]
    return tails[:size], heads[:size]


@kernel
def _hubs(leaders: IntArray, degrees: IntArray) -> IntArray:
    hubs, numbers = np.empty(len(degrees), np.int64), np.empty(len(degrees), np.int64)
    size = 0
    for word in range(len(degrees)):
        if leaders[word] == word:
            hubs[size], numbers[word] = word, size
            size += 1
        elif degrees[word] > degrees[hubs[numbers[leaders[word]]]]:
            hubs[numbers[leaders[word]]] = word
    return hubs[:size]


@kernel
def _open_sentences(incidence: Adjacency, word: int, taken: Array, found: IntArray) -> int:
    """Mark a word's sentences as taken, and list the words of those that were not yet."""
    starts, neighbours = incidence
    size = 0
    for sentence in neighbours[starts[word] : starts[word + 1]]:
        if not taken[sentence]:
            taken[sentence] = True
            for other in neighbours[starts[sentence] : starts[sentence + 1]]:
                found[size] = other
                size += 1
    return size


def greedy_word_tree(incidence: Adjacency, count: int, root: int) -> Tree:
    """Grow the greedy tree.

    With equal weights a word that wins once wins until it has no neighbour left outside, so it
    takes them all in one step.
    """
    tree = empty_tree(count)
    taken = np.zeros(len(incidence.starts), np.bool_)
    tree.vertices[0], taken[root] = root, True
    # By sentence: how many of its words are not in the tree yet.
    outside = incidence.starts[1:] - incidence.starts[:-1]
    run_in_slices(_add_words, 1, count, incidence, tree, taken, outside, np.zeros(count))
    return tree


@kernel
def _add_words(
    size: int,
    count: int,
    steps: int,
    incidence: Adjacency,
    tree: Tree,
    taken: Array,
    outside: IntArray,
    sums: FloatArray,
) -> int:
    starts, neighbours = incidence
    found, distances = np.empty(len(neighbours), np.int64), np.empty(count)
    if size == 1:
        root = tree.vertices[0]
        for entry in range(starts[root], starts[root + 1]):
            outside[neighbours[entry]] -= 1
    while size < count and steps > 0:
        least, first, winner = np.inf, -1, tree.parents[0]
        for place in range(size):
            word = tree.vertices[place]
            if sums[place] > least or (sums[place] == least and word > first):
                continue
            for entry in range(starts[word], starts[word + 1]):
                steps -= 1
                if outside[neighbours[entry]]:
                    least, first, winner = sums[place], word, place
                    break
            else:
                sums[place] = np.inf

        before = size
        for word in found[: _open_sentences(incidence, tree.vertices[winner], taken, found)]:
            if not taken[word]:
                taken[word] = True
                tree.vertices[size], tree.parents[size], tree.weights[size] = word, winner, 1.0
                size += 1
                for entry in range(starts[word], starts[word + 1]):
                    outside[neighbours[entry]] -= 1
        added = size - before
        tree_distances(tree, before, winner, distances)
        for place in range(before, size):
            sums[place] = sums[winner] + before + 2 * (added - 1)
        for place in range(before):
            sums[place] += added * (distances[place] + 1)
        steps -= 2 * size
    return size


@kernel
def first_spanning_tree(incidence: Adjacency, count: int) -> Tree:
    """Run Kruskal's algorithm with the edges (u, v), all of one weight, in order of u, then v."""
    leaders = np.arange(count)
    taken = np.zeros(len(incidence.starts), np.bool_)
    found = np.empty(len(incidence.neighbours), np.int64)
    tails, heads = np.empty(count - 1, np.int64), np.empty(count - 1, np.int64)
    # By component: its first word among the current word's neighbours.
    firsts = np.full(count, count)
    size = 0
    for word in range(count):
        others = found[: _open_sentences(incidence, word, taken, found)]
        for other in others:
            component = find_set(leaders, other)
            firsts[component] = min(firsts[component], other)
        own = find_set(leaders, word)
        for other in others:
            component = find_set(leaders, other)
            if component != own:
                leaders[component] = own
                tails[size], heads[size] = word, firsts[component]
                size += 1
        firsts[own] = count
    return root_tree(tails, heads, np.full(count - 1, 1.0))
