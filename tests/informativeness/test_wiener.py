import numpy as np
import pytest
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from models.errors import InputError
from models.informativeness.options import WienerOptions
from models.informativeness.wiener.model import load_decision_function
from models.informativeness.wiener.training import fit_decision_function
from tests.informativeness.samples import answers, topic_rows, train

REFERENCES = {
    "bayes": GaussianNB(),
    "svm": SVC(gamma=0.25),
    "knn": KNeighborsClassifier(5),
    "tree": DecisionTreeClassifier(random_state=0, max_leaf_nodes=500),
    "qda": QuadraticDiscriminantAnalysis(),
    "forest": RandomForestClassifier(random_state=0, max_leaf_nodes=500),
}


def points(seed):
    random, labels = np.random.default_rng(seed), np.arange(200) % 2
    return random.normal(size=(200, 4)) * (1 + labels[:, None] / 2) + labels[:, None] / 2, labels


@pytest.mark.parametrize("name", REFERENCES)
def test_the_stored_arrays_decide_as_scikit_learn_does(name):
    (features, labels), (unseen, _) = points(0), points(1)
    rule = load_decision_function(
        fit_decision_function(features, labels, 2, WienerOptions(classifier=name)), 2
    )
    expected = REFERENCES[name].fit(features, labels, **weighted(name)).predict(unseen)
    assert (rule(unseen).argmax(axis=1) == expected).mean() >= 0.99


def weighted(name):
    # A forest draws other samples when it is given weights, even equal ones.
    return {"sample_weight": np.ones(200)} if name == "forest" else {}


@pytest.mark.parametrize("name", REFERENCES)
def test_headlines_whose_features_are_all_alike_train_to_no_opinion(name):
    rows = topic_rows({"farm": 9, "sea": 9, "music": 9})
    model, metrics = train(rows, "wiener", classifier=name, repeats=2)
    assert metrics["repeated_splits"]["repeats"] == 2
    (result,) = answers(model, ["wheat"], explain=True)
    assert list(result["probabilities"].values()) == pytest.approx([1 / 3] * 3, abs=0.05)


def test_it_tells_a_chain_of_sentences_from_a_star():
    def text(label, size):
        first = (lambda n: f"word{n}") if label == "chain" else (lambda n: "hub")
        return " ".join(f"The {first(n)} of word{n + 1}." for n in range(size))

    rows = [{"text": text(k, size), "label": k} for k in ("chain", "star") for size in range(8, 20)]
    model, metrics = train(rows, "wiener")
    assert metrics["repeated_splits"]["mean_accuracy"] > 0.9
    chain, star = answers(model, [text("chain", 21), text("star", 21)], explain=True)
    assert (chain["label"], star["label"]) == ("chain", "star")


def test_a_tree_that_loops_is_refused():
    weights = fit_decision_function(*points(0), 2, WienerOptions(classifier="tree"))
    weights.arrays["children"][-1] = 0
    with pytest.raises(InputError, match="damaged"):
        load_decision_function(weights, 2)
