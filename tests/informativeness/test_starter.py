import pytest

from models.informativeness.fused.augmentation import lower_case, start_case
from models.starters.catalogue import load_starter
from tests.informativeness.samples import BAIT, SOBER, answers, labels

PAIRS = {
    "en": (SOBER, BAIT),
    "ru": (
        "В Омске отремонтируют два моста до конца года",
        "Вы ахнете: вот что певица скрывала от поклонников",
    ),
    "es": (
        "El Senado aprobó el presupuesto de 2024 con 48 votos",
        "Este es el truco que no conocías para dormir mejor",
    ),
    "tr": (
        "Metal işçileri toplu sözleşme için greve çıktı",
        "Ünlü oyuncudan şok karar! İşte o anlar",
    ),
}
FOREIGN = {
    "de": "Die Bundesregierung hat am Mittwoch einen Haushalt für das nächste Jahr beschlossen",
    "pt": "O governo anunciou nesta quarta-feira um novo orçamento para a saúde e a educação",
    "uk": "Уряд у середу ухвалив новий бюджет на наступний рік і збільшив видатки на освіту",
    "kk": "Үкімет келесі жылға арналған жаңа бюджетті сәрсенбі күні бекітті",
    "el": "Νέος προϋπολογισμός",
}


@pytest.fixture(scope="module")
def starter():
    return load_starter("informativeness")


@pytest.mark.parametrize("recase", [str, lower_case, start_case])
def test_every_language_is_answered_in_one_batch_whatever_the_letter_case(starter, recase):
    texts = [recase(text) for pair in PAIRS.values() for text in pair]
    assert labels(starter, texts) == ["informative", "uninformative"] * len(PAIRS)


def test_a_few_words_are_answered(starter):
    assert None not in labels(starter, ["Rates rise again", "Messi", "Курс рубля", "2024"])


@pytest.mark.parametrize("language", FOREIGN)
def test_a_text_clearly_in_another_language_gets_null_and_the_reason(starter, language):
    (result,) = answers(starter, [FOREIGN[language]], explain=True)
    assert result["label"] is result["probabilities"] is None
    assert f'"{language}"' in result["reason"]


def test_the_language_field_replaces_detection(starter):
    assert labels(starter, [SOBER], "de") == [None]
    assert labels(starter, [FOREIGN["pt"]], "es") == ["informative"]


def test_articles_are_judged_and_explained(starter):
    sober = (
        "The regulator approved the merger on Tuesday, a spokeswoman said. The two banks have "
        "410 branches between them, according to their annual reports. Analysts expect the deal "
        "to close in the third quarter. "
    )
    shrill = (
        "This is absolutely INSANE, folks! The corrupt media will never tell you the truth. "
        "They just got caught, and you need to see it. Share this with everyone you know! "
    )
    texts = [f"{SOBER}\n{sober * 4}", f"BREAKING: They Just Got BUSTED\n{shrill * 4}"]
    results = answers(starter, texts, explain=True)
    assert [result["label"] for result in results] == ["informative", "uninformative"]
    for text, result in zip(texts, results, strict=True):
        spans = [part for part in result["evidence"] if part["text"]]
        assert spans
        assert all(text[part["start"] : part["end"]] == part["text"] for part in spans)
