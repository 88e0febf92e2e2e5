"""The language of a single word: that of the starter whose map expects it most."""

from collections.abc import Mapping, Sequence

import numpy as np

from models.choice import Versioned
from models.kernels.code_points import to_code_points
from models.patterns.automaton import walk
from models.patterns.letters import letter_runs
from models.patterns.model import PatternModel

# Log-likelihood a letter, below which a word is in another alphabet than the model's.
_FOREIGN = -12
# Of two languages with one alphabet, that with more text behind it gets the doubtful words.
_PRIOR = 3


def detect_languages(
    starters: Mapping[str, Versioned[PatternModel]], words: Sequence[str]
) -> list[str | None]:
    points, starts = to_code_points(
        ["".join([run for run, _ in letter_runs(word)]) for word in words]
    )
    scores = [np.full(len(words), -np.inf)]
    for starter in starters.values():
        _, likelihoods = walk(starter.model.segmenter.automaton, points, starts)
        prior = _PRIOR * np.log1p(starter.model.statistics.wins.sum())
        scores.append(
            np.where(likelihoods > _FOREIGN * np.diff(starts), likelihoods + prior, -np.inf)
        )
    languages = [None, *starters]
    return [languages[best] for best in np.argmax(scores, axis=0).tolist()]
