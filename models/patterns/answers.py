"""Answer words with the named model, or each with the starter of its own language."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from models.choice import Choice, Versioned
from models.errors import InputError
from models.kernels.code_points import to_code_points
from models.patterns.automaton import walk
from models.patterns.letters import letter_runs
from models.patterns.model import PatternModel
from models.task import Row

# What answered, and the answer.
Answer = tuple[str | None, Any]
# Log-likelihood a letter, below which a word is in another alphabet than the model's.
_FOREIGN = -12
# Of two languages with one alphabet, that with more text behind it gets the doubtful words.
_PRIOR = 3
# Words answered together, so that no one call holds the GIL for long.
_STEP = 2000


def chosen_model(choice: Choice[PatternModel]) -> Versioned[PatternModel] | None:
    """Give the model that the request asks for, by name or by language, if it does."""
    picked = choice.pick(None)
    if picked is None and choice.language:
        raise InputError(
            f'language: there is no patterns starter for "{choice.language}", only for '
            f"{', '.join(sorted(choice.starters))}. Train a model on text in that language."
        )
    return picked


def segment(choice: Choice[PatternModel], words: Sequence[str]) -> list[Answer]:
    return _answer(choice, words, PatternModel.segment, lambda word: [word] if word else [])


def trace(choice: Choice[PatternModel], words: Sequence[str]) -> list[Answer]:
    def blank(word: str) -> list[dict[str, Any]]:
        return [{"letter": letter, "cell": None, "pattern": None} for letter in word]

    return _answer(choice, words, PatternModel.trace, blank)


def segment_rows(choice: Choice[PatternModel], rows: Sequence[Row]) -> list[dict[str, Any]]:
    answers = segment(choice, [row["word"] for row in rows])
    return [{"segments": parts, "model": model} for model, parts in answers]


def trace_rows(choice: Choice[PatternModel], rows: Sequence[Row]) -> list[dict[str, Any]]:
    answers = trace(choice, [row["word"] for row in rows])
    return [{"trace": steps, "model": model} for model, steps in answers]


def _answer(
    choice: Choice[PatternModel],
    words: Sequence[str],
    method: Callable[[PatternModel, list[str]], list[Any]],
    blank: Callable[[str], Any],
) -> list[Answer]:
    chosen = chosen_model(choice)
    answers: list[Answer] = []
    for start in range(0, len(words), _STEP):
        some = words[start : start + _STEP]
        picks = [chosen] * len(some) if chosen else _detect(list(choice.starters.values()), some)
        found = {
            pick: iter(
                method(pick.model, [w for w, p in zip(some, picks, strict=True) if p is pick])
            )
            for pick in set(picks)
            if pick
        }
        answers += [
            (pick.reference, next(found[pick])) if pick else (None, blank(word))
            for word, pick in zip(some, picks, strict=True)
        ]
    return answers


def _detect(
    starters: list[Versioned[PatternModel]], words: Sequence[str]
) -> Sequence[Versioned[PatternModel] | None]:
    """A detector of languages needs a sentence; for one word, ask whose map expects it most."""
    points, starts = to_code_points(
        ["".join([run for run, _ in letter_runs(word)]) for word in words]
    )
    scores = [np.full(len(words), -np.inf)]
    for starter in starters:
        _, likelihoods = walk(starter.model.segmenter.automaton, points, starts)
        prior = _PRIOR * np.log1p(starter.model.statistics.wins.sum())
        scores.append(
            np.where(likelihoods > _FOREIGN * np.diff(starts), likelihoods + prior, -np.inf)
        )
    candidates = [None, *starters]
    return [candidates[best] for best in np.argmax(scores, axis=0).tolist()]
