import random

import numpy as np
import pytest

from models.arrays import unit_rows
from models.cancellation import CancellationToken, Cancelled
from models.choice import Choice, Versioned
from models.errors import InputError
from models.lexicon import answers, polarity, quantisation
from models.lexicon.discriminative import train
from models.lexicon.model import Lexicon
from models.lexicon.prototypes import train_centroid, train_quantised
from models.lexicon.task import TASK, DiscriminativeOptions, QuantisedOptions
from models.starters.catalogue import load_starter
from models.task import VectorOptions
from models.training.run import Run
from models.vectors.table import build_table
from models.weights import Weights

METHODS = pytest.mark.parametrize("method", [train, train_quantised, train_centroid])
# Words lie around one axis each; "both" lies between two, and "plain" along none.
AXES = np.eye(16)
CENTRES = {"warm": AXES[0], "cold": AXES[1], "east": AXES[2], "west": -AXES[2]}
CENTRES |= {"both": AXES[0] + AXES[1]}


def named(group, start=0, stop=30):
    return [f"{number:03}{group}" for number in range(start, stop)]


def rows_of(**states):
    return [
        {"word": word, "state": state}
        for state, groups in states.items()
        for group in groups.split()
        for word in named(group)
    ]


@pytest.fixture(scope="module")
def table():
    chance = np.random.default_rng(0)
    keys = [word for group in CENTRES for word in named(group, 0, 40)] + named("plain", 0, 400)
    grouped = np.repeat(list(CENTRES.values()), 40, axis=0) + chance.normal(0, 0.1, (200, 16))
    plain = chance.normal(size=(400, 16)) * ([0.2] * 3 + [1] * 13)
    return build_table(keys, unit_rows(np.concatenate([grouped, plain])))


def fit(method, rows, table, max_seconds=None, **options):
    run = Run(
        vectors=table, starter_vectors=lambda: load_starter("vectors"), max_seconds=max_seconds
    )
    kind = DiscriminativeOptions if method is train else QuantisedOptions
    saved = method(rows, kind(**options), run).save()
    assert all(np.isfinite(array).all() for array in saved.arrays.values())
    return Lexicon(Weights.from_bytes(saved.to_bytes()), table), run.metrics


def scored(lexicon, words):
    return answers.score(Choice(Versioned("test@1", "lexicon", lexicon)), words)


def states(lexicon, words):
    return [result["state"] for result in scored(lexicon, words)]


@METHODS
def test_new_words_get_their_state_and_plain_ones_none(method, table):
    lexicon, metrics = fit(method, rows_of(hot="warm", icy="cold"), table)
    assert states(lexicon, named("warm", 30, 40)) == ["hot"] * 10
    assert states(lexicon, named("cold", 30, 40)) == ["icy"] * 10
    assert set(states(lexicon, named("plain", 0, 50))) == {None}
    assert metrics["balanced_accuracy"] == 1 and metrics["suspects"] == []


@METHODS
def test_an_example_in_the_wrong_state_is_listed(method, table):
    rows = [*rows_of(hot="warm", icy="cold"), {"word": "035warm", "state": "icy"}]
    (suspect,) = fit(method, rows, table)[1]["suspects"]
    assert (suspect["word"], suspect["state"], suspect["suggested"]) == ("035warm", "icy", "hot")


@METHODS
def test_the_order_of_the_rows_changes_nothing(method, table):
    rows = rows_of(hot="warm", icy="cold")
    first = fit(method, rows, table)[0].save().to_bytes()
    random.Random(0).shuffle(rows)
    assert fit(method, rows, table)[0].save().to_bytes() == first


@METHODS
@pytest.mark.parametrize("count", [1, 2])
def test_one_word_a_state_is_enough(method, count, table):
    rows = [{"word": "000warm", "state": "hot"}, {"word": "000cold", "state": "icy"}][:count]
    assert states(fit(method, rows, table)[0], ["001warm", "001plain"]) == ["hot", None]


@METHODS
def test_a_passed_deadline_still_gives_a_model(method, table):
    lexicon, _ = fit(method, rows_of(hot="warm", icy="cold"), table, max_seconds=1e-9)
    assert states(lexicon, ["035cold"]) == ["icy"]


