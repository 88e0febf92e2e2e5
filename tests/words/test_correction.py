import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.choice import NO_STARTERS, Choice, Versioned
from models.errors import InputError, TooLargeError
from models.kernels.code_points import from_code_points, to_code_points
from models.operations import OPERATIONS
from models.starters.catalogue import load_starter, starter_weights, task_starters
from models.training.run import Run
from models.vocabulary.correction import correct
from models.vocabulary.forms import Forms, build_forms
from models.vocabulary.index import Vocabulary, assemble
from models.vocabulary.task import IndexOptions
from models.vocabulary.training import train
from models.weights import Weights
from models.words.typos import known_edits

CATALOGUE = [
    "GeForce RTX 4070 graphics card",
    "Sony WH-1000XM5 wireless headphones",
    "Oak coffee table with drawer",
    "Comfortable office chair",
    "Ice cream maker",
    "Stainless steel water bottle",
]
PIECES = st.sampled_from(
    [
        "teh ",
        "Fery",
        "readthis",
        " ",
        "\n",
        "-",
        "'s",
        "wro ng",
        "ghbdtn",
        "e\u0301",
        "İ",
        "🦀",
        ". ",
    ]
)


@pytest.fixture(scope="module")
def catalogue():
    return train(
        [{"text": text} for text in CATALOGUE], IndexOptions(), Run(starter_weights=starter_weights)
    )


def mended(text, vocabulary=None, language=None):
    named = vocabulary and Versioned("own@1", "vocabulary", vocabulary)
    choice = Choice(named, NO_STARTERS if named else task_starters("vocabulary"), language)
    operation = OPERATIONS["words/correct"]
    (result,) = operation.run(operation.request(texts=[text]), choice)["results"]
    return result and result["text"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("readthis", "read this"),
        ("infact", "in fact"),
        ("coffeetable", "coffee table"),
        ("Something is wro ng.", "Something is wrong."),
        ("wireles blutooth hedphones", "wireless bluetooth headphones"),
        ("Teh ferry, (delayd) AGAIN!  BECUASE…", "The ferry, (delayed) AGAIN!  BECAUSE…"),
        ("a well-knwon techer's frend", "a well-known teacher's friend"),
        ("a peice of cake, and a cup of cofee", "a piece of cake, and a cup of coffee"),
        ("Я незнаю, ктото сьел всё малоко.", "Я не знаю, кто-то съел всё молоко."),
        ("Die groesse der Tuer ist schoen", "Die Größe der Tür ist schön"),
        ("la cancion es muy bonita y tambien rapida", "la canción es muy bonita y también rápida"),
        ("Die Verpakung war beschedigt.", "Die Verpackung war beschädigt."),
        ("извените пожалуста за безпокойство", "извините пожалуйста за беспокойство"),
        ("Правительство проигнарировало нас", "Правительство проигнорировало нас"),
        ("el exito y el credito estan aqui", "el éxito y el crédito están aquí"),
        ("fuer dich und ueber uns", "für dich und über uns"),
        ("ghbdtn", "привет"),
        ("руддщ цщкдв", "hello world"),
        ("Ghbdtn, rfr ltkf? z nt,z k.,k.", "Привет, как дела? я тебя люблю"),
        ("He said привет to me yesterdy", "He said привет to me yesterday"),
        ("купил Apple iPhone Pro Max в магазни", "купил Apple iPhone Pro Max в магазин"),
        ("please say ghbdtn to him", "please say привет to him"),
    ],
)
def test_starters_mend(typed, meant):
    assert mended(typed) == meant


@pytest.mark.parametrize(
    "text",
    [
        "rtx 4080 or wh-1000xm4, open 24/7 since 2020",
        "see https://exmaple.com/teh or write to jhon@exmaple.com, @jhon #tehbest",
        "set my_varible = getValu() in <tabel>",
        "Kathrynn met John Smyth and Jennyfer Kowalsky at NASSA.",
        "The ferryman ca n't see the colour of the harbor, and does n't mind.",
        "a naïve cafe\u0301 owner from 港口",
        "Мы торгуем пылесосами и iphone, ещё и еще раз, за\u0301мками.",
        "Der Hafenmeisterstellvertreter wartet seit gestern auf die Fähre.",
        "Der Saugroboter mit Wischfunktion und Geräuschunterdrückung ist leise.",
        "Мы обновили микросервис после техрегламента.",
        "Thx, the backend filesystem needs fsck, I will grab smth later",
        "Quiero saberlo y decírselo antes de la cena.",
    ],
)
def test_right_text_is_left_alone(text):
    assert mended(text) == text


@pytest.mark.parametrize(
    "text", ["Привіт, як справи?", "Сәлем, қалайсың?", "Дзякуй, усё добра ў нас"]
)
def test_short_text_with_a_letter_that_russian_lacks_is_not_corrected_as_russian(text):
    assert mended(text) is None


