from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from models.informativeness.classifier import nest
from models.informativeness.fused.augmentation import lower_case, start_case
from models.informativeness.fused.loading import load
from models.informativeness.starter.outlets import without_outlets
from models.starters.catalogue import load_starter
from models.weights import DamagedWeightsError, Weights
from tests.informativeness.samples import SOBER, answers, labels, train

ROWS = [
    line.split("\t")
    for line in Path(__file__).with_name("starter_rows.tsv").read_text("utf-8").splitlines()
]
TEXTS = [text for *_, text in ROWS]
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
def test_every_language_keeps_its_accuracy_in_one_batch_whatever_the_letter_case(starter, recase):
    """The rows are model-written and model-labelled, and no starter is trained on them."""
    hits = defaultdict(list)
    found = labels(starter, [recase(text) for text in TEXTS])
    for (language, label, _), answer in zip(ROWS, found, strict=True):
        hits[language].append(answer == label)
    assert sorted(hits) == starter.languages
    assert min(map(np.mean, hits.values())) >= 0.8
    assert np.mean(hits["en"]) >= 0.9
    assert sum(map(sum, hits.values())) >= 0.9 * len(ROWS)


@pytest.mark.parametrize(
    "form",
    [
        "{} - The New York Times",
        "{} | Ashby Courant",
        "{} — РИА Новости",
        "{} (Reuters)",
        "{} - ABC News - Breaking News, Latest News and Videos",
        "BuzzFeed: {}",
        "KXY 7 Ashby: {}",
        "KXYZ News Now: {}",
        "The Ashby Owl - {}",
        "The Ashby Gazette: {}",
        "Port of Ashby (.gov): {}",
        "[kompas.com] {}",
        "Ashby Courant | {}",
        "[Ashby Courant] {}",
        "{} (Ashby Courant)",
        "{} :: Ashby Courant",
        "Ashby Courant » {}",
        "{} - City of Ashby (.gov)",
        "{} | Good Morning Ashby",
        "{} - Notes from Ashby’s Docks",
    ],
)
def test_an_outlets_name_changes_neither_the_answer_nor_the_evidence(starter, form):
    named = [form.format(text) for text in TEXTS]
    plain, found = (answers(starter, texts, explain=True) for texts in (TEXTS, named))
    for text, before, after in zip(named, plain, found, strict=True):
        assert after["probabilities"] == before["probabilities"]
        spans = [text[part["start"] : part["end"]] for part in after["evidence"] if part["text"]]
        assert spans == [part["text"] for part in before["evidence"] if part["text"]]


@pytest.mark.parametrize(
    "text",
    [
        "He Opened The Door - You Won't Believe It",
        "Quiz: Name The Capital",
        "Macron: France will not send troops",
        "Rates rise again - the third time this year",
        "Good News: The Weekend Is Here",
        "WHOA: Look At That Dog Go",
        "Study: Daily Coffee Helps",
        "Study: Daily Coffee",
        "Report: Hackers Breach Network",
        "Live updates: Hackers Breach Power Network",
        "Review: The Last Ferry",
        "The Shameful Secret: Senator took payments from bank",
        "Horrible News For Parents: School fees rise 3%",
        "Horrible News: School fees rise 3%",
        "The Sad Truth: Prices rose 3% in May",
        "Prices rose 3% in May: The Sad Truth",
        "Leeds 2-1 Burnley",
        "Dog meets its owner again (VIDEO)",
        "Jane Doe (Labour) wins the seat",
    ],
)
def test_a_part_that_is_no_outlet_is_read(text):
    assert without_outlets(text) == (0, text)


@pytest.mark.parametrize(
    ("form", "headline"),
    [
        ("CNN - {}", "Trump Launches New Podcast"),
        ("CNN - {}", "Trump Attacks Fox News"),
        ("CNN: {}", "Trump Launches New Podcast"),
        ("Acme - {}", "Hackers Breach Network"),
        ("BBC News - {}", "Hackers Breach Power Network"),
        ("BBC News - {}", "Hackers Breach Network"),
        ("{} | Acme", "Hackers Breach Power Network"),
        ("{} (Acme)", "Hackers Breach Power Network"),
        ("{} | Entertainment", "Sad News About Tom Hanks"),
        ("{} - Technology - Ashby Courant", "Hackers Breach Network"),
        ("{} - The New York Times", "Hackers Hit Network"),
        ("{} - CNN", "Hard Times"),
        ("CNN - {}", "Hard Times"),
        ("Ashby Public Broadcasting - {}", "11 Great Dad Jokes"),
        ("{} - Los Angeles Times", "Trump Wins"),
        ("{}: The Washington Post", "Rates rise"),
        ("{}: The New York Times", "Rates rise"),
        ("The Washington Post: {}", "Rates rise"),
        ("{} - The Daily Planet", "Rates rise"),
        ("{} | ashbycourant.com", "Rates rise"),
    ],
)
def test_the_headline_stays_when_it_is_short_or_looks_like_a_name(form, headline):
    assert without_outlets(form.format(headline)) == (form.index("{"), headline)


