from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from models.errors import InputError, TooLargeError
from models.wiener import edge_lists
from models.wiener.graphs import describe_edges, describe_points
from tests.wiener import literal
from tests.wiener.literal import quick

TREES = ("greedy_tree", "best_tree", "minimum_spanning_tree")


@st.composite
def connected_edges(draw):
    """Weights are quarters, so that ties are common and sums exact. Loops and repeats occur."""
    count = draw(st.integers(2, 14))
    vertices = st.integers(0, count - 1)
    ends = [(draw(st.integers(0, vertex - 1)), vertex) for vertex in range(1, count)]
    ends = draw(st.permutations(ends + draw(st.lists(st.tuples(vertices, vertices), max_size=30))))
    weights = draw(
        st.sampled_from([st.just(1), st.just(2.5), st.integers(0, 9).map(lambda n: n / 4)])
    )
    return [[u, v, draw(weights)] for u, v in ends]


def graph_of(edges):
    graph = nx.Graph()
    graph.add_nodes_from(vertex for edge in edges for vertex in edge[:2])
    graph.add_weighted_edges_from(
        edge for edge in sorted(edges, key=lambda edge: -edge[2]) if edge[0] != edge[1]
    )
    return graph


def check_against(graph, result):
    assert result["vertices"] == len(graph)
    assert result["wiener_index"] == approx(literal.wiener_index(graph))
    assert result["normalized"] == approx(result["wiener_index"] / (len(graph) - 1) ** 2)
    if all(weight for *_, weight in graph.edges(data="weight")):
        assert result["harary_index"] == approx(literal.harary_index(graph))
    else:
        assert result["harary_index"] is None
    for name in TREES:
        tree = graph_of(result[name]["edges"])
        assert nx.is_tree(tree) and set(tree) == set(graph)
        assert all(w == approx(graph[u][v]["weight"]) for u, v, w in result[name]["edges"])
        assert result[name]["wiener_index"] == approx(literal.wiener_index(tree))
        assert result["best_tree"]["wiener_index"] <= result[name]["wiener_index"]
    lightest = nx.minimum_spanning_tree(graph).size("weight")
    assert sum(w for *_, w in result["minimum_spanning_tree"]["edges"]) == approx(lightest)


@quick
@given(connected_edges())
def test_indices_equal_networkx_and_the_greedy_tree_is_the_literal_one(edges):
    graph, result = graph_of(edges), describe_edges(edges, True)
    check_against(graph, result)
    expected = literal.greedy_tree(graph, max(graph, key=graph.degree))
    assert literal.pairs(result["greedy_tree"]["edges"]) == literal.pairs(expected.edges)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "graph",
    [
        nx.grid_2d_graph(11, 13),
        nx.barabasi_albert_graph(150, 2, 0),
        nx.wheel_graph(129),
        nx.cycle_graph(131),
        nx.lollipop_graph(12, 90),
        nx.random_labeled_tree(120, seed=0),
    ],
)
def test_graphs_of_several_batches_of_sources(graph, weighted):
    weights = np.random.default_rng(0).uniform(0.1, 5, len(graph.edges)) ** weighted
    edges = [[str(u), str(v), w] for (u, v), w in zip(graph.edges, weights.tolist(), strict=True)]
    check_against(graph_of(edges), describe_edges(edges, True))


