import tracemalloc

import pytest

from models.authorship import tokens
from models.authorship.clustering import cluster
from models.authorship.samples import FERRY_HOUSE, NIGHT_SHIFT, ORGANIST
from models.authorship.tokens import tokenise, tokenise_bounded
from models.authorship.verification import verify
from models.cancellation import CancellationToken, Cancelled
from models.collection.blocks import Blocks
from models.collection.candidates import of_candidates
from tests.authorship.writers import write


def test_marks_that_nfkc_makes_are_cut_like_any_other_pile():
    assert len(tokenise("a" + "\u0301\uff9e" * 40_000).letters) < 200


def test_a_run_of_ligatures_is_not_expanded_but_one_in_a_text_is():
    assert len(tokenise("\ufdfa" * 100_000).letters) == 100_001
    assert tokenise("the \ufdfa said").words == 6


@pytest.mark.parametrize("unit", [FERRY_HOUSE, "Он сказал, и я ушёл. ", "他说，我走了。"])
def test_prose_is_read_whole(unit):
    texts = [unit * (200_000 // len(unit)), unit]
    assert list(map(len, tokenise_bounded(texts))) == [len(tokenise(text)) for text in texts]


def test_a_flood_of_marks_is_read_in_part():
    [read] = tokenise_bounded([",;" * 150_000])
    assert len(read) == 110_000


def test_texts_past_the_limit_are_all_cut_short(monkeypatch):
    monkeypatch.setattr(tokens, "MAX_TOKENS", 3000)
    read = tokenise_bounded(["one " * 4000, "two " * 2000])
    assert list(map(len, read)) == [2000, 1000]


def test_clustering_holds_one_vector_a_text(starters):
    texts = [f"{FERRY_HOUSE} {number * 'a '}" for number in range(300)]
    cluster(starters, texts[:3])
    tracemalloc.start()
    cluster(starters, texts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * len(texts) * 4 * len(starters.starters["en"].model.features)


@pytest.mark.parametrize(
    "operation",
    [
        lambda choice: verify(choice, [FERRY_HOUSE], ORGANIST),
        lambda choice: of_candidates(choice, {"a": [FERRY_HOUSE], "b": [ORGANIST]}),
        lambda _: Blocks.of(FERRY_HOUSE),
        lambda choice: cluster(choice, [FERRY_HOUSE, NIGHT_SHIFT, ORGANIST]),
        lambda choice: choice.only.model.embed([write(0, 0)]),
    ],
)
def test_a_cancelled_request_stops(trained, operation):
    with pytest.raises(Cancelled):
        CancellationToken(cancelled=True).run(lambda: operation(trained))


def test_ligatures_lengthen_a_text_only_so_far(monkeypatch):
    monkeypatch.setattr(tokens, "_MAX_EXPANSION", 100)
    assert tokenise_bounded(["\ufb03" * 1000])[0].spell(0) == ("ffi" * 1000)[:1100]