def test_a_users_model_reads_every_part():
    rows = [
        {"text": f"{label} - {text}", "label": label}
        for label in ("Refund", "Fraud")
        for text in TEXTS[:12]
    ]
    texts = ["Refund - card declined", "Fraud - card declined"]
    assert labels(train(rows)[0], texts) == ["Refund", "Fraud"]


def test_a_question_mark_does_not_make_clickbait_news(starter):
    bait = [
        text.rstrip("?") for code, label, text in ROWS if (code, label) == ("en", "uninformative")
    ]
    plain, asked = labels(starter, bait), labels(starter, [f"{text}?" for text in bait])
    assert ("uninformative", "informative") not in zip(plain, asked, strict=True)


def test_notices_and_gibberish_are_never_informative(starter):
    wall = "We use cookies to show you ads. You can change your choices in the settings. " * 8
    texts = [
        "Sorry, this page was not found",
        "Error 503: service unavailable",
        "Privacy policy. Accept cookies. Log in. About. Help.",
        "Please turn on JavaScript and reload",
        f"Your privacy choices\n{wall}",
        "Ошибка 404. Такой страницы нет",
        "No se encontró la página",
        "Böyle bir sayfa yok",
        "Halaman ini tidak tersedia",
        "hjkl uiop vbnm",
        "фыва олдж ячсм",
        "12345 67890",
    ]
    assert "informative" not in labels(starter, texts)
    assert "gibberish" in answers(starter, ["hjkl uiop vbnm"], language="en")[0]["reason"]


def test_a_few_words_are_answered(starter):
    assert None not in labels(starter, ["Rates rise again", "Messi", "Курс рубля"])
    assert labels(starter, ["Ewww."], "en") == ["uninformative"]


def test_foreign_names_do_not_make_an_english_headline_foreign(starter):
    texts = ["Slovakia adopts euro budget", "Estonia adopts euro"]
    assert None not in labels(starter, texts)


@pytest.mark.parametrize("language", FOREIGN)
def test_a_text_clearly_in_another_language_gets_null_and_the_reason(starter, language):
    (result,) = answers(starter, [FOREIGN[language]], explain=True)
    assert result["label"] is result["probabilities"] is None
    assert f'"{language}"' in result["reason"]


def test_the_language_field_replaces_detection(starter):
    assert labels(starter, [SOBER], "de") == [None]
    galician = ["O Goberno aprobou onte unha reforma da lei de pesca con 40 votos"]
    assert labels(starter, galician) == [None]
    assert labels(starter, galician, "es") != [None]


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


def test_quoted_speech_does_not_count_against_an_article(starter):
    body = "The club confirmed the signing on Monday. The fee has not been disclosed. " * 8
    speeches = ("We are pleased to have reached an agreement.", "This is INSANE, you guys!! Wow!")
    calm, excited = answers(starter, [f'{SOBER}\n{body}"{words}" he said.' for words in speeches])
    assert calm == excited


def test_the_first_versions_weights_answer_by_their_own_votes(starter, vectors):
    short, whole = starter.members["en"], starter.members["en/articles"]
    parts = {"en": short.save(), "en/articles": whole.save()}
    router = Weights({}, {"labels": ["en", "other"]})
    first = load(nest(parts | {"router": router}, votes={"en": [0.45, 0.1]}), vectors)
    named, article = f"{SOBER} - Reuters", f"{SOBER}\n" + "The deal closes in May. " * 30
    expected = [
        short.score([named])[0],
        (0.45 * whole.score([article]) + 0.1 * short.score([SOBER]))[0],
    ]
    assert first.score([named, article], None) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("name", [f"en/network:{part}" for part in ("words", "context", "output")])
def test_a_damaged_network_is_refused(starter, vectors, name):
    weights = starter.save()
    with pytest.raises(DamagedWeightsError):
        load(Weights(weights.arrays | {name: weights.arrays[name][:-1]}, weights.config), vectors)
