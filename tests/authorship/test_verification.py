import re
import textwrap
from dataclasses import replace

import numpy as np
import pytest

from models.authorship.samples import FERRY_HOUSE, NIGHT_SHIFT, ORGANIST
from models.authorship.tokens import tokenise
from models.authorship.verification import verify
from tests.authorship.writers import FRENCH, write

RUSSIAN = (
    "Вечером мы вышли к реке, и старик долго рассказывал о том, как строили мост. ",
    "Она ничего не ответила, только закрыла окно и снова села за свою работу. ",
)
GERMAN = (
    "Am Abend gingen wir zum Fluss, und der alte Mann erzählte lange von der Brücke. ",
    "Sie antwortete nicht, sondern schloss das Fenster und setzte sich wieder an die Arbeit. ",
)
SPANISH = (
    "Por la tarde bajamos al río, y el viejo nos contó cómo habían construido el puente. ",
    "Ella no respondió nada, pero cerró la ventana y volvió a sentarse a su trabajo. ",
)


def test_unseen_writers_are_told_apart(trained):
    for author in range(100, 106):
        known = [write(author, 0)]
        assert verify(trained, known, write(author, 1))["verdict"] == "same"
        assert verify(trained, known, write(author + 1, 1))["verdict"] == "different"


def test_the_starter_hears_one_voice(starters):
    one, two = (verify(starters, [FERRY_HOUSE], text) for text in (ORGANIST, NIGHT_SHIFT))
    assert one["probability"] > 0.5 > two["probability"]
    assert one["model"] == "authorship-en@2"


def test_unfamiliarity_never_makes_two_texts_more_alike(trained):
    model = trained.only.model
    styles = model.styles(
        [tokenise(write(author, 0)) for author in range(3)]
        + list(map(tokenise, (FERRY_HOUSE, NIGHT_SHIFT, "a " * 300)))
    )
    familiar = model.in_domain_log_odds(styles, styles)
    strange = model.out_of_domain(styles, styles)
    unlike = (strange == 1) & (familiar < 0)
    assert unlike.any()
    assert (model.log_odds(styles, styles)[unlike] <= np.maximum(familiar[unlike], -1.1)).all()


def test_the_order_of_a_pair_does_not_matter(starters):
    there, back = (
        verify(starters, [FERRY_HOUSE], ORGANIST),
        verify(starters, [ORGANIST], FERRY_HOUSE),
    )
    assert there["probability"] == pytest.approx(back["probability"], abs=1e-6)


@pytest.mark.parametrize(
    ("known", "questioned", "reason"),
    [
        (FERRY_HOUSE, "Only four words here", "questioned text is too short: it has 4 words"),
        ("?!", ORGANIST, "known text is too short: it has 0 words"),
        (FERRY_HOUSE, FERRY_HOUSE, "passages that both texts share"),
        (FERRY_HOUSE, RUSSIAN[0] * 20, "more than one language (en, ru)"),
        (FERRY_HOUSE, ORGANIST * 4 + GERMAN[0] * 60, "more than one language (de, en)"),
        (write(1, 0, source=FRENCH), write(2, 0, source=FRENCH), "send a `background`"),
    ],
    ids=["short", "empty", "copy", "two languages", "mixed", "no model"],
)
def test_what_cannot_be_compared_is_undecided(starters, known, questioned, reason):
    result = verify(starters, [known], questioned)
    assert (result["verdict"], result["probability"]) == ("undecided", None)
    assert reason in result["reason"]


def test_a_model_refuses_a_language_that_it_was_not_trained_on(trained):
    assert "was trained on en" in verify(trained, [GERMAN[0] * 20], GERMAN[1] * 20)["reason"]


def test_naming_the_wrong_language_gives_no_verdict(starters):
    result = verify(replace(starters, language="en"), [GERMAN[0] * 40], GERMAN[1] * 40)
    assert result["verdict"] == "undecided"


@pytest.mark.parametrize(
    ("texts", "model"),
    [(RUSSIAN, "authorship-ru@2"), (GERMAN, "authorship-de@1"), (SPANISH, "authorship-es@1")],
)
def test_each_language_goes_to_its_own_starter(starters, texts, model):
    assert verify(starters, [texts[0] * 20], texts[1] * 20)["model"] == model


def test_the_likelihood_ratio_is_the_odds_of_the_probability(starters):
    result = verify(starters, [FERRY_HOUSE], NIGHT_SHIFT)
    chance = result["probability"]
    assert 10 ** result["log_likelihood_ratio"] == pytest.approx(chance / (1 - chance))


def test_an_edition_moves_no_result_but_a_typist_does(starters):
    plain = f'"{ORGANIST}" - so I said -- "{NIGHT_SHIFT}"'
    printed = textwrap.fill(f"“{ORGANIST}”—so I said – « {NIGHT_SHIFT} »".replace("'", "’"), 60)
    chances = [
        verify(starters, [FERRY_HOUSE], text)["probability"]
        for text in (plain, printed, plain.lower())
    ]
    assert chances[0] == chances[1] > chances[2]


def test_a_model_of_one_genre_gives_no_verdict_on_another(trained):
    result = verify(trained, [write(100, 0, genre=1)], write(101, 0, genre=1))
    assert result["verdict"] == "undecided"
    assert "far from the model's training texts" in result["reason"]


def test_a_shared_quotation_is_not_evidence(starters):
    plain = verify(starters, [FERRY_HOUSE], NIGHT_SHIFT)
    quoting = verify(starters, [f"{FERRY_HOUSE} “{ORGANIST}”"], f"{ORGANIST.upper()} {NIGHT_SHIFT}")
    assert quoting["probability"] == pytest.approx(plain["probability"], abs=1e-6)
    assert quoting["shared_words"] == tokenise(ORGANIST).words


def test_evidence_gives_the_rates_that_a_reader_would_count(starters):
    evidence = verify(starters, [FERRY_HOUSE], NIGHT_SHIFT, explain=True)["evidence"]
    words = [habit for habit in evidence if habit["habit"].isalpha()]
    assert any(habit["kind"] == "differs" for habit in words)
    for text, rate in (FERRY_HOUSE, "known_rate"), (NIGHT_SHIFT, "questioned_rate"):
        used = re.findall(r"[\w']+", text.lower())
        for habit in words:
            assert habit[rate] == pytest.approx(1000 * used.count(habit["habit"]) / len(used))
    alike = verify(starters, [FERRY_HOUSE], ORGANIST, explain=True)["evidence"]
    assert any(habit["kind"] == "shared" and habit["weight"] > 0 for habit in alike)


def test_style_vectors_are_nearest_within_an_author(trained):
    texts = [write(100, 0), write(100, 1), write(101, 0), ""]
    vectors = trained.only.model.embed(texts)
    assert vectors.dtype == np.float32
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.1
    assert not vectors[3].any()
    assert np.array_equal(trained.only.model.embed(texts[1:2])[0], vectors[1])