@pytest.mark.parametrize("n", [2, 63, 64, 65, 300])
def test_closed_forms(n):
    for edges, expected in (
        (nx.path_graph(n).edges, n * (n * n - 1) // 6),
        (nx.star_graph(n - 1).edges, (n - 1) ** 2),
        (combinations(range(n), 2), n * (n - 1) // 2),
    ):
        assert describe_edges([list(edge) for edge in edges], False)["wiener_index"] == expected


@pytest.mark.parametrize(("count", "dimensions"), [(2, 1), (5, 2), (12, 2), (40, 2), (40, 9)])
def test_points_are_a_complete_graph(count, dimensions):
    points = np.random.default_rng(count).normal(size=(count, dimensions)).tolist()
    graph, result = literal.complete_graph(points), describe_points(points, True)
    check_against(graph, result)
    expected = literal.greedy_tree(graph, min(graph, key=lambda v: graph.degree(v, "weight")))
    assert literal.pairs(result["greedy_tree"]["edges"]) == literal.pairs(expected.edges)


def test_repeated_points_on_a_line_tie_to_the_first():
    points = np.random.default_rng(1).choice([0.0, 1, 1, 1, 1, 1, 4, 9], (50, 1)).tolist()
    graph, result = literal.complete_graph(points), describe_points(points, True)
    check_against(graph, result)
    expected = literal.greedy_tree(graph, points.index([1.0]))
    assert literal.pairs(result["greedy_tree"]["edges"]) == literal.pairs(expected.edges)


def test_the_best_tree_is_within_half_a_percent_of_the_optimum():
    random, excess = np.random.default_rng(0), []
    for seed in range(15):
        graph = nx.cycle_graph(7)
        graph.update(nx.gnm_random_graph(7, 5, seed))
        edges = [[u, v, float(random.uniform(0.1, 3))] for u, v in graph.edges]
        trees = filter(nx.is_tree, map(graph_of, combinations(edges, 6)))
        optimum = min(literal.wiener_index(tree) for tree in trees if len(tree) == 7)
        excess.append(describe_edges(edges, True)["best_tree"]["wiener_index"] / optimum - 1)
    assert -1e-9 < min(excess) <= np.mean(excess) < 0.005


def test_many_points_give_a_better_tree_than_the_greedy_one_and_the_same_each_time():
    points = np.random.default_rng(0).random((600, 2)).tolist()
    result = describe_points(points, True)
    assert nx.is_tree(graph_of(result["best_tree"]["edges"]))
    assert result["best_tree"]["wiener_index"] < result["greedy_tree"]["wiener_index"]
    assert describe_points(points, True) == result


def test_a_number_and_its_digits_are_different_vertices():
    assert describe_edges([[1, "1"], ["1", "b", 2]], False)["wiener_index"] == 6


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ([[0, 1], ["a", "b"]], "disconnected. It has 2 components, and no path joins 0 to 'a'"),
        ([[0, 1], [1, 2, -1]], r"edges\[1\] has a negative weight"),
        ([[0, 1, "2"]], "not a number"),
        ([[0, 1, True]], "not a number"),
        ([[0, 1, 1e308]], "over 1e"),
        ([[0, 1], [1]], r"edges\[1\] must be"),
        ([[0, 1], "ab"], r"edges\[1\] must be"),
        ([[0, 1], [1.0, 2]], "neither a string"),
        ([[0, [1]]], "neither a string"),
        ([[0, 0]], "one vertex"),
    ],
)
def test_bad_edges_are_named(edges, message):
    with pytest.raises(InputError, match=message):
        describe_edges(edges, True)


def test_bad_points_are_named():
    with pytest.raises(InputError, match=r"points\[1\] must have 2"):
        describe_points([[0.0, 0.0], [1.0]], True)
    with pytest.raises(InputError, match=r"points\[1\] has a coordinate beyond"):
        describe_points([[0.0], [1e200]], True)


def test_limits():
    with pytest.raises(TooLargeError, match="1,000,001 edges"):
        describe_edges([[0, 1]] * (edge_lists.MAX_EDGES + 1), False)
    with pytest.raises(TooLargeError, match="50,001 vertices"):
        describe_edges([[0, n + 1] for n in range(edge_lists.MAX_VERTICES)], False)
    with pytest.raises(TooLargeError, match="limit with weights is 10,000"):
        describe_edges([[0, n + 1, n] for n in range(edge_lists.MAX_WEIGHTED_VERTICES)], False)
    with pytest.raises(TooLargeError, match="10,001 points"):
        describe_points([[0.0]] * (edge_lists.MAX_POINTS + 1), False)
