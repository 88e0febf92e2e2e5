from itertools import accumulate, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.authorship.samples import FERRY_HOUSE
from models.collection.blocks import Blocks
from models.collection.candidates import of_candidates
from models.collection.changes import changes
from tests.authorship.writers import FRENCH, write


def splice(*authors, words=1200):
    parts = [write(author, work, words) + " " for work, author in enumerate(authors)]
    return "".join(parts), list(accumulate(map(len, parts)))


def test_hands_are_found_and_one_that_returns_is_known(trained):
    text, ends = splice(100, 101, 100, 102)
    segments = changes(Blocks.of(text), trained.only.model)["segments"]
    assert [part["group"] for part in segments] == [0, 1, 0, 2]
    # Two blocks.
    assert [part["end"] for part in segments] == pytest.approx(ends, abs=600)
    assert all(part["probability"] > 0.5 and part["author"] is None for part in segments)


def test_a_long_text_of_many_short_hands_keeps_most_of_its_changes(trained):
    text, ends = splice(*range(100, 116), words=1000)
    found = [part["end"] for part in changes(Blocks.of(text), trained.only.model)["segments"]]
    assert len(found) >= 13
    assert all(min(abs(at - end) for end in ends) < 800 for at in found)


def test_the_length_of_two_hands_does_not_hide_their_change(starters):
    model = starters.starters["en"].model
    for words in 2000, 40_000:
        first, second = write(100, 0, words), write(101, 0, words, genre=1)
        segments = changes(Blocks.of(f"{first} {second}"), model)["segments"]
        assert [part["start"] for part in segments] == pytest.approx([0, len(first)], abs=1000)


def test_one_authors_works_are_one_segment(trained):
    text, _ = splice(*[100] * 12)
    (whole,) = changes(Blocks.of(text), trained.only.model)["segments"]
    assert (whole["start"], whole["end"], whole["change"]) == (0, len(text), None)
    assert whole["probability"] > 0.5


def test_the_starter_of_no_language_divides_without_a_background(starters):
    # With nothing known of the language, rates of words alone might be one author's two works.
    second = write(101, 0, genre=1, source=FRENCH).replace(",", "...").replace(" et ", " & ")
    parts = [write(100, 0, source=FRENCH) + " ", second]
    text, ends = "".join(parts), list(accumulate(map(len, parts)))
    segments = changes(Blocks.of(text), starters.starters["any"].model)["segments"]
    assert [part["end"] for part in segments] == pytest.approx(ends, abs=400)


def test_candidates_name_their_parts_and_not_a_strangers(trained):
    known = {str(n): [write(n, work) for work in (50, 51, 52)] for n in range(100, 106)}
    candidates = of_candidates(trained, known)[1]
    text, _ = splice(101, 200, 103, 101)
    segments = changes(Blocks.of(text), candidates.model, None, candidates)["segments"]
    assert [part["author"] for part in segments] == ["101", None, "103", "101"]
    assert [part["group"] for part in segments] == [0, 1, 2, 0]
    (short,) = changes(Blocks.of(write(103, 0, 300)), candidates.model, None, candidates)[
        "segments"
    ]
    assert short["author"] == "103"


def test_a_change_falls_on_the_paragraph_break_of_the_text_as_sent(trained):
    # Each of these is longer, or shorter, once it is normalised or encoded.
    first = f"ﬃ😀e\u0301ß {write(100, 0, 1200)} the end of the first paragraph.\r\n\r\n"
    # In another genre, so that no block's side is in doubt.
    segments = changes(Blocks.of(first + write(101, 0, 1200, genre=1)), trained.only.model)[
        "segments"
    ]
    assert [part["start"] for part in segments] == [0, len(first)]


PIECES = [
    FERRY_HOUSE,
    write(100, 0, 400),
    " " * 900,
    "\n\n",
    "?!" * 3000,
    "他说，我走了。" * 90,
    "a" * 999,
]


@settings(max_examples=25, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=7).map("".join))
def test_segments_cover_any_text(trained, text):
    segments = changes(Blocks.of(text), trained.only.model)["segments"]
    assert "".join(text[part["start"] : part["end"]] for part in segments) == text
    assert all(one["group"] != other["group"] for one, other in pairwise(segments))
