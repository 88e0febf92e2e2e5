from dataclasses import replace

import numpy as np
import pytest

from models.authorship.samples import FERRY_HOUSE, NIGHT_SHIFT, ORGANIST
from models.authorship.tokens import tokenise
from models.authorship.verification import verify
from tests.authorship.writers import write

RUSSIAN = (
    "Вечером мы вышли к реке, и старик долго рассказывал о том, как строили мост. ",
    "Она ничего не ответила, только закрыла окно и снова села за свою работу. ",
)
GERMAN = (
    "Am Abend gingen wir zum Fluss, und der alte Mann erzählte lange von der Brücke. ",
    "Sie antwortete nicht, sondern schloss das Fenster und setzte sich wieder an die Arbeit. ",
)


def test_unseen_writers_are_told_apart(trained):
    for author in range(100, 106):
        known = [write(author, 0)]
        assert verify(trained, known, write(author, 1))["verdict"] == "same"
        assert verify(trained, known, write(author + 1, 1))["verdict"] == "different"


def test_the_starter_hears_one_voice(starters):
    one, two = (verify(starters, [FERRY_HOUSE], text) for text in (ORGANIST, NIGHT_SHIFT))
    assert one["probability"] > 0.5 > two["probability"]
    assert one["model"] == "authorship-en@1"


def test_unfamiliarity_never_makes_two_texts_more_alike(starters):
    model = starters.starters["en"].model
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
        (GERMAN[0] * 20, GERMAN[1] * 20, "no model for this language (de)"),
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


def test_russian_goes_to_its_own_starter(starters):
    assert verify(starters, [RUSSIAN[0] * 20], RUSSIAN[1] * 20)["model"] == "authorship-ru@1"


def test_a_shared_quotation_is_not_evidence(starters):
    plain = verify(starters, [FERRY_HOUSE], NIGHT_SHIFT)
    quoting = verify(starters, [f"{FERRY_HOUSE} “{ORGANIST}”"], f"{ORGANIST.upper()} {NIGHT_SHIFT}")
    assert quoting["probability"] == pytest.approx(plain["probability"], abs=1e-6)
    assert quoting["shared_words"] == tokenise(ORGANIST).words


def test_evidence_gives_the_rates_that_a_reader_would_count(starters):
    evidence = verify(starters, [FERRY_HOUSE], NIGHT_SHIFT, explain=True)["evidence"]
    semicolon = next(habit for habit in evidence if habit["habit"] == ";")
    assert semicolon["kind"] == "differs"
    assert semicolon["known_rate"] == pytest.approx(
        1000 * FERRY_HOUSE.count(";") / len(FERRY_HOUSE.split())
    )
    assert semicolon["questioned_rate"] == 0
    alike = verify(starters, [FERRY_HOUSE], ORGANIST, explain=True)["evidence"]
    assert any(habit["kind"] == "shared" and habit["weight"] > 0 for habit in alike)


def test_style_vectors_are_nearest_within_an_author(trained):
    texts = [write(100, 0), write(100, 1), write(101, 0), ""]
    vectors = trained.only.model.embed(texts)
    assert vectors.dtype == np.float32
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.1
    assert not vectors[3].any()
    assert np.array_equal(trained.only.model.embed(texts[1:2])[0], vectors[1])
