import textwrap
import unicodedata
from xml.etree.ElementTree import fromstring

import pytest
import sentencex
from hypothesis import given, settings
from hypothesis import strategies as st

from models.cancellation import CancellationToken, Cancelled
from models.errors import InputError
from models.svg import document, element
from models.text import (
    fold,
    is_unspaced,
    normalise,
    paragraphs,
    sentences,
    stems,
    stop_words,
    word_spans,
    words,
)
from models.text.layout import PIECE, pieces

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
prose = st.text("aAяЯ1 .!?\"'«»()—\n\r\t\x00\u2029。") | st.text()

STORY = (
    "The harbour café reopened on Monday after a well-planned repair of its roof, and the owner "
    "said that the first customers were waiting at the door before dawn had broken over the bay. "
    "Dr. Brontë, who chairs the council, paid 3.50 for a coffee and promised that the ferry would "
    "run again before the summer brings visitors back to the island and its long empty beaches. "
    "Fishermen were less sure of it, since the channel has silted up and nobody has found money "
    "for a dredger in the twelve years since the last one was sold to a port on the mainland."
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Don’t pay 3.14, or 1,000—well-known U.S. rule.",
            "Don’t pay 3.14 or 1,000 well-known U.S rule",
        ),
        ("Қазақ тілі — әдемі.", "Қазақ тілі әдемі"),
        ("Καλημέρα, κόσμε!", "Καλημέρα κόσμε"),
        ("مَرْحَبًا، بالعالم؟", "مَرْحَبًا بالعالم"),
        ("हिन्दी भाषा है।", "हिन्दी भाषा है"),
        ("за́мок 🦀 ?!", "за́мок"),
    ],
)
def test_words_keep_their_marks_in_any_spaced_script(text, expected):
    assert words(text) == expected.split()


@quick
@given(prose | st.text("aЯ1²_ .,'-\u0301"))
def test_spans_locate_the_words(text):
    assert [text[start:end] for start, end in word_spans(text)] == words(text)


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", "Dr. Smith met J. R. Tolkien in the U.S. on Jan. 5.|It cost $3.50, e.g. a lot."),
        ("en", 'She said: "Go home.|It is late."|"Stop!" he said.|"Mr. Lee won\'t."|We left.'),
        ("en", "“An unclosed quotation starts.|It goes on.|So does “the text”.|End."),
        ("en", "cats purr.|dogs bark!|see example.com now"),
        ("ru", "А. С. Пушкин родился в 1799 г. в Москве.|Т. е. давно.|— Да! — сказал он.|Конец."),
        ("ru", "Петров и др. нашли 3,5 млн. руб. в кассе.|См. рис. 2 и ст. 158.|Конец."),
        ("en", "It weighs approx. ten lbs. and floats.|He gave up.|20 people left."),
        ("kk", "Қ. Әбенов 2019 ж. келді.|Ол айтты."),
        ("sv", "Han kom med J. Å. Berg.|Bra."),
        ("el", "Τι κάνεις;|Καλά."),
        ("ar", "كيف حالك؟|أنا بخير."),
        ("hi", "यह घर है।|वह पेड़ है।"),
    ],
)
def test_sentences(language, expected):
    assert sentences(expected.replace("|", " "), language) == expected.split("|")


@quick
@given(prose)
def test_sentences_lose_nothing_but_spaces(text):
    assert "".join("".join(sentences(text)).split()) == "".join("".join(paragraphs(text)).split())


@settings(quick, max_examples=500)
@given(
    st.lists(
        st.sampled_from([*"BЯİǅß1 .!(。\xa0\u2003\u3000\u200b\u0301\ud800😀", "Dr", "B\xa0."])
    ).map("".join),
    st.sampled_from(["en", "de", "ru", "kk", "fi", "el", "ja", "xx"]),
)
def test_odd_characters_are_split_like_any_other(text, language):
    assert "".join("".join(sentences(text, language)).split()) == "".join(normalise(text).split())


@pytest.mark.parametrize("space", "\xa0\u1680\u2003\u202f\u205f\u3000")
def test_any_space_may_stand_before_a_full_stop(space):
    expected = [f"We chose plan B{space}.", "It failed."]
    assert sentences(" ".join(expected), "en") == expected


