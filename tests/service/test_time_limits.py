"""`max_seconds`, and what a long job may hold up."""

import time

import numba
import numpy as np
import pytest

from app.store import leases
from app.store.tables import Job
from models.errors import TrainingError
from models.training.baselines import check_fit_for_use
from models.training.metrics import classification_metrics, regression_metrics, tag_metrics
from models.training.run import Run
from tests.cluster import children
from tests.servers import eventually
from tests.service.samples import WORDS, submit_long, train_quick
from workers.time_limit import TimeLimit


def classified(*predicted):
    """The metrics of three rows of "a" and one of "b". No row has the label "c"."""
    return classification_metrics("abc", np.array([0, 0, 0, 1]), np.eye(3)[list(predicted)])


def tagged(probabilities):
    return tag_metrics("ab", np.eye(2, dtype=bool), probabilities, np.full(2, 0.5))


def scored(*scores):
    return regression_metrics(np.array([0.0, 2.0]), np.array(scores))


@pytest.mark.parametrize(
    ("useless", "useful"),
    [
        (classified(0, 0, 0, 0), classified(0, 1, 1, 1)),
        (tagged(np.ones((2, 2))), tagged(np.eye(2))),
        (scored(1, 1), scored(0.5, 1.5)),
        ({"auc": 0.5}, {"auc": 0.6}),
        ({"word_error": 1.0}, {"word_error": None}),
        (
            {"perplexity": 900, "unigram_perplexity": 800},
            {"perplexity": 700, "unigram_perplexity": 800},
        ),
    ],
)
def test_only_a_model_that_is_cut_short_and_no_better_than_guessing_fails(useless, useful):
    with pytest.raises(TrainingError, match=r"ran out of time.*max_seconds"):
        check_fit_for_use(Run(max_seconds=1e-9, metrics=useless))
    check_fit_for_use(Run(max_seconds=1e-9, metrics=useful))
    for ample in (None, 1000):
        check_fit_for_use(Run(max_seconds=ample, metrics=useless))


@pytest.mark.parametrize(("seconds", "bound"), [(2, 12), (1000, 1200)])
def test_the_bound_is_within_a_fifth_or_ten_seconds_and_compiling_is_free(seconds, bound):
    run, allowed = Run(max_seconds=seconds), []
    started = run.started
    with TimeLimit(run, import_seconds=2, allow=allowed.append):
        numba.njit(lambda: 1)()
    assert [each is None for each in allowed] == [False, True, False, True]
    assert seconds < allowed[0] < bound - 2
    assert started < run.started < time.monotonic()


def test_a_short_job_passes_a_long_one_and_a_stuck_one_is_stopped_in_time(api):
    stuck = api.submit("words", WORDS, "dense", steps=1_000_000, batch_size=8, max_seconds=3)
    eventually(lambda: api.job(stuck)["live"])
    # A frozen process stands for a step that takes too long.
    (child,) = (each for each in children(api.process) if "workers.child" in each.cmdline())
    child.suspend()
    long = submit_long(api)
    try:
        assert train_quick(api)["attempts"] == 1
        assert api.job(long)["status"] == "running"
        stopped = api.wait(stuck)
    finally:
        api.post(f"/v1/admin/jobs/{long}/cancel")
    assert (stopped["status"], stopped["model"]) == ("failed", None)
    assert "ran out of time" in stopped["error"]


def test_neither_a_large_dataset_nor_a_later_version_passes(store, monkeypatch):
    monkeypatch.setattr(leases, "_MAX_PASSING_BYTES", 1 << 20)
    small, large = (store.datasets.add("", [[(1, {"text": "a" * n})]]).id for n in (1, 2 << 20))
    jobs = [
        store.jobs.add(
            Job(kind="training", queue="cpu", task="t", name=name, dataset=dataset, uses={})
        )
        for name, dataset in [("a", small), ("a", small), ("b", large), ("c", small)]
    ]
    assert store.leases.claim(["cpu"]).id == jobs[0].id
    assert store.leases.claim(["cpu"], passing=True).id == jobs[3].id
    assert store.leases.claim(["cpu"], passing=True) is None
