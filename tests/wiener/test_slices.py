"""Where long work is cut changes no answer, and each cut is a chance to cancel."""

import networkx as nx
import numpy as np
import pytest

from models.cancellation import CancellationToken, Cancelled
from models.errors import InputError
from models.wiener import edge_lists, features, passage, slices
from models.wiener.graphs import describe_edges, describe_points
from tests.wiener.test_features import measure, random_sentences, written

RANDOM = np.random.default_rng(0)
GRID = [list(edge) for edge in nx.convert_node_labels_to_integers(nx.grid_graph([15, 15])).edges]
JOBS = {
    "grid": (describe_edges, GRID, True),
    "weighted": (describe_edges, [[*edge, RANDOM.uniform(0.1, 5)] for edge in GRID], True),
    "ring": (describe_edges, [list(edge) for edge in nx.cycle_graph(150).edges], True),
    "points": (describe_points, RANDOM.integers(0, 12, (140, 2)).tolist(), True),
    "text": (measure, written(random_sentences(200, 900)), "xx"),
}


@pytest.mark.parametrize("name", JOBS)
def test_tiny_slices_give_the_same_answer(name, monkeypatch):
    function, *arguments = JOBS[name]
    whole = function(*arguments)
    monkeypatch.setattr(slices, "SLICE_STEPS", 200)
    for module in (edge_lists, passage):
        monkeypatch.setattr(module, "_CHUNK", 3)
    assert function(*arguments) == whole


def test_word_vectors_may_come_in_chunks(monkeypatch):
    function, *arguments = JOBS["text"]
    whole = function(*arguments)["sentence_wiener"]
    monkeypatch.setattr(features, "_CHUNK", 7)
    assert function(*arguments)["sentence_wiener"] == pytest.approx(whole, rel=1e-5)


def test_cancelled_work_stops_after_its_slice():
    token, positions = CancellationToken(), []

    def advance(position, stop, steps):
        positions.append(position)
        token.cancelled = position == 2
        return position + 1

    with pytest.raises(Cancelled):
        token.run(lambda: slices.run_in_slices(advance, 0, 10))
    assert positions == [0, 1, 2]


def test_a_bad_edge_in_a_later_chunk_is_named_by_its_place_in_the_request():
    with pytest.raises(InputError, match=r"edges\[60000\] has a negative weight"):
        describe_edges([[0, 1]] * 60_000 + [[1, 2, -1]], False)
