from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.cluster.hierarchy import is_monotonic, is_valid_linkage

from models.authorship import clustering
from models.authorship.attribution import attribute
from models.authorship.clustering import cluster
from models.authorship.dendrogram import draw_dendrogram
from models.authorship.ngrams import grams
from models.authorship.odds import probability
from models.authorship.overlaps import Overlaps, to_set
from models.authorship.samples import FERRY_HOUSE, NIGHT_SHIFT, ORGANIST
from models.authorship.tokens import tokenise
from models.authorship.verification import verify
from models.choice import Choice
from tests.authorship.writers import write

NO_MODEL = Choice(None)


def candidates(works, words=1000):
    return {
        str(author): [write(author, work, words) for work in range(works)]
        for author in (100, 101, 102)
    }


@pytest.mark.parametrize(("works", "with_model"), [(1, True), (8, True), (8, False)])
def test_texts_go_to_their_authors_and_a_strangers_to_none(trained, works, with_model):
    texts = [write(author, 50) for author in (102, 100, 101, 200)]
    known = candidates(works, 8000 // works)
    _, results = attribute(trained if with_model else NO_MODEL, known, texts)
    assert [result["author"] for result in results] == ["102", "100", "101", None]
    for result in results:
        chances = [entry["probability"] for entry in result["ranking"]]
        assert chances == sorted(chances, reverse=True)
        assert sum(chances) == pytest.approx(1)


def test_a_candidate_with_more_texts_is_not_favoured():
    known = {"many": [write(100, work, 300) for work in range(60)]}
    known["few"] = [write(101, work, 300) for work in range(3)]
    _, results = attribute(NO_MODEL, known, [write(101, work, 300) for work in range(70, 80)])
    assert [result["ranking"][0]["author"] for result in results] == ["few"] * 10


def test_overlaps_are_the_cosines_of_sets():
    random = np.random.default_rng(0)
    sets = [to_set(grams(random.zipf(1.3, size), 1)) for size in range(0, 3000, 20)]
    whole, triangle = np.zeros((2, len(sets), len(sets)), np.float32)
    Overlaps(sets).add_cosines(sets, whole)
    Overlaps(sets).add_cosines(sets, triangle, own=True)
    plain = [set(members.tolist()) for members in sets]
    cosines = np.array(
        [[len(a & b) / max(len(a) * len(b), 1) ** 0.5 for b in plain] for a in plain]
    )
    assert whole == pytest.approx(cosines, rel=1e-5)
    assert triangle == pytest.approx(np.tril(cosines), rel=1e-5)


def test_an_attribution_is_the_same_alone_and_in_a_batch(trained):
    texts = ["", write(100, 50, 300), "too short", write(101, 50, 5000)]
    batch = attribute(trained, candidates(3), texts)[1]
    assert batch[1] == attribute(trained, candidates(3), texts[1:2])[1][0]
    assert (batch[0]["author"], batch[0]["ranking"]) == (None, [])
    assert "too short" in batch[2]["reason"]


def test_a_candidate_with_too_little_text_is_named(trained):
    _, (result,) = attribute(trained, candidates(2) | {"Ann": ["Hello."]}, [write(100, 50)])
    assert result["author"] is None
    assert '"Ann"' in result["reason"]


def test_clustering_finds_the_authors_and_leaves_a_short_text_alone(trained):
    authors = [100, 101, 100, 102, 101, 100]
    found = cluster(trained, [write(author, work) for work, author in enumerate(authors)] + ["Hi"])
    assert found["groups"] == [0, 1, 0, 2, 1, 0, 3]
    assert is_valid_linkage(found["linkage"])
    assert is_monotonic(found["linkage"])
    assert "too short" in found["reasons"][-1]


@pytest.mark.parametrize("other", [ORGANIST, NIGHT_SHIFT], ids=["one voice", "two"])
def test_two_texts_cluster_as_they_verify(starters, other):
    found, verified = (
        cluster(starters, [FERRY_HOUSE, other]),
        verify(starters, [FERRY_HOUSE], other),
    )
    assert 1 - found["linkage"][0][2] == pytest.approx(verified["probability"], abs=1e-5)
    assert (found["groups"] == [0, 0]) == (verified["verdict"] == "same")


def test_an_unfamiliar_pair_among_other_texts_joins_but_not_with_certainty(trained):
    texts = [write(100, 0, genre=1), write(101, 0, genre=1), write(102, 0), write(103, 0)]
    found = cluster(trained, texts)
    assert found["groups"] == [0, 0, 1, 2]
    assert 0.77 < 1 - found["linkage"][0][2] < 0.8


@pytest.mark.parametrize("budget", [10**6, 0], ids=["pair by pair", "all at once"])
def test_a_shared_passage_joins_no_authors(trained, monkeypatch, budget):
    monkeypatch.setattr(clustering, "_MAX_RECOMPARED_WORDS", budget)
    texts = [f"{write(author, 0, 500)} {write(300, 0, 1500)}" for author in (100, 101)]
    found = cluster(trained, [*texts, write(102, 0)])
    assert found["groups"] == [0, 1, 2]
    log_odds = clustering.pairwise_log_odds(trained.only.model, list(map(tokenise, texts)), None)
    verified = verify(trained, texts[:1], texts[1])["probability"]
    assert probability(log_odds[0, 1]) == pytest.approx(verified, abs=1e-5)


@pytest.mark.parametrize("count", [0, 1, 3])
def test_a_dendrogram_shows_each_label_as_text(trained, count):
    labels = ["<script>", "]]>", "a & b"][:count]
    found = cluster(trained, [write(100 + work // 2, work) for work in range(count)])
    root = ElementTree.fromstring(draw_dendrogram(found["linkage"], found["groups"], labels))
    assert set(labels) <= {text.text for text in root.findall("{*}text")}
    assert len(root.findall("{*}path")) == max(count - 1, 0)
