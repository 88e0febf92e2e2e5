from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from models.authorship.clustering import cluster
from models.authorship.dendrogram import draw_dendrogram
from models.authorship.figures import without_paths
from models.authorship.text_map import draw_map, map_points
from models.collection.blocks import Blocks
from models.collection.changes import changes
from models.collection.strip import draw_strips
from tests.authorship.writers import write


def texts_of(picture):
    return {text.text: text for text in ElementTree.fromstring(picture).findall("{*}text")}


@pytest.mark.parametrize("count", [0, 1, 2, 3])
def test_every_figure_shows_each_label_as_text(trained, count):
    labels = ["<script>", "]]>", "a & b"][:count]
    texts = [write(100, 0), write(100, 1), ""][:count]
    found = cluster(trained, texts)
    tree = draw_dendrogram(found["linkage"], found["groups"], labels)
    assert len(ElementTree.fromstring(tree).findall("{*}path")) == max(count - 1, 0)
    plan = draw_map(map_points(found["log_odds"]), found["groups"], labels)
    strips = draw_strips([changes(Blocks.of(text), trained.only.model) for text in texts], labels)
    for picture in tree, plan, strips:
        assert set(labels) <= texts_of(picture).keys()
        assert "nan" not in picture


def test_sure_branches_stand_apart_with_their_support():
    drawn = texts_of(draw_dendrogram([[0, 1, 0.002, 2], [2, 3, 0.008, 3]], [0] * 3, [*"abc"]))
    assert float(drawn["0.998"].get("x")) - float(drawn["0.992"].get("x")) > 40


def test_the_map_keeps_distances_that_a_plane_can_hold():
    distances = squareform(pdist(np.random.default_rng(0).uniform(0, 1, (12, 2))))
    # Near even odds, where a probability's bound hardly bends them.
    found = pdist(map_points(np.log(10) * (0.5 - distances)))
    assert np.corrcoef(found, squareform(distances))[0, 1] > 0.8


def test_labels_lose_their_paths_but_stay_apart():
    labels = ["/home/me/ann/a.txt", "bob\\a.txt", "books/b.docx", "Either/Or"]
    assert without_paths(labels) == ["ann/a.txt", "bob/a.txt", "b.docx", "Either/Or"]
