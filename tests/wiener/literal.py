"""The definitions, written as slowly and plainly as they read, and stand-ins for models."""

import zlib
from itertools import combinations, pairwise

import networkx as nx
import numpy as np
from hypothesis import settings

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


class SeededVectors:
    """Gives each word a random vector of its own."""

    def word_vectors(self, words):
        rows = [np.random.default_rng(zlib.crc32(word.encode())).normal(size=12) for word in words]
        return np.array(rows, np.float32)


def wiener_index(graph):
    return nx.wiener_index(graph, weight="weight")


def harary_index(graph):
    lengths = dict(nx.all_pairs_dijkstra_path_length(graph))
    return sum(1 / lengths[u][v] for u, v in combinations(graph, 2))


def greedy_tree(graph, root):
    """Ties go to the root, then to the vertices that the graph lists first."""
    rank = {vertex: position for position, vertex in enumerate(graph)} | {root: -1}
    tree = nx.Graph()
    tree.add_node(root)
    while len(tree) < len(graph):
        sums = {v: sum(row.values()) for v, row in nx.all_pairs_dijkstra_path_length(tree)}
        *_, v, u, weight = min(
            (sums[v] + weight * len(tree), rank[v], rank[u], v, u, weight)
            for v, u, weight in graph.edges(tree, data="weight", default=1)
            if u not in tree
        )
        tree.add_edge(v, u, weight=weight)
    return tree


def complete_graph(points):
    points = np.asarray(points, float)
    graph = nx.empty_graph(len(points))
    for u, v in combinations(graph, 2):
        graph.add_edge(u, v, weight=float(np.linalg.norm(points[u] - points[v])))
    return graph


def word_graph(sentences):
    """Give the connected graph, and how many components were chained to make it."""
    graph = nx.Graph()
    for sentence in sentences:
        graph.add_nodes_from(sentence)
        graph.add_edges_from(combinations(set(sentence), 2))
    components = [
        [word for word in graph if word in part] for part in nx.connected_components(graph)
    ]
    graph.add_edges_from(pairwise([max(part, key=graph.degree) for part in components]))
    return graph, len(components)


def first_spanning_tree(graph):
    tree, joined = nx.Graph(), nx.utils.UnionFind()
    for u, v in combinations(graph, 2):
        if graph.has_edge(u, v) and joined[u] != joined[v]:
            joined.union(u, v)
            tree.add_edge(u, v)
    return tree


def pairs(edges):
    return {frozenset(edge[:2]) for edge in edges}
