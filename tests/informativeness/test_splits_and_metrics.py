import numpy as np
import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as reference

from models.training.calibration import balancing_weights, calibrate, softmax
from models.training.metrics import classification_metrics
from models.training.splits import assign_folds, find_units, hold_out

ROW = st.tuples(
    st.sampled_from(["a b", "A  b", *"cdefghijkl"]),
    st.sampled_from(["", "", "x", "y", "z"]),
    st.integers(0, 2),
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(ROW, min_size=1, max_size=20), st.integers(0, 9))
def test_copies_and_groups_never_straddle_a_split(rows, seed):
    texts, groups, labels = zip(*rows, strict=True)
    units, labels = find_units(texts, groups), np.array(labels)
    for sides in (assign_folds(labels, units, 3, seed), hold_out(labels, units, 0.3, seed)):
        seen = {}
        for text, group, side in zip(texts, groups, sides, strict=True):
            assert seen.setdefault(text[0].lower(), side) == side
            assert not group or seen.setdefault(group, side) == side


def test_splits_keep_each_labels_share_and_follow_the_seed():
    labels, units = np.repeat([0, 1, 2], [900, 100, 2]), np.arange(1002)
    held = hold_out(labels, units, 0.2, seed=0)
    assert np.bincount(labels[held]).tolist() == [180, 20, 1]
    assert (held == hold_out(labels, units, 0.2, seed=0)).all()
    assert (held != hold_out(labels, units, 0.2, seed=1)).any()
    assert np.bincount(assign_folds(labels, units, 5, 0)[labels == 1]).tolist() == [20] * 5


def test_calibration_recovers_the_scale_and_bias_that_drew_the_labels():
    random = np.random.default_rng(0)
    scores = random.normal(size=(20_000, 3))
    labels = (2 * scores + [1, 0, -1] + random.gumbel(size=scores.shape)).argmax(axis=1)
    scale, bias = calibrate(scores, labels)
    assert scale == pytest.approx(2, abs=0.1)
    assert bias - bias.mean() == pytest.approx([1, 0, -1], abs=0.1)


def test_a_few_separable_rows_do_not_give_certainty():
    labels = np.array([0, 0, 0, 1, 1, 1])
    scores = np.eye(2)[labels]
    scale, bias = calibrate(scores, labels, balancing_weights(labels))
    assert softmax(scale * scores + bias).max() == pytest.approx(0.8, abs=0.01)


def test_metrics_equal_scikit_learns():
    random = np.random.default_rng(0)
    truth, chances = random.integers(3, size=200), softmax(random.normal(size=(200, 3)))
    found, predicted = classification_metrics("abc", truth, chances), chances.argmax(axis=1)
    precision, recall, _, _ = reference.precision_recall_fscore_support(truth, predicted)
    assert found["accuracy"] == reference.accuracy_score(truth, predicted)
    assert found["balanced_accuracy"] == pytest.approx(recall.mean())
    assert [label["precision"] for label in found["labels"].values()] == pytest.approx(precision)
    assert found["confusion"]["matrix"] == reference.confusion_matrix(truth, predicted).tolist()


def test_an_unanswered_row_is_wrong_and_leaves_no_nan():
    found = classification_metrics("ab", np.array([0, 1]), np.array([[np.nan] * 2, [0.95, 0.05]]))
    assert (found["accuracy"], found["unanswered"], found["confident_errors"]) == (0, 1, 0.5)
    assert b"null" not in orjson.dumps(found)


def test_copies_with_another_closing_mark_are_one_unit():
    texts = ["Rates rise", "rates rise.", "Rates  rise !", "Rates rise…", "Rates rise 1.5"]
    assert find_units(texts).tolist() == [0, 0, 0, 0, 1]
