import unicodedata

import py3langid
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.text import Language, detect_language, identify_language, identify_languages

SENTENCES = {
    "en": "The harbour reopened on Monday, and the first ferry left before dawn had broken. ",
    "es": "El puerto volvió a abrir el lunes, y el primer barco salió antes del amanecer. ",
    "de": "Der Hafen öffnete am Montag wieder, und die erste Fähre legte früh am Morgen ab. ",
    "ru": "Порт снова открылся в понедельник, и первый паром ушёл ещё до рассвета. ",
    "uk": "Порт знову відкрився в понеділок, і перший пором відплив ще до світанку. ",
    "hi": "बंदरगाह सोमवार को फिर से खुल गया और पहली नाव सुबह होने से पहले चली गई। ",
    "ja": "港は月曜日に再開し、最初のフェリーは夜明け前に出発しました。",
}


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Rates rise again"),
        ("en", "ＲＡＴＥＳ ＲＩＳＥ ＡＧＡＩＮ"),
        ("ru", "Паром снова ходит"),
        ("kk", "Бүгін қалада жаңа мектеп ашылды."),
        ("es", "El puerto abre hoy https://example.org/the-story-of-the-harbour @TheNews"),
        pytest.param(
            "es", "Final de la Champions League", marks=pytest.mark.xfail(reason="taken for French")
        ),
        ("id", "Pelabuhan Kembali Dibuka Usai Banjir"),
        ("pl", "Port znowu otwarty po remoncie"),
        ("hu", "Hétfőn újra megnyílt a kikötő"),
        ("sv", "Färjan går igen efter stormen"),
        ("pt", "Porto reabre depois da tempestade"),
        ("el", "Καλημέρα κόσμε"),
        ("ar", "ذَهَبَ الْوَلَدُ إِلَى الْمَدْرَسَةِ"),
        ("he", "שָׁלוֹם עוֹלָם"),
        (None, "?! 12 -"),
        (None, "ᱥᱟᱱᱛᱟᱲᱤ ᱯᱟᱹᱨᱥᱤ᱾ ᱚᱞ ᱪᱤᱠᱤ᱾"),
    ],
)
def test_language(language, text):
    assert detect_language(text) == language


@pytest.mark.parametrize(("language", "text"), SENTENCES.items())
def test_a_sentence_is_clear_and_agrees_with_py3langid(language, text):
    assert py3langid.classify(text)[0] == language
    assert identify_language(text) == identify_language(text * 50) == Language(language, True)


def test_a_few_words_give_only_a_guess():
    assert not identify_language("Rates rise").clear


@pytest.mark.parametrize("second", ["es", "de", "ru"])
def test_a_second_language_is_named_from_a_fifth_of_the_text(second):
    first, other = SENTENCES["en"], SENTENCES[second]
    assert identify_language(first * 20 + other * 10) == Language("en", True, second)
    assert identify_language(first * 28 + other * 2) == Language("en", True)


def test_line_ends_and_decomposition_do_not_move_the_cut():
    text = SENTENCES["es"] * 4 + SENTENCES["en"] * 20
    mangled = unicodedata.normalize("NFD", text).replace(" ", "\r\n")
    for characters in range(100, 1000, 50):
        assert identify_language(mangled, characters) == identify_language(text, characters)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text() | st.sampled_from(list(SENTENCES.values()))), st.integers(1, 200))
def test_a_batch_gives_each_text_its_own_answer(texts, characters):
    expected = [identify_language(text, characters) for text in texts]
    assert identify_languages(texts, characters) == expected


def test_any_character_can_reach_the_detector():
    for first in range(0, 0x110000, 500):
        odd = "".join(map(chr, range(first, min(first + 500, 0x110000))))
        assert identify_language(SENTENCES["en"] * 30 + odd).code == "en"
