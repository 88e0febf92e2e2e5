import pytest

from models.cancellation import CancellationToken, Overrun
from models.starters.catalogue import load_starter
from models.vocabulary.correction import correct

LONG_WORDS = ["abcdefgh" * 32] * 20_000


@pytest.mark.parametrize(
    ("starter", "work"),
    [
        ("words", lambda model: model.encode(LONG_WORDS)),
        ("words", lambda model: model.embed(["a " * 2_000_000])),
        ("vocabulary-en", lambda model: model.similar(LONG_WORDS[:500], 100)),
        ("vocabulary-en", lambda model: correct(model, ["teh fery left " * 100_000])),
    ],
    ids=["encode", "embed", "similar", "correct"],
)
def test_one_long_call_can_be_stopped_midway(starter, work):
    model = load_starter(starter)
    with pytest.raises(Overrun):
        CancellationToken().run(lambda: work(model), seconds=0.005)


def test_blocks_give_what_single_words_do():
    model, words = load_starter("words"), [f"word{number}" for number in range(5000)]
    vectors = model.encode(words)
    assert (vectors[-1] == model.encode(words[-1:])[0]).all()
    assert model.decode(vectors)[0] == words and model.inexact(words, vectors) == []
