import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.cancellation import CancellationToken, Cancelled
from models.text import normal_form, normalise, words

FORMS = ["NFC", "NFD", "NFKC"]
# Marks, Hangul letters in three spellings, halfwidth kana, and vowel signs that compose.
COMBINING = "ae \u0301\u0316\u0344\u0f73\u1100\u1161\u11a8가ㄱㅏㄳｶ\uff9e\u0b47\u0b3eﬁé\ud800"


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.text(st.sampled_from(COMBINING), max_size=25), st.sampled_from(FORMS), st.integers(0, 25))
def test_a_cut_between_pieces_changes_nothing(odd, form, shift):
    text = "x" * (10_000 - shift) + odd
    assert normal_form(text, form) == unicodedata.normalize(form, text)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("pile", ["\u0301\u0316", "\u0301\uff9e\u0316\u0301\u0316", "\u0f73"])
def test_a_pile_of_marks_is_cut(form, pile):
    found = normal_form("x" + pile * 100_000 + " end", form)
    assert found.endswith(" end") and len(found) < 70


def test_ligatures_expand_in_prose_but_not_in_a_run():
    assert len(normal_form("\ufdfa", "NFKC")) == 18
    assert normal_form("\ufdfa" * 30_000, "NFKC") == "\ufdfa" * 30_000


@pytest.mark.parametrize("read", [normalise, words])
def test_a_long_text_without_spaces_can_be_cancelled(read):
    with pytest.raises(Cancelled):
        CancellationToken(cancelled=True).run(lambda: read("é" * 200_000))
