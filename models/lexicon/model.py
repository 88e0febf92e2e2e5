"""A trained lexicon, whichever method made it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from models.arrays import Array, FloatArray, unit_rows, unpack_strings
from models.errors import InputError
from models.lexicon.examples import MAX_STATES, word_key
from models.lexicon.scorers import KernelMachine, Prototypes, Scorer
from models.lexicon.views import load_views
from models.weights import Weights

_CHUNK = 256


@dataclass(frozen=True)
class Judgement:
    """A row a word. One with no letter, digit or example to go by is NaN throughout."""

    # A column a state. States may overlap, so a row need not add up to one.
    scores: FloatArray
    # The likeliest state's column, or -1 where none fits.
    best: Array
    # NaN where no state fits or none was learned.
    strengths: FloatArray


def chances(raw: FloatArray, slopes: FloatArray, offsets: FloatArray) -> FloatArray:
    """Give each state's probability if the word has a state, and then that of having one."""
    logits = raw[:, : len(slopes)] * slopes + offsets
    return 1 / (1 + np.exp(-logits.clip(-40, 40)))


class Lexicon:
    def __init__(self, weights: Weights, vectors: Any) -> None:
        self._weights, self._views = weights, load_views(weights, vectors)
        self.seconds_per_word: float = 2e-5 + vectors.seconds_per_word
        try:
            self._read(weights)
            self._check()
        except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
            raise InputError(f"These are not the weights of a lexicon: {error}") from error

    def save(self) -> Weights:
        return self._weights

    def predict(self, words: Sequence[str]) -> tuple[FloatArray, Array, FloatArray]:
        """Give scores, whether a state fits, and strengths, from the words' vectors alone."""
        count = len(self.states)
        raw = np.empty((len(words), self._outputs))
        for start in range(0, len(words), _CHUNK):
            raw[start : start + _CHUNK] = self._scorer(self._views(words[start : start + _CHUNK]))
        found = chances(raw, self._slopes, self._offsets)
        scores, fits = found[:, :count] * found[:, count:], found[:, count] >= 0.5
        strengths = np.full(len(words), np.nan)
        if self._outputs > count + 1:
            low, mean, high = self._strength_range
            strengths = (mean + raw[:, -1]).clip(low, high)
        return scores, fits, strengths

    def judge(self, words: Sequence[str]) -> Judgement:
        scores, fits, strengths = self.predict(words)
        for index, word in enumerate(words):
            if (row := self.example_rows.get(word_key(word))) is not None:
                # The analyst's word outweighs the model's, which still orders the examples.
                scores[index] = (scores[index] + 2 * self._members[row]) / 3
                fits[index] = self._members[row].any()
                if not np.isnan(self._strengths[row]):
                    strengths[index] = self._strengths[row]
            elif not any(map(str.isalnum, word)):
                scores[index], fits[index] = np.nan, False
        strengths[~fits] = np.nan
        return Judgement(scores, np.where(fits, scores.argmax(axis=1), -1), strengths)

    def _read(self, weights: Weights) -> None:
        arrays = weights.arrays
        self.states: list[str] = weights.config["states"]
        self.examples = unpack_strings(arrays["words"])
        self.example_rows = {word_key(word): row for row, word in enumerate(self.examples)}
        self._members = arrays["members"].astype(bool)
        self._strengths = np.where(arrays["rated"], arrays["strengths"], np.nan)
        self._slopes, self._offsets = arrays["slopes"], arrays["offsets"]
        self._scorer: Scorer = (
            KernelMachine(*(arrays[field.name] for field in fields(KernelMachine)))
            if "landmarks" in arrays
            else Prototypes(arrays["prototypes"], arrays["firsts"])
        )
        given = self._strengths[~np.isnan(self._strengths)]
        self._strength_range = (given.min(), given.mean(), given.max()) if len(given) else (0, 0, 0)

    def _check(self) -> None:
        count = len(self.states)
        probe = self._scorer(unit_rows(np.ones((1, sum(self._views.widths)))))
        self._outputs = probe.shape[1]
        if not (
            isinstance(self.states, list)
            and 1 <= count <= MAX_STATES
            and all(isinstance(state, str) for state in self.states)
            and probe.shape in ((1, count + 1), (1, count + 2))
            and self._members.shape == (len(self.examples), count)
            and self._strengths.shape == (len(self.examples),)
            and self._slopes.shape == self._offsets.shape == (count + 1,)
            and all(np.isfinite(a).all() for a in (probe, self._slopes, self._offsets))
        ):
            raise ValueError("its arrays do not match each other or its vectors")
