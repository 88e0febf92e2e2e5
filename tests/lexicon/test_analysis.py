import csv
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.choice import Choice, Versioned
from models.errors import TooLargeError, TrainingError
from models.lexicon import answers
from models.lexicon.analysis import analyze
from models.lexicon.discriminative import train
from models.lexicon.task import DiscriminativeOptions
from models.operations import OPERATIONS
from models.starters.catalogue import load_starter
from models.training.run import Run

PARTS = "not|very|but|too|good|awful|не|плохой|😡|:)|-free|.|,|?|\n| |\0|é|kind of|waste of money"
TEXTS = st.lists(st.sampled_from(PARTS.split("|")) | st.text(max_size=3), max_size=12).map(" ".join)


def fit(rows, **run):
    run = Run(vectors=load_starter("vectors"), **run)
    return train(rows, DiscriminativeOptions(), run), run.metrics


def rows_of(**states):
    return [{"word": word, "state": state} for state in states for word in states[state].split()]


@pytest.fixture(scope="module")
def starter():
    return load_starter("lexicon")


@pytest.fixture(scope="module")
def tickets():
    with Path(__file__).parents[2].joinpath("examples/lexicon.csv").open() as file:
        return fit([*csv.DictReader(file), {"word": "charged twice", "state": "billing"}])[0]


def polarities(lexicon, *texts):
    return [result["polarity"] for result in analyze(lexicon, texts)]


def marked(lexicon, text):
    spans = analyze(lexicon, [text])[0]["spans"]
    return [(text[span["start"] : span["end"]], span["state"], span["negated"]) for span in spans]


def scored(lexicon, words, language=None):
    return answers.score(Choice(Versioned("a@1", "lexicon", lexicon), language=language), words)


@pytest.mark.parametrize(
    "ascending",
    [
        "very bad|bad|slightly bad|a table|not bad|good|very good|VERY GOOD!",
        "очень плохая|плохая|стол|не плохая|хорошая|очень хорошая",
        "not good|not very good|a table",
        "It isn't good|Not today. It is good",
        "No, it is bad|No problems at all",
        "good but slow and ugly|slow and ugly but good",
        "красиво, но неудобно|стол|неудобно, но красиво",
        "too long|long",
        "It doesn't fit|the weather|trouble-free",
        "😡|:(|http://example.com/bad|👍🏽",
        "It is kind of a table|It is kind",
        "a table|not only good",
        "The war was long|Die Reise war lang|Die Reise war gut",
        "ничего хорошего|стол|никаких проблем",
        "не могу похвалить|стол|не могу не похвалить",
        "какое горе|горы и дороги|хорошие дороги",
        "iyi değil|masa|iyi",
        "never been happy|a table|happy|Never been happier",
        "I never had such awful service|a table|I never had awful service",
        "It will never get better|a table|It couldn't be better",
        "Никогда не был счастлив|стол|Никогда не был так счастлив",
        "Ich war nie zufrieden|Tisch|Ich war noch nie so zufrieden",
        "They never fixed the problem|a table|They fixed the problem",
        "It undermines freedom|It undermines|freedom",
        "I wish it were comfortable|a table|I wish you luck",
        "ничего не работает|стол|никогда не пожалеете",
        "pretty bad|a table|pretty good",
        "удовольствия нет|стол|проблем с доставкой не было",
        "Хороший товар, нет коробки и плохой шнур|Хороший товар",
        "Das gefällt mir nicht|Wir wohnen in Bad Homburg|Das gefällt mir",
        "Llegó con problemas|mesa|Llegó sin problemas",
        "The death toll is rising|The toll road is open|Das Gerät ist wirklich toll",
        "cant sleep|a table|cant wait",
        "маған ұнамады|маған ұнады",
    ],
)
def test_context_orders_polarities(starter, ascending):
    found = polarities(starter, *ascending.split("|"))
    assert found == sorted(set(found))


def test_spans_point_into_the_text_as_sent(starter):
    text = "😀 Cafe\u0301s:\r\nnot clean, a WASTE of money. Ужа́сная еда"
    assert marked(starter, text) == [
        ("😀", "positive", False),
        ("clean", "positive", True),
        ("WASTE of money", "negative", False),
        ("Ужа́сная", "negative", False),
    ]


@pytest.mark.parametrize("text", ["The meeting is on Tuesday.", "Мы ехали по дороге через горы."])
def test_a_plain_text_has_no_spans(starter, text):
    assert marked(starter, text) == []


def test_a_lexicon_of_topics_has_amounts_and_no_polarity(tickets):
    found, denied = analyze(tickets, ["I was charged twice by hackers", "There were no hackers"])
    assert found["polarity"] is None
    assert min(found["states"]["billing"], found["states"]["security"]) > 0.5
    assert ("charged twice", "billing", False) in marked(tickets, "I was charged twice")
    assert denied["states"]["security"] == 0 and denied["spans"][0]["negated"]


