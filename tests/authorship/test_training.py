from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from models.authorship.a2d import model as a2d
from models.authorship.a2d import training as a2d_training
from models.authorship.corpus import read_works, sample_passages
from models.authorship.evaluation import evaluate
from models.authorship.genres import with_genres
from models.authorship.stylometric import storage, training
from models.authorship.stylometric.background import Adaptation
from models.authorship.stylometric.known_genres import GenreSamples
from models.authorship.task import A2dOptions, StylometricOptions, check
from models.authorship.tokens import tokenise
from models.authorship.trials import auc, draw_pairs, pair_metrics
from models.authorship.verification import verify
from models.errors import InputError, TrainingError
from models.training.run import Run
from models.weights import Weights
from tests.authorship.writers import library, named, write


def train(rows, run=None):
    return training.train(rows, StylometricOptions(), run or Run())


@pytest.fixture(scope="module")
def network():
    options = A2dOptions(steps=40, calibration_pairs=6)
    return a2d.load(a2d_training.train(library(4, 2, 2000), options, Run()).save())


def test_training_is_repeatable_and_reports_held_out_figures():
    run = Run()
    assert train(library(6), run).save().to_bytes() == train(library(6)).save().to_bytes()
    assert run.metrics["held_out"]["500"]["auc"] > 0.9


def test_an_expired_training_still_gives_a_model():
    model = named(train(library(8), Run(max_seconds=1e-9)))
    assert verify(model, [write(100, 0)], write(100, 1))["probability"] > 0.5


@pytest.mark.parametrize("method", [(training, StylometricOptions), (a2d_training, A2dOptions)])
def test_a_training_stops_reading_when_its_time_is_up(method):
    module, options = method
    rows = ({"author": str(n % 9), "text": f"{n} " + "word " * 1000} for n in range(2000))
    with pytest.raises(TrainingError, match="out of time while reading"):
        module.train(rows, options(), Run(max_seconds=1e-9))
    assert len(list(rows)) > 1500


def test_time_that_runs_out_after_the_last_row_stops_the_reading_too():
    run = Run(max_seconds=600)

    def rows():
        yield from ({"author": str(n), "text": f"{n} " + "word " * 200_000} for n in range(2))
        run.started -= 600

    with pytest.raises(TrainingError, match="out of time while reading"):
        read_works(rows(), run)


@pytest.mark.parametrize(("authors", "works", "words"), [(2, 1, 200), (2, 1, 900), (3, 3, 400)])
def test_a_tiny_corpus_trains_but_gives_no_verdict(authors, works, words):
    model = storage.load(train(library(authors, works, words)).save())
    result = verify(named(model), [write(100, 0)], write(100, 1))
    assert result["verdict"] == "undecided"
    assert "fewer than 4 authors" in result["reason"]


def test_short_rows_are_joined_and_copies_dropped():
    rows = library(2, works=10, words=50)
    assert [work.tokens.words for work in read_works(rows + rows)] == [200] * 4


def test_too_little_text_is_refused():
    with pytest.raises(InputError, match='one value, "writer 0"'):
        check(library(1), StylometricOptions())
    with pytest.raises(TrainingError, match="200 words"):
        train(library(3, works=1, words=20))


def test_pairs_never_come_from_one_work():
    _, owners = sample_passages(read_works(library(3)), 200, 100)
    first, second, same = draw_pairs(owners, 50, np.random.default_rng(0))
    assert same.sum() == (~same).sum() == 50
    for one, other, kind in zip(first, second, same, strict=True):
        assert owners[one] is not owners[other]
        assert kind == (owners[one].author == owners[other].author)


def two_genres(first_author=0):
    """Short texts, so that authors are hard to tell apart and genres are not."""
    return [
        {
            "author": str(author),
            "genre": "ab"[author % 2],
            "text": write(author, work, 200, genre=1 + author % 2),
        }
        for author in range(first_author, first_author + 32)
        for work in range(3)
    ]


def test_genres_are_found_where_there_are_several_and_only_there():
    unnamed = [row | {"genre": ""} for row in two_genres()]
    works = read_works(two_genres())
    found = with_genres(read_works(unnamed))
    assert len({(a.genre, b.genre) for a, b in zip(works, found, strict=True)}) == 2
    assert len({work.genre for work in found}) == 2
    assert {work.genre for work in with_genres(read_works(library(32, words=200)))} == {""}


@pytest.mark.parametrize("column", [{}, {"genre": ""}], ids=["named", "unnamed"])
def test_metrics_of_mixed_genres_hold_within_a_genre(column):
    run = Run()
    model = train([row | column for row in two_genres()], run)
    measured = evaluate(model, [row for row in two_genres(100) if row["genre"] == "a"])
    assert len(run.metrics["genres"]) == 2
    assert measured["wrong"] < 0.08
    assert measured["auc"] == pytest.approx(run.metrics["held_out"]["200"]["auc"], abs=0.06)


