"""A trained lexicon, whichever method made it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar

import numpy as np

from models.arrays import Array, FloatArray, IntArray, unit_rows
from models.cancellation import cancellation_point
from models.lexicon.coverage import HELD, Coverage
from models.lexicon.emoji import gloss
from models.lexicon.examples import MAX_STATES, word_key
from models.lexicon.negation import affix_root, is_suffixed, negated_phrase, opposites
from models.lexicon.scorers import KernelMachine, Prototypes, Scorer
from models.lexicon.views import load_views
from models.training.labels import label_key
from models.weights import Weights, reports_damage, require

T = TypeVar("T")

# Words scored between two cancellation points.
_CHUNK = 256
_RANKED_CHUNK = 16 * _CHUNK


@dataclass(frozen=True)
class Judgement:
    """One row per word; all NaN for one that is uncovered, or has no letter or digit."""

    # One column per state. States may overlap, so a row need not add up to one.
    scores: FloatArray
    # The likeliest state's column, or -1 where none fits.
    best: Array
    # NaN where no state fits or none was learned.
    strengths: FloatArray
    # Its row among the examples, or -1.
    examples: IntArray
    kinship: FloatArray
    # Whether the vectors know nothing of it.
    uncovered: Array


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
        self.columns = {label_key(state): column for column, state in enumerate(self.states)}
        self.opposites = opposites(self.states)
        poles = [self.columns[pole] for pole in ("positive", "negative") if pole in self.columns]
        self.poles = (poles[0], poles[1]) if len(poles) == 2 else None
        self.coverage = Coverage(vectors)

        self.examples = weights.strings("words")
        self.example_rows = {word_key(word): row for row, word in enumerate(self.examples)}
        size = len(self.examples)
        self.members = weights.array("members", size, count).astype(bool)
        rated = weights.array("rated", size).astype(bool)
        self.strengths = np.where(rated, weights.array("strengths", size), np.nan)
        given = self.strengths[rated]
        self._strength_range = (given.min(), given.mean(), given.max()) if len(given) else (0, 0, 0)
        self._typical_strength = float(np.abs(given).mean()) if given.any() else 1.0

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

    def judge(self, words: Sequence[str], language: str | None = None) -> Judgement:
        keys = [word_key(word) for word in _cancellable(words)]
        read, glossed = list(words), np.zeros(len(words), bool)
        for row, key in enumerate(_cancellable(keys)):
            if key not in self.example_rows and (face := gloss(words[row].strip())):
                read[row], keys[row], glossed[row] = face, face, True
        judged = self._judge_plainly(read, keys, language)
        # Vectors of one other language lack the English word that stands for an emoji.
        lost = (judged.kinship < 1) & (judged.examples < 0) & glossed
        judged.scores[lost], judged.best[lost], judged.strengths[lost] = np.nan, -1, np.nan
        self._negate(keys, judged)
        return judged

    def judge_keys(self, keys: Sequence[str]) -> Judgement:
        """Give `judge` of what are `word_key`s already, and no emoji."""
        judged = self._judge_plainly(keys, keys)
        self._negate(keys, judged)
        return judged

    def cosines(self, words: Sequence[str], others: Sequence[str]) -> FloatArray:
        """Compare each word with the other at its place."""
        if not words:
            return np.zeros(0)
        return np.vecdot(self._views(words), self._views(others)) / len(self._views.widths)

    def relative_strengths(self, strengths: FloatArray) -> FloatArray:
        """Give 1 for a strength like the examples', whatever its sign, and where there is none."""
        return np.nan_to_num(np.abs(strengths) / self._typical_strength, nan=1)

    def _judge_plainly(
        self, words: Sequence[str], keys: Sequence[str], language: str | None = None
    ) -> Judgement:
        scores, fits, strengths = self.predict(words)
        examples = np.array([self.example_rows.get(key, -1) for key in keys], np.int64)
        given, kinship = examples >= 0, self.coverage.kinship(keys)
        rows = examples[given]
        # A given label outweighs the prediction, which only orders the examples.
        scores[given] = (scores[given] + 2 * self.members[rows]) / 3
        fits[given] = self.members[rows].any(axis=1)
        rated = self.strengths[rows]
        strengths[given] = np.where(np.isnan(rated), strengths[given], rated)

        blank = ~np.array([key.isalnum() or any(map(str.isalnum, key)) for key in keys], bool)
        uncovered = self.coverage.uncovered(keys, kinship, language) & ~given & ~blank
        unread = uncovered | (blank & ~given)
        scores[unread], fits[unread] = np.nan, False
        strengths[~fits] = np.nan
        best = np.where(fits, scores.argmax(axis=1), -1)
        return Judgement(scores, best, strengths, examples, kinship, uncovered)

    def _negate(self, keys: Sequence[str], judged: Judgement) -> None:
        """Give a negated word the opposite of its root's states, where its vector does not."""
        found = {}
        for row in _cancellable(np.flatnonzero((judged.examples < 0) & ~judged.uncovered).tolist()):
            key = keys[row]
            if root := negated_phrase(key) if " " in key else affix_root(key):
                found[row] = root
        if not found:
            return
        rows, words = np.array(list(found)), list(found.values())
        roots = self._judge_plainly(words, words)
        own, kinship = judged.best[rows], judged.kinship[rows]
        negated = [keys[row] for row in rows]
        is_phrase = np.array([" " in key for key in negated])
        suffixed = np.array(list(map(is_suffixed, negated)))
        # Before a suffix, a borrowed vector is the root's; after a prefix, only if nothing is near.
        borrowed = kinship < np.where(suffixed, 1, HELD)
        # What only begins like a negation leaves no word. The table lacks most Russian forms.
        least = np.where(list(map(str.isascii, words)), 1, HELD)
        is_word = (roots.kinship >= least) | (roots.examples >= 0) | (borrowed & suffixed)
        agrees = (own == roots.best) | (roots.scores[np.arange(len(rows)), own] >= 0.5)
        wrong = is_phrase | (is_word & agrees & (own >= 0) & (roots.best >= 0))
        rows, scores = rows[wrong], np.nan_to_num(roots.scores[wrong])
        mirrored = np.where(self.opposites >= 0, scores[:, self.opposites], 0)
        # Where a word's own vector sides with its root, the affix may not mean the opposite.
        mirrored *= (borrowed | is_phrase)[wrong, None]
        fits = (roots.best[wrong] >= 0) & (mirrored.max(axis=1) >= scores.max(axis=1) / 2)
        judged.scores[rows] = mirrored
        judged.best[rows] = np.where(fits, mirrored.argmax(axis=1), -1)
        judged.strengths[rows] = np.where(fits, roots.strengths[wrong], np.nan)

    def rank(
        self, column: int, candidates: Sequence[str], language: str | None = None
    ) -> Iterator[tuple[str, float]]:
        """Give the candidates that are not examples, each as first spelled, best first."""
        words, seen = [], set(self.example_rows)
        for word in _cancellable(candidates):
            key = word_key(word)
            if key not in seen:
                seen.add(key)
                words.append(word)
        # Only this state's column is kept: all of them could take hundreds of megabytes.
        scores = np.empty(len(words))
        for start in range(0, len(words), _RANKED_CHUNK):
            chunk = slice(start, start + _RANKED_CHUNK)
            scores[chunk] = self.judge(words[chunk], language).scores[:, column]
        best = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores == scores)]
        return ((words[row], float(scores[row])) for row in _cancellable(best.tolist()))


def _cancellable(words: Sequence[T]) -> Iterator[T]:
    for start in range(0, len(words), _CHUNK):
        cancellation_point()
        yield from words[start : start + _CHUNK]