def test_a_long_text_is_the_sum_of_its_sentences_and_its_spans_can_be_cut(starter):
    sentence = "The room was not at all clean. "
    one, many = analyze(starter, [sentence, sentence * 5000], max_spans=4000)
    assert many["states"]["negative"] == pytest.approx(5000 * one["states"]["negative"], rel=1e-3)
    assert [span["start"] for span in many["spans"]] == [24 + 31 * n for n in range(4000)]


@given(st.lists(TEXTS, max_size=4))
def test_a_text_is_read_the_same_in_any_batch(starter, texts):
    for text, result in zip(texts, analyze(starter, texts), strict=True):
        assert analyze(starter, [text]) == [result]
        for span in result["spans"] or []:
            assert 0 <= span["start"] < span["end"] <= len(text) and span["weight"] > 0
        assert result["reason"] or -1 <= result["polarity"] <= 1


def test_score_reads_negation_and_emoji(starter):
    words = ["not good", "не очень хороший", "😡", "бақытсыз", "faydasız", "not bad", ":-)"]
    found = [result["state"] for result in scored(starter, words)]
    assert found == ["negative"] * 5 + ["positive"] * 2


def test_a_negated_word_never_gets_its_roots_state():
    lexicon, _ = fit(
        rows_of(
            joy="joy happy cheer delight glad радость радостный mutlu",
            fear="fear afraid terror panic dread страх страшный korku",
            trust="trust loyal faith honest reliable доверие надёжный güven",
        )
    )
    negated = {
        "joy": "joyless unhappy cheerless безрадостный mutsuz",
        "fear": "fearless unafraid бесстрашный нестрашный korkusuz",
        "trust": "distrust disloyal faithless dishonest unreliable недоверие ненадёжная güvensiz",
    }
    for state, words in negated.items():
        assert state not in [result["state"] for result in scored(lexicon, words.split())]
        assert analyze(lexicon, [words])[0]["states"][state] == 0


def test_a_language_that_the_vectors_lack_gets_a_reason(starter):
    for result in (*scored(starter, ["huzuni"], "sw"), *scored(starter, ["슬픔"])):
        assert result["scores"] is None and "`encoder`" in result["reason"]
    assert scored(starter, ["ledsen"], "sv")[0]["state"] == "negative"
    assert '"sw"' in analyze(starter, ["Safi sana"], "sw")[0]["reason"]
    assert polarities(starter, "오늘은 정말 슬픈 날이었다", "I miss Ryszard Wojtyszko") == [
        None,
        pytest.approx(0, abs=0.3),
    ]


def test_a_training_on_words_that_the_vectors_lack_names_the_way_out():
    rows = rows_of(
        positive="furaha upendo amani tumaini baraka shangwe ushindi fadhili heshima nzuri",
        negative="huzuni hasira chuki hofu maumivu uchungu msiba wasiwasi ukatili aibu",
    )
    with pytest.raises(TrainingError, match=r"do not cover these words.*options\.vectors"):
        fit(rows)


def test_a_deadline_fits_fewer_words_keeps_all_and_refuses_a_model_of_chance(starter):
    examples = zip(starter.examples, starter.members[:, starter.poles[0]], strict=True)
    rows = [{"word": word, "state": "up" if up else "other"} for word, up in examples]
    lexicon, metrics = fit(rows, max_seconds=1e-9)
    assert metrics["fitted_words"] < len(lexicon.examples) == len(rows)
    with pytest.raises(TrainingError, match="ran out of time"):
        fit([row | {"state": str(at % 2)} for at, row in enumerate(rows)], max_seconds=1e-9)


@pytest.mark.parametrize(
    "text",
    ["(see note (a))", "f(g(h(x)))", "1.5 stars", "1/5 stars", "1 out of 5 stars", "1 из 5 звезд"],
)
def test_nested_brackets_and_a_ratings_scale_are_no_praise(starter, text):
    assert polarities(starter, text)[0] <= 0 < min(polarities(starter, "(a) так))", "5 stars"))


def test_a_reply_lists_a_bounded_number_of_spans(starter, monkeypatch):
    monkeypatch.setattr("models.findings._FREE_FINDINGS", 2)
    operation, choice = OPERATIONS["lexicon/analyze"], Choice(Versioned("a@1", "lexicon", starter))
    assert operation.run(operation.request(texts=["good bad good"], max_spans=2), choice)
    with pytest.raises(TooLargeError, match="more than 2 spans"):
        operation.run(operation.request(texts=["good bad good"]), choice)