def test_an_emoji_has_no_scores_where_the_vectors_lack_its_word(table):
    lexicon, _ = fit(train_centroid, rows_of(hot="warm", icy="cold"), table)
    assert scored(lexicon, ["😡"])[0]["scores"] is None


def test_a_word_may_be_in_several_states(table):
    lexicon, _ = fit(train, rows_of(hot="warm both", icy="cold both", far="east"), table)
    both, warm = (result["scores"] for result in scored(lexicon, ["035both", "035warm"]))
    assert min(both["hot"], both["icy"], warm["hot"]) > 0.8
    assert max(both["far"], warm["icy"]) < 0.2


def test_strength_is_learned_from_the_rows_that_give_it(table):
    given = {"warm": "1", "east": "4,0", "cold": ""}
    rows = rows_of(hot="warm east", icy="cold")
    rows = [row | {"strength": given[row["word"][3:]]} for row in rows]
    lexicon, metrics = fit(train, rows, table)
    found = [result["strength"] for result in scored(lexicon, ["035warm", "035east", "000plain"])]
    assert found == [pytest.approx(1, abs=0.4), pytest.approx(4, abs=0.4), None]
    assert metrics["strength_error"] < metrics["strength_baseline_error"] / 3


def test_examples_keep_their_state_and_an_empty_state_is_none(table):
    rows = rows_of(hot="warm", icy="cold")
    rows += [{"word": "000Plain", "state": "hot"}, {"word": "035warm", "state": ""}]
    assert states(fit(train, rows, table)[0], ["000PLAIN", "035warm"]) == ["hot", None]


def test_a_few_examples_of_good_and_bad_judge_words_on_other_topics():
    given = {"up": "tasty delicious superb", "down": "bankrupt fraud awful"}
    rows = [{"word": word, "state": state} for state in given for word in given[state].split()]
    good = "profitable wealthy solvent prosperous thriving reputable punctual lawful".split()  # noqa: SIM905
    bad = "rancid stale inedible nauseating greasy stinking soggy moldy".split()  # noqa: SIM905
    lexicons = (fit(method, rows, load_starter("vectors"))[0] for method in (train, train_centroid))
    ours, centroid = (
        np.sum(lexicon.judge(bad + good).scores.argmax(axis=1) == np.repeat([0, 1], 8))
        for lexicon in lexicons
    )
    assert centroid < 12 < ours


def test_only_contrasts_that_follow_the_polarity_lean_toward_it():
    across, partly = (np.array([row, -row]) for row in (AXES[1], AXES[0] + AXES[1]))
    assert polarity.shrink_to_axis(across, AXES[0], 10) == pytest.approx(across)
    assert polarity.shrink_to_axis(partly, AXES[0], 10)[0] == pytest.approx(6 * AXES[0] + AXES[1])


def test_a_centroid_is_the_mean_of_its_words(table):
    arrays = fit(train_centroid, rows_of(hot="warm", icy="cold"), table)[0].save().arrays
    words = table.word_vectors(named("warm"))
    assert arrays["prototypes"][0] == pytest.approx(unit_rows(words.mean(axis=0)), abs=1e-6)


@pytest.mark.parametrize("distance", ["divergence", "divergence-cosine", "l1-cosine"])
def test_a_state_in_several_places_grows_prototypes(distance, table):
    rows = rows_of(apart="east west warm", between="both")
    lexicon, metrics = fit(train_quantised, rows, table, distance=distance)
    assert 2 < metrics["prototypes"] <= 16
    unseen = [word for group in ("east", "west", "warm") for word in named(group, 30, 40)]
    single, metrics = fit(train_quantised, rows, table, max_prototypes=1)
    assert metrics["prototypes"] == 2
    missed, by_single = (m.judge(unseen).scores.argmax(axis=1).sum() for m in (lexicon, single))
    assert missed <= 2 < by_single


