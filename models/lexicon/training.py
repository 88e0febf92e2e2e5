"""What the three methods share: vectors, folds, calibration, and the report on the examples."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from models.arrays import Array, FloatArray, IntArray, pack_strings
from models.errors import TrainingError
from models.lexicon.answers import evaluate, state_metrics
from models.lexicon.background import background_words
from models.lexicon.coverage import HELD, WAY_OUT, Coverage
from models.lexicon.examples import Examples, read_examples, strengths_are_words, word_key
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
# What fitting a word costs on one core, with room to spare.
_SECONDS_PER_WORD = 4e-4
_MIN_FITTED = 2000
# So many scores are plenty for fitting two numbers.
_MAX_CALIBRATED = 200_000
# The share of the examples that the vectors should hold. The starter has 70% of a Swedish lexicon.
_MIN_COVERAGE = 0.4
# Of the way from chance to no errors.
_MIN_GAIN = 0.3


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
    given = _shuffled(read_examples(rows), seed)
    examples, sample = _sample(given, seed, run, views)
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
    _check_fit(examples, len(given.words), run)
    if strengths_are_words(rows):
        unread = 'Column "strength" holds no numbers, and was not read.'
        run.metrics["warning"] = f"{run.metrics.get('warning', '')} {unread}".lstrip()
    run.metrics["states"] = dict(zip(given.states, given.members.sum(0).tolist(), strict=True))

    arrays = {
        "words": pack_strings(given.words),
        "members": given.members,
        "strengths": np.nan_to_num(given.strengths),
        "rated": ~np.isnan(given.strengths),
        "slopes": slopes,
        "offsets": offsets,
        **vars(scorer),
        **views.arrays(),
    }
    lexicon = Lexicon(Weights(arrays, {"states": examples.states}), run.vectors)
    if run.validation is not None:
        run.metrics["validation"] = evaluate(lexicon, run.validation)
    return lexicon


def _check_fit(examples: Examples, given: int, run: Run) -> None:
    """Refuse a lexicon that learned nothing, for want of time or of vectors for its words."""
    count, fitted = len(examples.states), len(examples.words)
    held = float(np.mean(Coverage(run.vectors).kinship(examples.words) >= HELD))
    run.metrics |= {"coverage": held, "fitted_words": fitted}
    chance, accuracy = 1 / count, run.metrics.get("balanced_accuracy", 0)
    # Three standard errors, since a few dozen words reach 65% by luck.
    luck = 3 * np.sqrt(chance * (1 - chance) / fitted)
    is_chance = accuracy <= chance + max(luck, _MIN_GAIN * (1 - chance))
    if held < _MIN_COVERAGE:
        found = f"The vectors do not cover these words: they hold {held:.0%} of them"
        if is_chance:
            raise TrainingError(f"{found}, so new words would be judged by chance. {WAY_OUT}")
        run.metrics["warning"] = f"{found}, so new words are judged by their spelling. {WAY_OUT}"
    elif count > 1 and fitted < given and accuracy <= chance + luck:
        raise TrainingError(
            f"The training ran out of time after {fitted:,} of {given:,} words, with a lexicon no "
            "better than chance. Raise max_seconds."
        )
    elif count > 1 and luck < _MIN_GAIN and is_chance:
        run.metrics["warning"] = (
            f"Held-out words were judged little better than by chance: {accuracy:.0%} against "
            f"{chance:.0%}. Either the states overlap, or the vectors do not cover these words. "
            f"{WAY_OUT}"
        )


def _shuffled(examples: Examples, seed: int) -> Examples:
    """A word of each state comes first, so that a deadline leaves no state empty."""
    order = np.random.default_rng(seed).permutation(len(examples.words))
    leading = np.isin(np.arange(len(order)), examples.members[order].argmax(axis=0))
    return examples.take(order[np.argsort(~leading, kind="stable")])


def _sample(examples: Examples, seed: int, run: Run, views: Views) -> tuple[Examples, Sample]:
    """Under a deadline, take as many of the first words as there is time for."""
    background = background_words(examples.words, run, seed)
    plain = _vectors(background, run, views, (0.0, 0.2))
    affordable = min(len(examples.words), max(_MIN_FITTED, run.seconds_left / _SECONDS_PER_WORD))
    listed = _vectors(examples.words[: int(affordable)], run, views, (0.2, 0.5))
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
        if run.seconds_left < _SECONDS_PER_WORD * start and run.vectors.seconds_per_word > 1e-4:
            break
    return np.concatenate(chunks)


def _calibration(raw: FloatArray, sample: Sample, tested: Array) -> tuple[FloatArray, FloatArray]:
    """Platt scaling: one sigmoid for all states, keeping their order, and one for having any."""
    count, rows = sample.members.shape[1], tested & sample.has_state
    slope, offset = 0.0, 40.0
    if count > 1:
        some = np.flatnonzero(rows)[: _MAX_CALIBRATED // count]
        weights = np.repeat(sample.weights[some], count)
        slope, offset = _platt_scaling(
            raw[some, :count].ravel(), sample.members[some].ravel(), weights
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