def test_a_model_for_other_genres_gives_verdicts_on_them():
    options = StylometricOptions(other_genres=True)
    measured = evaluate(training.train(two_genres(), options, Run()), library(16, words=200))
    assert measured["decided"] > 0.1
    assert measured["wrong"] < 0.08
    stray = {"author": "nobody", "text": write(50, 0)}
    for rows in library(6), [*(row | {"genre": "a"} for row in library(6)), stray]:
        with pytest.raises(TrainingError, match="two genres"):
            training.train(rows, options, Run())


def test_a_sample_of_a_genre_keeps_its_look_from_passing_for_likeness():
    works, options = read_works(library(8)), StylometricOptions()
    sample = tokenise(" ".join(write(author, 0, 200, genre=1) for author in range(200, 240)))
    strangers = [tokenise(write(author, 0, genre=1)) for author in (100, 101)]
    without, damped = (
        training.uncalibrated(works, options, samples).styles(strangers).vectors.prod(axis=0).sum()
        for samples in (GenreSamples(), GenreSamples([sample]))
    )
    assert damped < without / 2


def test_a_genre_that_others_draft_gets_no_verdicts_from_the_line_of_another():
    def drafted(first_author):
        """In genre b, every work has a writer of its own."""
        return [
            row | {"text": write(1000 + 3 * first_author + at, 0, 200, genre=2)}
            if row["genre"] == "b"
            else row
            for at, row in enumerate(two_genres(first_author))
        ]

    model = storage.load(train(drafted(0)).save())
    own, staff = (evaluate(model, [r for r in drafted(100) if r["genre"] == g]) for g in "ab")
    assert own["decided"] > 0.4
    assert staff["wrong"] < 0.08


def test_cllr_is_one_bit_for_no_knowledge():
    same = np.array([True, False, False])
    assert pair_metrics(np.full(3, 0.5), same)["cllr"] == 1
    assert pair_metrics(np.array([0.25, 0.5, 0.5]), same)["cllr"] == 1.5


def test_auc_equals_scikit_learns():
    random = np.random.default_rng(0)
    scores, same = random.integers(9, size=200), random.random(200) < 0.3
    assert auc(scores, same) == pytest.approx(roc_auc_score(same, scores))


def test_evaluation_scores_a_datasets_pairs(trained):
    metrics = evaluate(trained.only.model, library(20)[42:])
    assert metrics["auc"] > 0.95
    assert metrics["wrong"] < 0.08
    assert evaluate(trained.only.model, library(2, works=1))["auc"] is None


@pytest.mark.parametrize(
    "name", ["mean", "drifts", "damping", "view.words", "odds", "background_odds"]
)
def test_damaged_weights_are_refused(trained, name):
    weights = trained.only.model.save()
    with pytest.raises(InputError, match="damaged"):
        storage.load(
            Weights(weights.arrays | {name: weights.arrays[name][..., :-1]}, weights.config)
        )


def with_config(weights, **changes):
    return Weights(weights.arrays, weights.config | changes)


def test_a_verdict_needs_the_probability_that_the_weights_hold(trained):
    weights, pair = trained.only.model.save(), ([write(100, 0)], write(100, 1))
    assert verify(trained, *pair)["verdict"] == "same"
    strict = verify(named(storage.load(with_config(weights, confident=0.9999))), *pair)
    assert strict["verdict"] == "undecided"
    assert "0.9999" in strict["reason"]


def test_a_threshold_that_is_no_probability_over_a_half_is_refused(trained, network):
    for model, load in (trained.only.model, storage.load), (network, a2d.load):
        for wrong in 0.5, 1, "high", None:
            with pytest.raises(InputError, match="damaged"):
                load(with_config(model.save(), confident=wrong))


def test_a2d_weights_without_a_threshold_get_the_one_they_were_made_with(network):
    weights = network.save()
    del weights.config["confident"]
    assert a2d.load(weights).confident == 0.77


@pytest.mark.parametrize("name", vars(Adaptation()))
def test_a_background_is_read_with_the_numbers_that_the_weights_hold(trained, name):
    weights = trained.only.model.save()
    stored = weights.config["adaptation"]

    def log_odds(adaptation):
        model = storage.load(with_config(weights, adaptation=adaptation))
        styles = model.styles([tokenise(write(author, 0, 300)) for author in range(100, 112)])
        return model.log_odds(styles[:1], styles[1:2], model.background(styles[:])).item()

    assert log_odds(stored) != log_odds(stored | {name: 4 * stored[name]})


def test_disagree_parts_two_writers_better_than_one(network):
    first, same, other = (tokenise(write(*key, 4000)) for key in ((100, 0), (100, 1), (101, 0)))
    assert network.disagreement(first, other) > network.disagreement(first, same) + 0.1


def test_a2d_answers_alike_in_concurrent_threads_and_leaves_the_filter_frozen(network):
    before = network.save().to_bytes()
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda _: verify(named(network), [write(9, 0)], write(8, 0)), "ab"))
    assert results[0] == results[1]
    assert 0 < results[0]["probability"] < 1
    assert network.save().to_bytes() == before
    assert np.linalg.norm(network.embed(["a few words", ""]), axis=1) == pytest.approx([1, 0])