def test_a_panic_in_the_splitter_is_an_error_for_that_text(monkeypatch):
    # No input is known that still makes it panic.
    def panic(language, text):
        raise type("PanicException", (BaseException,), {})

    monkeypatch.setattr(sentencex, "segment", panic)
    with pytest.raises(InputError, match="The ferry"):
        sentences("The ferry is late.", "en")


def test_sentences_without_spaces_are_split_alike_at_any_length():
    short, long = (sentences("Word.Next!" * repeats, "en") for repeats in (10, 10_000))
    assert set(long) == set(short) and len(long) == 1000 * len(short)


@quick
@given(st.integers(0, 4000))
def test_an_abbreviation_ends_no_sentence_wherever_it_falls(length):
    expected = ["So" + " on" * length + " it went.", *["We met Dr. Lee and J. R. Hill."] * 150]
    assert sentences(" ".join(expected), "en") == expected


@pytest.mark.parametrize("unit", ["a\n", "Word.Next!"])
def test_splitting_can_be_cancelled(unit):
    with pytest.raises(Cancelled):
        CancellationToken(cancelled=True).run(lambda: sentences(unit * 1000, "en"))


def test_a_paragraph_of_many_pieces_is_split_as_a_short_one():
    repeats = 3 * PIECE // 30
    found = sentences("The ferry is late. “Nobody minds! " * repeats, "en")
    assert found == ["The ferry is late.", "“Nobody minds!"] * repeats


@quick
@given(st.text("ab \n"), st.integers(1, 9))
def test_pieces_join_to_the_text_and_cut_no_word_that_fits(text, size):
    parts = list(pieces(text, size))
    assert "".join(parts) == text
    assert max(map(len, parts)) <= size
    if all(len(word) < size for word in text.split()):
        assert [word for part in parts for word in part.split()] == text.split()


@pytest.mark.parametrize("width", range(40, 130, 7))
def test_wraps_line_ends_marks_and_decomposition_change_nothing(width):
    mangled = "Café reopens\n" + textwrap.fill(STORY, width)
    mangled = "\ufeff" + unicodedata.normalize("NFD", mangled).replace("\n", "\r\n")
    assert paragraphs(mangled) == ["Café reopens", STORY]
    assert len(sentences(mangled)) == 4


def test_an_endless_pile_of_marks_is_cut_before_it_is_sorted():
    assert paragraphs("x" + "\u0301\u0316" * 5000) == ["x" + "\u0316" * 15 + "\u0301" * 15]


def test_one_overlong_line_does_not_turn_wraps_into_breaks():
    address = "https://example.org/" + "x" * 100
    text = f"Café reopens\n{textwrap.fill(STORY, 60)}\n\n{address}"
    assert paragraphs(text) == ["Café reopens", STORY, address]


@pytest.mark.parametrize(
    ("language", "forms", "stop_word"),
    [
        ("en", "Harbour harbours harbour’s", "The"),
        ("ru", "Ёлка елки ёлками", "Её"),
        ("kk", "Кітап кітаптар кітабы кітаптарымызда", "және"),
        ("tr", "IRMAK ırmaklar", "İÇİN"),
        ("sv", "hamn hamnen hamnar", "och"),
        ("es", "puerto puertos", "los"),
    ],
)
def test_forms_of_a_word_share_a_stem(language, forms, stop_word):
    assert len(set(stems(fold(forms, language).split(), language))) == 1
    assert fold(stop_word, language) in stop_words(language)


def test_an_unknown_language_has_no_stems_or_stop_words():
    assert stems(["cats"], "xx") == ["cats"]
    assert not stop_words("xx") | stop_words(None)


def test_scripts_without_spaces_are_recognised():
    assert is_unspaced("今天天气很好。") and is_unspaced("วันนี้อากาศดี")
    assert not is_unspaced("Beijing (北京) is a city.") and not is_unspaced("")


def test_text_stays_text_in_a_picture():
    hostile = '<script>]]>"&\x00'
    root = fromstring(document(10, 10, hostile, [element("text", hostile, class_=hostile)]))
    assert root[0].text == root[2].text == root[2].get("class") == '<script>]]>"&\ufffd'


def test_a_mark_of_stress_is_folded_away_only_where_it_is_optional():
    assert (fold("За\u0301мок", "ru"), fold("ẹ\u0301", "yo")) == ("замок", "ẹ\u0301")
