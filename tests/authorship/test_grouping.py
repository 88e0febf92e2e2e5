import pytest
from scipy.cluster.hierarchy import is_monotonic, is_valid_linkage

from models.authorship import clustering
from models.authorship.clustering import cluster
from models.authorship.odds import probability
from models.authorship.samples import FERRY_HOUSE, NIGHT_SHIFT, ORGANIST
from models.authorship.stylometric import all_pairs
from models.authorship.tokens import tokenise
from models.authorship.verification import verify
from tests.authorship.writers import write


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


@pytest.mark.parametrize("genres", [(0, 0), (0, 1), (1, 1)], ids=["known", "mixed", "unknown"])
def test_texts_that_are_scored_a_few_at_a_time_get_the_same_odds(trained, monkeypatch, genres):
    texts = [tokenise(write(100 + at // 2, at, 300, genres[at % 2])) for at in range(9)]
    together = all_pairs.all_log_odds(trained.only.model, texts, None)
    monkeypatch.setattr(all_pairs, "_HELD_TEXTS", 4)
    monkeypatch.setattr(all_pairs, "_PASSING_TEXTS", 3)
    apart = all_pairs.all_log_odds(trained.only.model, texts, None)
    assert apart == pytest.approx(together, rel=1e-4, abs=1e-3)


@pytest.mark.parametrize("budget", [10**6, 0], ids=["pair by pair", "all at once"])
def test_a_shared_passage_joins_no_authors(trained, monkeypatch, budget):
    monkeypatch.setattr(clustering, "_MAX_RECOMPARED_WORDS", budget)
    texts = [f"{write(author, 0, 500)} {write(300, 0, 1500)}" for author in (100, 101)]
    found = cluster(trained, [*texts, write(102, 0)])
    assert found["groups"] == [0, 1, 2]
    log_odds = clustering.pairwise_log_odds(trained.only.model, list(map(tokenise, texts)), None)
    verified = verify(trained, texts[:1], texts[1])["probability"]
    assert probability(log_odds[0, 1]) == pytest.approx(verified, abs=1e-5)
