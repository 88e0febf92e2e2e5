from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import InputError
from models.kernels.code_points import to_code_points
from models.starters.catalogue import load_starter, starter_weights
from models.training.run import Run
from models.vocabulary.channel import STEPS_PER_NAT, build_channel, edit_costs
from models.vocabulary.index import Vocabulary
from models.vocabulary.signatures import smallest
from models.vocabulary.task import IndexOptions, check
from models.vocabulary.training import evaluate, train
from models.weights import Weights


def counted(**counts):
    return [{"word": word, "count": str(count)} for word, count in counts.items()]


def build(rows, **options):
    return train(rows, IndexOptions(**options), Run(starter_weights=starter_weights))


def firsts(vocabulary, words):
    return [found[0]["word"] for found in vocabulary.similar(words)]


@pytest.mark.parametrize(
    ("language", "pairs"),
    [
        ("en", "recieve:receive teh:the Nessesary:necessary fone:phone sooooon:soon didnt:didn't"),
        ("en", "citys:cities realy:really doesnt:doesn't happend:happened"),
        ("ru", "карова:корова щастье:счастье хочеца:хочется ктото:кто-то обьяснить:объяснить"),
    ],
)
def test_starters_correct_by_sound_and_by_slip(language, pairs):
    typed, meant = zip(*(pair.split(":") for pair in pairs.split()), strict=True)
    assert firsts(load_starter(f"vocabulary-{language}"), typed) == list(meant)


def test_a_rare_listed_word_comes_before_its_commoner_neighbour():
    assert load_starter("vocabulary-en").similar(["ferryman"])[0][0]["word"] == "ferryman"


@pytest.mark.parametrize(
    ("language", "words"),
    [("en", "ferrymen ferryman's 24/7 2020 a@b.org"), ("ru", "пылесосами сингулярностью шофёрами")],
)
def test_a_right_word_that_is_not_listed_comes_first_as_itself(language, words):
    vocabulary = load_starter(f"vocabulary-{language}")
    for word, (first, second) in zip(
        words.split(), vocabulary.similar(words.split(), 2), strict=True
    ):
        assert (first["word"], first["known"], second["known"]) == (word, False, True)
        assert first["score"] > 0.9


def test_another_model_number_is_not_a_slip_but_another_spelling_of_it_is():
    catalogue = build([{"word": word} for word in ("RTX 4070", "WH-1000XM5", "iPhone 15")])
    typed = ["rtx 4080", "wh-1000xm4", "rtx 407", "rtx4070", "wh1000xm5", "iphnoe 15"]
    assert firsts(catalogue, typed) == [*typed[:3], "RTX 4070", "WH-1000XM5", "iPhone 15"]


def test_noise_and_joined_words_get_no_confident_answer():
    for found in load_starter("vocabulary-en").similar(["xqzzyv", "coffeetable"]):
        assert found[0]["known"] and found[0]["score"] < 0.2


def test_spelt_out_umlauts_are_found():
    typed, meant = ["groesse", "tuer", "schoen"], ["Größe", "Tür", "schön"]
    assert firsts(load_starter("vocabulary-de"), typed) == meant


def test_every_listed_word_is_its_own_first_result():
    vocabulary = load_starter("vocabulary-en")
    assert firsts(vocabulary, vocabulary.words[::50]) == vocabulary.words[::50]


@given(st.lists(st.text(max_size=20), max_size=4), st.integers(1, 30))
def test_scores_are_probabilities_best_first_and_the_same_in_any_batch(words, limit):
    vocabulary = load_starter("vocabulary-en")
    for word, found in zip(words, vocabulary.similar(words, limit), strict=True):
        scores = [each["score"] for each in found]
        assert len(found) == (limit if any(map(str.isalnum, word)) else 0)
        assert scores == sorted(scores, reverse=True) and sum(scores) <= 1 + 1e-9
        assert [found] == vocabulary.similar([word], limit)


@given(st.text("abc", min_size=1, max_size=6), st.text("abc", min_size=1, max_size=6))
def test_the_channel_equals_a_plain_search_over_its_edits(typed, meant):
    edits = {("ab", "c"): 1, ("c", "ba"): 1, ("a", "b"): 2, ("bc", ""): 3}
    plain = {(x, y): 7.6 for x in "abc" for y in "abc"} | {(x, x): 0 for x in "abc"}
    plain |= {(x + y, y + x): 4.8 for x in "abc" for y in "abc"} | edits

    @cache
    def least(i, j):
        ways = [
            least(i - len(x), j - len(y)) + round(cost * STEPS_PER_NAT)
            for (x, y), cost in plain.items()
            if meant[:i].endswith(x) and typed[:j].endswith(y)
        ]
        ways += [least(i - 1, j) + round(4.6 * STEPS_PER_NAT)] if i else []
        ways += [least(i, j - 1) + 7 * STEPS_PER_NAT] if j else []
        return min(ways, default=0)

    # Doubled letters and equal ends have rules of their own.
    doubled = any(2 * letter in word for letter in "abc" for word in (typed, meant))
    letters, channel = to_code_points([typed])[0], build_channel(edits)
    (found,) = edit_costs(letters, np.array([0]), *to_code_points([meant]), channel)
    assert (found == 0) == (typed == meant)
    if not doubled and typed[0] != meant[0] and typed[-1] != meant[-1]:
        assert found == least(len(meant), len(typed)) + STEPS_PER_NAT


@given(st.lists(st.integers(1, 255), min_size=1, max_size=300), st.integers(1, 20))
def test_selection_equals_sorting(scores, wanted):
    found = smallest(np.array(scores + [0] * 32, np.uint8), len(scores), wanted)
    assert sorted(scores[place] for place in found) == sorted(scores)[:wanted]


def test_counts_decide_between_equally_near_words():
    assert firsts(build(counted(bat=90, cat=1)), ["ﬅat"]) == ["bat"]
    assert firsts(build(counted(bat=1, cat=90)), ["ﬅat"]) == ["cat"]


def test_edits_cost_less_where_the_consonants_sound_the_same():
    # Each is two unlisted replacements away, and "k" for "z" keeps the sound's class.
    assert firsts(build(counted(kakal=1, lalal=2)), ["zazal"]) == ["kakal"]


def test_cases_merge_and_words_are_ranked():
    assert build(counted(paris=2, Paris=3, rome=4, oslo=0)).words == ["Paris", "rome", "oslo"]
    assert build([{"text": "b a, a; c c c"}], max_words=2).words == ["c", "a"]
    assert build(counted(a="1 200", b="1199.5", c="0,5"), min_count=1).words == ["a", "b"]


@pytest.mark.parametrize("count", ["many", "-1", "nan", "inf", "1,200"])
def test_a_bad_count_is_named(count):
    with pytest.raises(InputError, match=f'"{count}" in row 2'):
        check(counted(a=1, b=count), IndexOptions())


def test_evaluation_counts_first_places():
    rows = [{"typed": "hous", "meant": meant} for meant in ("House", "mouse", "absent", "house")]
    found = evaluate(build(counted(house=1, mouse=1)), rows)
    assert found == {"misspellings": 4, "first": 0.5, "in_first_ten": 0.75}


def test_damaged_weights_are_refused():
    arrays = build(counted(a=1, b=2)).save().arrays
    with pytest.raises(InputError, match="damaged"):
        Vocabulary(Weights(arrays | {"counts": np.array([1.0])}))