@pytest.mark.parametrize(
    ("gates", "own", "pulled", "pushed"),
    [
        ((0.9, 0.9), 0, True, False),
        ((0.7, 0.9), 0, False, False),
        ((0.7, 0.5), 0, False, True),
        ((0.5, 0.9), 1, False, True),
    ],
)
def test_pulls_and_pushes_are_gated(gates, own, pulled, pushed):
    word, before = np.array([[0.8, 0.6]]), np.eye(2)
    after, members = before.copy(), np.eye(2, dtype=bool)[[own]]
    turns = np.array([[0, own]])
    quantisation.run_pass(word, members, turns, after, np.arange(2), gates, 0.1, 0, 1.0)
    steps = np.where(members[0], 0.1 * pulled, -0.1 * pushed)[:, None]
    assert after == pytest.approx(before + steps * (word - before))


def test_late_steps_follow_the_formula_and_are_bounded():
    word, prototype, cosine = np.array([0.6, -0.8, 0.0]), np.array([0.1, 0.2, 0.3]), -0.27
    u, v = (word + 1) / 2, (prototype + 1) / 2
    div = (u - v) * np.log(u / v)
    distances = {
        quantisation.DIVERGENCE: div.sum(),
        quantisation.DIVERGENCE_COSINE: div.sum() / (1 + cosine),
        quantisation.L1_COSINE: np.abs(u - v).sum() / (1 + cosine),
    }
    for rule, distance in distances.items():
        steps = quantisation.late_steps(word, prototype, cosine, 0.01, rule, 1.0)
        assert steps == pytest.approx(0.01 * (1 - div.max() / 2 - div / 2) / distance)
        assert quantisation.late_steps(word, word, 1.0, 0.01, rule, 1.0).max() == 0.5


def test_an_evaluation_matches_states_in_any_case_and_names_a_strange_one(table):
    lexicon, _ = fit(train_centroid, rows_of(hot="warm", icy="cold"), table)
    given = {"035warm": "HOT", "036warm": "icy", "000cold": "icy", "000plain": ""}
    metrics = answers.evaluate(lexicon, [{"word": w, "state": s} for w, s in given.items()])
    assert metrics["balanced_accuracy"] == 0.75
    assert (metrics["words_seen_in_training"], metrics["neutral_without_state"]) == (1, 1)
    with pytest.raises(InputError, match=r'no state "damp"\. It has hot, icy'):
        answers.evaluate(lexicon, [{"word": "a", "state": "damp"}])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"word": " ", "state": "a"}, {"word": "b", "state": ""}], "has 0 different values"),
        ([{"word": "a", "state": str(n)} for n in range(101)], "1 to 100 states"),
        ([{"word": "a", "state": "b", "strength": s} for s in ("high", "2")], "row 1.*strength="),
        ([{"word": "a", "state": "b", "strength": "1e999"}], '"1e999" in row 1'),
        ([{"word": "a" * 257, "state": "b"}], "257 characters in row 1"),
        ([{"word": "a", "state": "b"}] * 100_001, "takes 100,000"),
    ],
)
def test_bad_rows_are_refused_at_submission(rows, message):
    with pytest.raises(InputError, match=message):
        TASK.methods["discriminative"].check(rows, VectorOptions())


@pytest.mark.parametrize("name", ["members", "slopes", "prototypes", "firsts"])
def test_damaged_weights_are_refused(name, table):
    weights = fit(train_centroid, rows_of(hot="warm", icy="cold"), table)[0].save()
    with pytest.raises(InputError, match="weights are damaged"):
        Lexicon(Weights(weights.arrays | {name: weights.arrays[name][:1]}, weights.config), table)


def test_a_long_ranking_agrees_with_the_scores_and_can_be_cancelled(table):
    lexicon = fit(train_centroid, rows_of(hot="warm", icy="cold"), table)[0]
    words = named("other", 0, 5000) + named("cold", 30, 40)
    scores = dict(zip(words, lexicon.judge(words).scores[:, 1], strict=True))
    assert dict(lexicon.rank(1, words)) == pytest.approx(scores)
    with pytest.raises(Cancelled):
        CancellationToken(cancelled=True).run(lambda: lexicon.rank(1, words))
