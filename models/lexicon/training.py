"""What the three methods share: vectors, folds, calibration, and the report on the examples."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from models.arrays import Array, FloatArray, IntArray, pack_strings
from models.lexicon.answers import evaluate, state_metrics
from models.lexicon.background import background_words
from models.lexicon.examples import Examples, read_examples, word_key
from models.lexicon.model import Lexicon, probabilities
from models.lexicon.scorers import Scorer
from models.lexicon.views import Views
from models.task import Metrics, Rows
from models.training.calibration import calibrate
from models.training.run import Run
from models.training.splits import assign_folds, find_units
from models.weights import Weights

FOLDS = 5
_CHUNK = 512
# The prior odds that a word has a state: to miss a member is worse than to label a plain word.
_FIT_ODDS = 2.0
# The threshold for having a state misses at most this share of the held-out members.
_MAX_MISSED = 0.15
_MAX_SUSPECTS = 200


@dataclass(frozen=True)
class Sample:
    """The examples, and after them the background words, which are in no state."""

    vectors: FloatArray
    members: Array
    strengths: FloatArray
    # Forms of one word share a fold, or held-out scores would flatter the model.
    folds: IntArray
    # Each state's words weigh the same together, and all words with a state average one.
    weights: FloatArray
    # The same, with the background weighing as much as the states together.
    fit_weights: FloatArray

    @property
    def has_state(self) -> Array:
        return self.members.sum(axis=1) > 0


# Gives the scorer, and each row's scores from a scorer that did not see the row's fold.
Fit = Callable[[Sample], tuple[Scorer, FloatArray]]


def train_lexicon(rows: Rows, seed: int, run: Run, views: Views, fit: Fit) -> Lexicon:
    examples = read_examples(rows)
    examples, sample = _sample(examples, seed, run, views)
    scorer, held_out = fit(sample)
    run.report(0.9)
    # A word cannot be held out when its fold holds a whole state.
    tested = np.zeros(len(held_out), bool)
    for fold in range(FOLDS):
        inside = sample.folds == fold
        gone = ~sample.members[~inside].any(axis=0)
        tested[inside] = ~sample.members[inside][:, gone].any(axis=1)
    testable = np.count_nonzero(sample.members[tested].any(axis=0)) >= min(2, len(examples.states))
    if testable:
        slopes, offsets = _calibration(held_out, sample, tested)
        run.metrics |= _report(examples, probabilities(held_out, slopes, offsets), held_out, tested)
    else:
        # A new word of a state scores about half of what its example does.
        seen = scorer(sample.vectors) * np.where(sample.has_state, 0.5, 1)[:, None]
        slopes, offsets = _calibration(seen, sample, np.ones_like(tested))
        run.metrics |= {"suspects": [], "note": "There are too few words to hold any out."}
    run.metrics["states"] = dict(
        zip(examples.states, examples.members.sum(0).tolist(), strict=True)
    )

    arrays = {
        "words": pack_strings(examples.words),
        "members": examples.members,
        "strengths": np.nan_to_num(examples.strengths),
        "rated": ~np.isnan(examples.strengths),
        "slopes": slopes,
        "offsets": offsets,
        **vars(scorer),
        **views.arrays(),
    }
    lexicon = Lexicon(Weights(arrays, {"states": examples.states}), run.vectors)
    if run.validation is not None:
        run.metrics["validation"] = evaluate(lexicon, run.validation)
    return lexicon


def _sample(examples: Examples, seed: int, run: Run, views: Views) -> tuple[Examples, Sample]:
    # A word of each state comes first, so that a deadline leaves no state empty.
    order = np.random.default_rng(seed).permutation(len(examples.words))
    leading = np.isin(np.arange(len(order)), examples.members[order].argmax(axis=0))
    examples = examples.take(order[np.argsort(~leading, kind="stable")])
    background = background_words(examples.words, run, seed)
    plain = _vectors(background, run, views, (0.0, 0.2))
    listed = _vectors(examples.words, run, views, (0.2, 0.5))
    examples = examples.take(np.arange(len(listed)))
    vectors = np.concatenate([listed, plain])

    members = np.pad(examples.members, ((0, len(plain)), (0, 0)))
    has_state = members.any(axis=1)
    words = examples.words + background[: len(plain)]
    units = find_units(word_key(word)[:4] for word in words)
    if len(set(units[has_state])) < FOLDS * len(examples.states):
        units = np.arange(len(words))
    labels = np.where(has_state, members.argmax(axis=1) + 1, 0)
    weights = members @ (1 / members.sum(axis=0))
    weights *= has_state.sum() / weights.sum()
    fit_weights = np.where(has_state, weights, 1.0)
    fit_weights[len(listed) :] = has_state.sum() / len(plain)
    sample = Sample(
        vectors,
        members,
        np.pad(examples.strengths, (0, len(plain)), constant_values=np.nan),
        assign_folds(labels, units, FOLDS, seed),
        weights,
        fit_weights,
    )
    return examples, sample


def _vectors(words: list[str], run: Run, views: Views, span: tuple[float, float]) -> FloatArray:
    """An encoder is slow; at the deadline, give the words done so far."""
    chunks = []
    for start in range(0, len(words), _CHUNK):
        chunks.append(views(words[start : start + _CHUNK]))
        run.report(span[0] + (span[1] - span[0]) * start / len(words))
        if run.expired and run.vectors.seconds_per_word > 1e-4:
            break
    return np.concatenate(chunks)


def _calibration(raw: FloatArray, sample: Sample, tested: Array) -> tuple[FloatArray, FloatArray]:
    """Platt scaling: one sigmoid for all states, keeping their order, and one for having any."""
    count, rows = sample.members.shape[1], tested & sample.has_state
    slope, offset = 0.0, 40.0
    if count > 1:
        weights = np.repeat(sample.weights[rows], count)
        slope, offset = _platt_scaling(
            raw[rows, :count].ravel(), sample.members[rows].ravel(), weights
        )
    fit_slope, fit_offset = _platt_scaling(
        raw[tested, count], sample.has_state[tested], sample.fit_weights[tested]
    )
    fit_offset = max(
        fit_offset + np.log(_FIT_ODDS),
        -fit_slope * float(np.quantile(raw[rows, count], _MAX_MISSED)),
    )
    slopes = np.append(np.full(count, max(slope, 0.1)), fit_slope)
    return slopes, np.append(np.full(count, offset), fit_offset)


def _platt_scaling(scores: FloatArray, truth: Array, weights: FloatArray) -> tuple[float, float]:
    scale, bias = calibrate(np.column_stack([0 * scores, scores]), truth.astype(int), weights)
    return scale, bias[1] - bias[0]


def _report(examples: Examples, found: FloatArray, raw: FloatArray, tested: Array) -> Metrics:
    """Judge each example by a model that did not see it."""
    count, has_state = len(examples.states), examples.members.sum(axis=1) > 0
    rows = np.flatnonzero(tested[: len(has_state)] & has_state)
    members, shares, fits = examples.members[rows], found[rows, :count], found[:, count] >= 0.5
    metrics = state_metrics(examples.states, members, shares, fits[rows])
    metrics["background_without_state"] = float(1 - fits[len(has_state) :].mean())

    own, rival = (shares * members).max(axis=1), (shares * ~members).max(axis=1)
    doubted = np.flatnonzero((own < 0.3) & (rival > 0.7))
    metrics["suspects"] = [
        {
            "word": examples.words[rows[row]],
            "state": examples.states[members[row].argmax()],
            "suggested": examples.states[shares[row].argmax()],
            "probability": float(rival[row]),
        }
        for row in doubted[np.argsort((own - rival)[doubted])][:_MAX_SUSPECTS]
    ]
    rated = rows[~np.isnan(examples.strengths[rows])]
    if raw.shape[1] > count + 1 and len(rated):
        spread = examples.strengths[rated] - np.nanmean(examples.strengths)
        metrics["strength_error"] = float(np.abs(raw[rated, -1] - spread).mean())
        metrics["strength_baseline_error"] = float(np.abs(spread).mean())
    return metrics
