"""`centroid` and `quantised`: a state is its mean vector, or prototypes that start from it."""

from collections.abc import Callable
from functools import partial

import numpy as np

from models.arrays import Array, FloatArray, IntArray, unit_rows
from models.lexicon import quantisation
from models.lexicon.model import Lexicon
from models.lexicon.scorers import Prototypes, state_means
from models.lexicon.task import QuantisedOptions
from models.lexicon.training import FOLDS, Sample, train_lexicon
from models.lexicon.views import Views
from models.task import Rows, VectorOptions
from models.training.run import Run

_RULES = {
    "divergence": quantisation.DIVERGENCE,
    "divergence-cosine": quantisation.DIVERGENCE_COSINE,
    "l1-cosine": quantisation.L1_COSINE,
}
# Learning rates: the first decays over the early epochs, and the late one is constant.
_FIRST_RATE = 0.02
_LATE_RATE = 0.005
# A new prototype must raise the sum of the states' recalls by this much.
_MIN_GAIN = 0.05
# That prototype starts as the mean of at most this many of its words.
_MAX_SEED_WORDS = 60


def train_centroid(rows: Rows, options: VectorOptions, run: Run) -> Lexicon:
    return train_lexicon(rows, options.seed, run, Views(run.vectors), partial(_fit, _centroids))


def train_quantised(rows: Rows, options: QuantisedOptions, run: Run) -> Lexicon:
    learn = partial(_quantise, options=options, run=run)
    lexicon = train_lexicon(rows, options.seed, run, Views(run.vectors), partial(_fit, learn))
    run.metrics["prototypes"] = len(lexicon.save().arrays["prototypes"])
    return lexicon


def _fit(
    learn: Callable[[FloatArray, Array], Prototypes], sample: Sample
) -> tuple[Prototypes, FloatArray]:
    rows = sample.has_state
    scorer = learn(sample.vectors[rows], sample.members[rows])
    held_out = np.empty((len(rows), sample.members.shape[1] + 1))
    for fold in range(FOLDS):
        inside = sample.folds == fold
        without = learn(sample.vectors[rows & ~inside], sample.members[rows & ~inside])
        held_out[inside] = without(sample.vectors[inside])
    return scorer, held_out


def _centroids(vectors: FloatArray, members: Array) -> Prototypes:
    return _scorer(state_means(vectors, members), np.arange(members.shape[1]))


def _scorer(prototypes: FloatArray, owners: IntArray) -> Prototypes:
    order = np.argsort(owners, kind="stable")
    return Prototypes(unit_rows(prototypes[order]), np.unique(owners[order], return_index=True)[1])


def _quantise(
    vectors: FloatArray, members: Array, options: QuantisedOptions, run: Run
) -> Prototypes:
    prototypes = state_means(vectors, members)
    owners: IntArray = np.arange(len(prototypes))
    pairs, random = np.argwhere(members), np.random.default_rng(options.seed)
    # Every state gets as many turns, however many words it has.
    odds = 1 / members.sum(axis=0)[pairs[:, 1]]
    gates, extent = (
        (options.pull_below, options.push_above),
        float(np.abs(vectors).max(initial=1e-9)),
    )
    for epoch in range(options.epochs + options.late_epochs):
        if run.expired or not len(pairs):
            break
        rate, rule = _LATE_RATE, _RULES[options.distance]
        if epoch < options.epochs:
            rate, rule = _FIRST_RATE * (1 - epoch / options.epochs) ** 2, quantisation.EARLY
        if 0 < epoch <= options.epochs * 2 / 3:
            prototypes, owners = _grow(vectors, members, prototypes, owners, options.max_prototypes)
        turns = random.choice(pairs, len(pairs), p=odds / odds.sum())
        quantisation.run_pass(
            vectors, members, turns, prototypes, owners, gates, rate, rule, extent
        )
    return _scorer(prototypes, owners)


def _grow(
    vectors: FloatArray, members: Array, prototypes: FloatArray, owners: IntArray, most: int
) -> tuple[FloatArray, IntArray]:
    """Try a prototype where each state's missed words are densest, and keep it if it helps."""
    cosines = vectors @ unit_rows(prototypes).T
    nearest, right = (
        cosines.max(axis=1),
        members[np.arange(len(vectors)), owners[cosines.argmax(1)]],
    )
    weights = members @ (1 / np.maximum(members.sum(axis=0), 1))
    for state, inside in enumerate(members.T):
        missed = vectors[inside & ~right][:1000]
        if len(missed) < 3 or (owners == state).sum() >= most:
            continue
        densest = missed[np.exp(5 * missed @ missed.T).sum(axis=1).argmax()]
        seeds = np.argsort(vectors[inside] @ densest)[-min(_MAX_SEED_WORDS, len(missed)) :]
        candidate = vectors[inside][seeds].mean(axis=0)
        won = vectors @ unit_rows(candidate) > nearest
        if weights[won] @ (1.0 * inside[won] - right[won]) > _MIN_GAIN:
            prototypes, owners = np.vstack([prototypes, candidate]), np.append(owners, state)
    return prototypes, owners
