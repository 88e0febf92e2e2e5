"""What a lexicon answers: for its operations and for evaluations."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from models.arrays import Array, FloatArray
from models.choice import Choice
from models.errors import InputError
from models.lexicon.coverage import refusal
from models.lexicon.examples import read_examples, word_key
from models.lexicon.model import Lexicon
from models.task import Metrics, Rows
from models.training.labels import label_key
from models.training.metrics import classification_metrics


class Scored(TypedDict):
    state: Annotated[str | None, Field(description="The likeliest state, or null when none fits.")]
    scores: Annotated[
        dict[str, float] | None,
        Field(
            description="Each state's probability. States may overlap, so the sum need not be 1."
        ),
    ]
    strength: Annotated[float | None, Field(description="Where the examples had strengths.")]
    reason: Annotated[str | None, Field(description="Why a word with letters has no `scores`.")]


def score(choice: Choice[Lexicon], words: Sequence[str]) -> list[Scored]:
    lexicon = choice.only.model
    judged, states = lexicon.judge(words, choice.language), lexicon.states
    reason = refusal(choice.language)
    columns = judged.best, judged.scores, judged.strengths, judged.uncovered
    # NaN alone differs from itself.
    return [
        {
            "state": states[best] if best >= 0 else None,
            "scores": dict(zip(states, scores, strict=True)) if scores[0] == scores[0] else None,
            "strength": strength if strength == strength else None,
            "reason": reason if uncovered else None,
        }
        for best, scores, strength, uncovered in zip(*(c.tolist() for c in columns), strict=True)
    ]


def state_column(lexicon: Lexicon, state: str, field: str) -> int:
    if label_key(state) not in lexicon.columns:
        raise InputError(
            f'{field}: this model has no state "{state[:100]}". It has {", ".join(lexicon.states)}.'
        )
    return lexicon.columns[label_key(state)]


def evaluate(lexicon: Lexicon, rows: Rows) -> Metrics:
    examples = read_examples(rows)
    members = np.zeros((len(examples.words), len(lexicon.states)), bool)
    for state, inside in zip(examples.states, examples.members.T, strict=True):
        members[:, state_column(lexicon, state, 'Column "state"')] |= inside
    judged, stated = lexicon.judge(examples.words), members.any(axis=1)
    fits = judged.best >= 0
    scores = np.nan_to_num(judged.scores[stated])
    metrics = state_metrics(lexicon.states, members[stated], scores, fits[stated])
    if not stated.all():
        metrics["neutral_without_state"] = float(1 - fits[~stated].mean())
    metrics["words_seen_in_training"] = sum(
        word_key(word) in lexicon.example_rows for word in examples.words
    )
    return metrics


def state_metrics(states: list[str], members: Array, scores: FloatArray, fits: Array) -> Metrics:
    """Score the likeliest state of words that have one; any of a word's states is right."""
    best = scores.argmax(axis=1)
    truth = np.where(members[np.arange(len(best)), best], best, members.argmax(axis=1))
    shares = scores / np.maximum(scores.sum(axis=1, keepdims=True), 1e-300)
    return classification_metrics(states, truth, shares) | {"without_state": float(1 - fits.mean())}
