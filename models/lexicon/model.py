"""A trained lexicon, whichever method made it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from models.arrays import Array, FloatArray, unit_rows
from models.cancellation import cancellation_point
from models.lexicon.examples import MAX_STATES, word_key
from models.lexicon.scorers import KernelMachine, Prototypes, Scorer
from models.lexicon.views import load_views
from models.weights import Weights, reports_damage, require

# Words scored between two cancellation points.
_CHUNK = 256
_RANKED_CHUNK = 16 * _CHUNK


@dataclass(frozen=True)
class Judgement:
    """One row per word; all NaN for a word with no letter or digit that is not an example."""

    # One column per state. States may overlap, so a row need not add up to one.
    scores: FloatArray
    # The likeliest state's column, or -1 where none fits.
    best: Array
    # NaN where no state fits or none was learned.
    strengths: FloatArray


def probabilities(raw: FloatArray, slopes: FloatArray, offsets: FloatArray) -> FloatArray:
    """Give each state's probability if the word has a state, and then that of having one."""
    logits = raw[:, : len(slopes)] * slopes + offsets
    return 1 / (1 + np.exp(-logits.clip(-40, 40)))


class Lexicon:
    @reports_damage()
    def __init__(self, weights: Weights, vectors: Any) -> None:
        self._weights, self._views = weights, load_views(weights, vectors)
        self.seconds_per_word: float = 2e-5 + vectors.seconds_per_word
        self.states: list[str] = weights.config["states"]
        count = len(self.states)
        require(isinstance(self.states, list) and 1 <= count <= MAX_STATES, "states")
        require(all(isinstance(state, str) for state in self.states), "states")

        self.examples = weights.strings("words")
        self.example_rows = {word_key(word): row for row, word in enumerate(self.examples)}
        size = len(self.examples)
        self._members = weights.array("members", size, count).astype(bool)
        rated = weights.array("rated", size).astype(bool)
        self._strengths = np.where(rated, weights.array("strengths", size), np.nan)
        given = self._strengths[rated]
        self._strength_range = (given.min(), given.mean(), given.max()) if len(given) else (0, 0, 0)

        self._slopes = weights.array("slopes", count + 1)
        self._offsets = weights.array("offsets", count + 1)
        kind = KernelMachine if "landmarks" in weights.arrays else Prototypes
        self._scorer: Scorer = kind(*(weights.arrays[field.name] for field in fields(kind)))
        # Arrays that do not fit one another or the vectors fail here, and not in a request.
        probe = self._scorer(unit_rows(np.ones((1, sum(self._views.widths)))))
        self._outputs = probe.shape[1]
        require(self._outputs in (count + 1, count + 2) and np.isfinite(probe).all(), "scorer")

    def save(self) -> Weights:
        return self._weights

    def predict(self, words: Sequence[str]) -> tuple[FloatArray, Array, FloatArray]:
        """Give scores, whether a state fits, and strengths, from the words' vectors alone."""
        count = len(self.states)
        raw = np.empty((len(words), self._outputs))
        for start in range(0, len(words), _CHUNK):
            cancellation_point()
            raw[start : start + _CHUNK] = self._scorer(self._views(words[start : start + _CHUNK]))
        found = probabilities(raw, self._slopes, self._offsets)
        scores, fits = found[:, :count] * found[:, count:], found[:, count] >= 0.5
        strengths = np.full(len(words), np.nan)
        if self._outputs > count + 1:
            low, mean, high = self._strength_range
            strengths = (mean + raw[:, -1]).clip(low, high)
        return scores, fits, strengths

    def judge(self, words: Sequence[str]) -> Judgement:
        scores, fits, strengths = self.predict(words)
        for index, word in enumerate(_cancellable(words)):
            if (row := self.example_rows.get(word_key(word))) is not None:
                # A given label outweighs the prediction, which only orders the examples.
                scores[index] = (scores[index] + 2 * self._members[row]) / 3
                fits[index] = self._members[row].any()
                if not np.isnan(self._strengths[row]):
                    strengths[index] = self._strengths[row]
            elif not any(map(str.isalnum, word)):
                scores[index], fits[index] = np.nan, False
        strengths[~fits] = np.nan
        return Judgement(scores, np.where(fits, scores.argmax(axis=1), -1), strengths)

    def rank(self, column: int, candidates: Sequence[str], limit: int) -> list[tuple[str, float]]:
        """Give the best candidates for a state that are not examples, each as first spelled."""
        words, seen = [], set(self.example_rows)
        for word in _cancellable(candidates):
            key = word_key(word)
            if key not in seen and any(map(str.isalnum, key)):
                seen.add(key)
                words.append(word)
        # Only this state's column is kept: all of them could take hundreds of megabytes.
        scores = np.empty(len(words))
        for start in range(0, len(words), _RANKED_CHUNK):
            chunk = slice(start, start + _RANKED_CHUNK)
            scores[chunk] = self.predict(words[chunk])[0][:, column]
        best = np.argsort(-scores, kind="stable")[:limit]
        return [(words[row], float(scores[row])) for row in best]


def _cancellable(words: Sequence[str]) -> Iterator[str]:
    for start in range(0, len(words), _CHUNK):
        cancellation_point()
        yield from words[start : start + _CHUNK]
