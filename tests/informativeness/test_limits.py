import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.cancellation import CancellationToken, Cancelled
from models.informativeness.limits import as_read
from models.starters.catalogue import load_starter
from tests.informativeness.samples import BAIT, answers, topic_rows, train

ODD = [
    "e\u0301",
    "\u0316" * 40,
    "\u0f73",
    "\u1100\u1161\u11a8",
    "\U0001f1e6",
    "\u212b",
    "\r\n",
    " ",
]


def test_piled_marks_are_cut_before_they_are_sorted():
    assert as_read("x" + "\u0301" * 10_000 + "\u0316" * 10_000) == "x" + "\u0301" * 30


@given(st.lists(st.sampled_from(ODD), max_size=8).map("".join))
def test_evidence_points_into_the_text_as_sent(odd):
    model, text = load_starter("informativeness"), f"{odd} {BAIT}"
    sent, composed = answers(model, [text, as_read(text)], explain=True, language="en")
    spans = [
        (a, b) for a, b in zip(sent["evidence"], composed["evidence"], strict=True) if a["text"]
    ]
    assert spans
    for span, expected in spans:
        assert span["text"] == text[span["start"] : span["end"]]
        if expected["text"].isascii():
            assert span["text"] == expected["text"]


@pytest.mark.parametrize("method", ["fused", "wiener"])
def test_cancelled_scoring_stops(method):
    model, _ = train(topic_rows({"farm": 10, "sea": 10}), method)
    with pytest.raises(Cancelled):
        CancellationToken(cancelled=True).run(lambda: answers(model, ["wheat and barley"]))
