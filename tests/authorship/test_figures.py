from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform

from models.authorship.clustering import cluster
from models.authorship.dendrogram import draw_dendrogram
from models.authorship.figures import overlaps, without_paths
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
    assert np.corrcoef(found, squareform(distances))[0, 1] > 0.97


def test_supports_do_not_cover_one_another():
    tree = linkage(np.random.default_rng(0).uniform(0.3, 0.5, 40 * 39 // 2), "average")
    picture = ElementTree.fromstring(draw_dendrogram(tree.tolist(), range(40), ["a"] * 40))
    sides = "x", "y", "width", "height"
    boxes = np.array([[float(r.get(s)) for s in sides] for r in picture.findall("{*}rect")[1:]])
    boxes[:, 2:] += boxes[:, :2]
    assert overlaps(boxes, boxes).tolist() == [1] * 39


def test_texts_that_were_not_compared_get_no_branch_and_are_not_drawn_together(trained):
    found = cluster(trained, ["Hi", write(100, 0), "Yes", write(100, 1), write(101, 0)])
    labels, reasons = [*"abcde"], found["reasons"]
    tree = draw_dendrogram(found["linkage"], found["groups"], labels, reasons=reasons)
    assert len(ElementTree.fromstring(tree).findall("{*}path")) == tree.count("not compared") == 2
    points = map_points(found["log_odds"])
    assert squareform(pdist(points))[0, 2] > squareform(pdist(points))[1, 3]
    assert "c (not compared)" in texts_of(draw_map(points, found["groups"], labels, reasons))


def test_a_nameless_hand_has_no_authors_colour():
    part = {"words": 300, "group": 0, "change": None, "probability": 0.9, "stranger": 0.1}
    results = [{"segments": [part | {"author": name}], "reason": None} for name in (None, "Ann")]
    bars = ElementTree.fromstring(draw_strips(results, ["a", "b"])).findall("{*}rect[@width='720']")
    assert bars[0].get("fill") != bars[1].get("fill")


def test_labels_lose_their_paths_but_stay_apart():
    labels = ["/home/me/ann/a.txt", "bob\\a.txt", "books/b.docx", "Either/Or"]
    assert without_paths(labels) == ["ann/a.txt", "bob/a.txt", "books/b.docx", "Either/Or"]
    assert without_paths(labels[1:]) == ["a.txt", "b.docx", "Either/Or"]


@pytest.mark.parametrize("count", [2, 3, 1000])
def test_texts_that_are_all_equally_alike_have_a_map(count):
    points = map_points(np.zeros((count, count)))
    assert points.shape == (count, 2)
    assert np.isfinite(points).all()
    assert np.ptp(points) > 0


def test_labels_keep_what_tells_them_apart():
    labels = ["x/2023/a/post.txt", "x/2024/a/post.txt", "AC/DC vol.2"]
    assert without_paths(labels) == ["2023/a/post.txt", "2024/a/post.txt", "AC/DC vol.2"]