@pytest.mark.parametrize("text", ["je ne sais pas", "não gostei do produto", "много съм доволен"])
def test_short_text_with_another_languages_function_words_is_not_corrected(text):
    assert mended(text) is None


def test_neighbours_choose_between_near_words():
    rows = [{"text": text} for text in ["the baseball bat", "the black cat"] * 20]
    vocabulary = train(rows, IndexOptions(), Run(starter_weights=starter_weights))
    assert mended("baseball zat, black zat", vocabulary) == "baseball bat, black cat"
    assert (
        "pairs"
        not in train(rows, IndexOptions(max_pairs=0), Run(starter_weights=starter_weights))
        .save()
        .arrays
    )


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("oak coffeetable", "oak coffee table"),
        ("Ice Craem maker", "Ice Cream maker"),
        ("head phones", "headphones"),
        ("steal water bottle", "steel water bottle"),
        ("rtx4070", "rtx 4070"),
        *((text, text) for text in ("rtx 4080", "wh-1000xm4", "usb cable", "bottles", "gtx card")),
    ],
)
def test_a_catalogue_mends_its_own_words_and_leaves_others(catalogue, typed, meant):
    stored = Vocabulary(Weights.from_bytes(catalogue.save().to_bytes()))
    assert mended(typed, stored) == meant


def test_a_bare_list_of_words_corrects_too():
    bare = assemble({"harbour": 3, "pilot": 2, "ferry": 1}, known_edits())
    assert mended("Harbuor, harbourpilot 7", bare) == "Harbour, harbour pilot 7"


def test_a_named_language_takes_a_lone_word():
    assert (mended("groesse", language="de"), mended("ghbdtn", language="ru")) == (
        "Größe",
        "привет",
    )
    assert mended("teh", language="fi") is None


@given(st.lists(st.lists(PIECES | st.text(max_size=4), max_size=8).map("".join), max_size=3))
def test_edits_rebuild_the_text_and_are_the_same_in_any_batch(texts):
    vocabulary = load_starter("vocabulary-en")
    for text, result in zip(texts, correct(vocabulary, texts), strict=True):
        assert [result] == correct(vocabulary, [text])
        rebuilt, limit = text, len(text)
        for edit in reversed(result["edits"]):
            start, end = edit["start"], edit["end"]
            assert start < end <= limit and 0 < edit["probability"] <= 1
            assert text[start:end] == edit["original"] != edit["replacement"]
            rebuilt, limit = rebuilt[:start] + edit["replacement"] + rebuilt[end:], start
        assert rebuilt == result["text"]


def test_a_long_text_is_corrected_throughout_up_to_a_limit(monkeypatch):
    (result,) = correct(load_starter("vocabulary-en"), ["🦀 I recieve it. " * 3000])
    assert result["text"] == "🦀 I receive it. " * 3000
    monkeypatch.setattr("models.vocabulary.correction.MAX_EDITS", 2)
    with pytest.raises(TooLargeError, match="more than 2 misspellings"):
        mended("I recieve it. " * 3)


def test_the_parts_of_a_request_share_one_allowance_of_edits(catalogue, monkeypatch):
    monkeypatch.setattr("models.findings._FREE_FINDINGS", 2)
    operation, choice = OPERATIONS["words/correct"], Choice(Versioned("a@1", "", catalogue))
    request = operation.request(texts=["ice craem"] * 3)
    for text in request.texts[:2]:
        operation.run(operation.with_items(request, [text]), choice)
    with pytest.raises(TooLargeError, match="more than 2 edits"):
        operation.run(operation.with_items(request, request.texts[2:]), choice)


@given(st.sets(st.text("abc", min_size=1, max_size=4), max_size=8), st.text("abcd", max_size=4))
def test_the_automaton_holds_its_forms_and_finds_those_one_edit_away(listed, word):
    forms, typed = Forms(Weights(build_forms(listed))), to_code_points([word])
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    near = {a + new + b[old:] for a, b in cuts for new in ("", *"abc") for old in (0, 1)}
    near |= {a + b[1::-1] + b[2:] for a, b in cuts}
    assert forms.contain(*typed).tolist() == [word in listed]
    assert sorted(from_code_points(*forms.neighbours(*typed)[1:])) == sorted(near & listed - {word})


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("forms", lambda edges: edges[:1000]),
        ("pairs", lambda words: words + 200),
        ("pairs_sizes", lambda sizes: sizes + 1),
        ("pair_roots", lambda roots: np.tile(roots, 3)),
        ("rivals_sizes", lambda sizes: sizes + 1),
        ("ranker_hidden", lambda matrix: matrix[1:]),
    ],
)
def test_damaged_weights_are_refused(catalogue, name, damage):
    arrays = catalogue.save().arrays
    with pytest.raises(InputError, match="damaged"):
        Vocabulary(Weights(arrays | {name: damage(arrays[name])}))
