"""`fused`: one linear model over n-grams, style, the Wiener features and word vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.informativeness.classifier import Attributions, stored_labels
from models.informativeness.cleaning import stored_cleaning
from models.informativeness.fused import english
from models.informativeness.fused.cues import cue_table, find_cues
from models.informativeness.fused.features import FEATURE_NAMES, FeatureExtractor
from models.informativeness.fused.index import build_index, drop_repeats, keep_known
from models.informativeness.fused.ngrams import NGRAM_COUNT, list_ngrams, room_for
from models.informativeness.fused.sums import add_normalised_sums
from models.informativeness.standardisation import standardise
from models.informativeness.tokens import Tokens, tokenise
from models.kernels import kernel, vector_kernel
from models.weights import Weights, reports_damage, require

_EMBEDDING_FEATURE = "topic (word vectors)"


class FusedClassifier:
    """The first label's score is zero; weights have a column for each of the others."""

    # How many of the first labels have no weights.
    _reference_labels = 1

    @reports_damage()
    def __init__(self, weights: Weights, vectors: Any) -> None:
        self.labels = stored_labels(weights, 1 + self._reference_labels)
        self.cleaning = stored_cleaning(weights)
        config, columns = weights.config, len(self.labels) - self._reference_labels
        (cues,) = weights.strings("cues")
        self.cue_table = cue_table(cues)
        self.extractor = FeatureExtractor(
            cues, vectors, bool(config["graphs"]), bool(config["embeds"])
        )
        self.padding = max(float(config["padding"]), 1e-6)
        known = weights.array("ngrams", None, dtype=np.int64, low=0, high=NGRAM_COUNT - 1)
        require((np.diff(known) > 0).all(), "ngrams")
        self.index = build_index(known)
        # An n-gram's squared value, and then its weights.
        self.table = _widened(weights, "table", len(known), 1 + columns)
        self.words = None
        if "words" in weights.arrays:
            keys = weights.array("words", None, dtype=np.int64)
            table = _widened(weights, "word_table", len(keys), 1 + columns)
            self.words = english.WordTable(keys, table)
        self.centre = weights.array("centre", self.extractor.width, dtype=np.float32)
        self.scale = weights.array("scale", self.extractor.width, dtype=np.float32)
        self.slopes = weights.array("slopes", columns, self.extractor.width, dtype=np.float32)
        self.bias = weights.array("bias", columns, dtype=np.float32)
        self.weights = weights
        embedding = vectors.seconds_per_word / 6 if self.extractor.embeds else 0
        self.seconds_per_character = 1e-7 + 6e-7 * self.extractor.graphs + embedding
        # The kernels compile now, and not in a request.
        self.score(["a"])
        self.attributions("a", None, 0, 0)

    def score(self, texts: Sequence[str], language: str | None = None) -> FloatArray:
        padded = np.zeros((len(texts), len(self.labels)))
        padded[:, self._reference_labels :] = self.log_odds(texts, tokenise(texts))
        return padded

    def log_odds(self, texts: Sequence[str], tokens: Tokens) -> FloatArray:
        """Give a column for each label that has weights."""
        numbers, starts, dense = self._read(texts, tokens)
        scores = _dense_scores(dense, self.slopes, self.bias)
        _add_ngrams(numbers, starts, self.index, self.table, self.padding, scores)
        if self.words:
            scores += self.words.sums(tokens)
        return scores

    def attributions(
        self, text: str, language: str | None, label: int, runner_up: int
    ) -> Attributions:
        """With the bias, these add up to the score. A label given twice is weighed alone."""
        contrast = np.zeros(len(self.labels))
        contrast[runner_up], contrast[label] = -1, 1
        contrast, tokens = contrast[self._reference_labels :], tokenise([text])
        characters = np.zeros(len(text))
        characters[tokens.spans[:, 0]] = self._ngram_effects(tokens, contrast)
        if self.words:
            rows = self.words.token_rows(tokens)
            effects = _effects(self.words.table, rows[rows >= 0], english.PADDING, contrast)
            characters[tokens.spans[rows >= 0, 0]] += effects

        (dense,) = self._read([text], tokens)[2]
        slopes = (dense * (contrast @ self.slopes)).tolist()
        features = {
            f"{name} ({'high' if value > 0 else 'low'})": effect
            for name, value, effect in zip(FEATURE_NAMES, dense, slopes, strict=False)
        }
        return Attributions(
            characters, features | {_EMBEDDING_FEATURE: sum(slopes[len(FEATURE_NAMES) :])}
        )

    def refusal(self, text: str, language: str | None = None) -> str:
        return "The model's word vectors give no finite value for this text."

    def save(self) -> Weights:
        return self.weights

    def _read(self, texts: Sequence[str], tokens: Tokens) -> tuple[Array, IntArray, FloatArray]:
        numbers, starts, dense = self.extractor.extract(texts, tokens)
        standardise(dense, self.centre, self.scale)
        return numbers, starts, dense

    def _ngram_effects(self, tokens: Tokens, contrast: FloatArray) -> FloatArray:
        """For each token. An n-gram's goes in equal parts to its letters, spaces aside."""
        spans = np.empty((room_for(tokens), 2), np.int32)
        numbers, _ = list_ngrams(tokens, find_cues(tokens, *self.cue_table), spans)
        starts = np.arange(len(numbers) + 1)
        keep_known(self.index, numbers, starts)
        effects = _effects(self.table, numbers[: starts[-1]], self.padding, contrast)
        non_spaces = np.append(0, np.cumsum(tokens.letters != ord(" ")))
        lows, highs = non_spaces[spans[np.flatnonzero(np.diff(starts))].T]
        parts, size = effects / (highs - lows), non_spaces[-1] + 1
        letters = (np.bincount(lows, parts, size) - np.bincount(highs, parts, size)).cumsum()
        return np.add.reduceat(letters, non_spaces[tokens.places[:, 0]])


def _widened(weights: Weights, name: str, *shape: int) -> FloatArray:
    """Convert a table before it is checked: NumPy is slow to find the extremes of float16."""
    return Weights({name: weights.arrays[name].astype(np.float32)}).array(name, *shape)


def _effects(table: FloatArray, rows: Array, padding: float, contrast: FloatArray) -> FloatArray:
    """Share a normalised sum among its rows. One that repeats counts once in all."""
    distinct, which, repeats = np.unique(rows, return_inverse=True, return_counts=True)
    known = table[distinct]
    norm = np.sqrt(abs(known[:, 0].sum()) + padding)
    return (known[:, 1:] @ contrast / (repeats * norm))[which]


@kernel
def _add_ngrams(
    numbers: Array,
    starts: IntArray,
    index: Array,
    table: FloatArray,
    padding: float,
    scores: FloatArray,
) -> None:
    keep_known(index, numbers, starts)
    drop_repeats(numbers, starts, len(table))
    add_normalised_sums(numbers, starts, np.arange(len(scores)), table, padding, scores)


@vector_kernel
def _dense_scores(dense: FloatArray, slopes: FloatArray, bias: FloatArray) -> FloatArray:
    """Not a matrix product, whose rounding would depend on the size of the batch."""
    scores, by_column = np.empty((len(dense), len(bias)), np.float32), slopes.T.copy()
    for text in range(len(dense)):
        scores[text] = bias
        for column in range(dense.shape[1]):
            value = dense[text, column]
            for label in range(len(bias)):
                scores[text, label] += value * by_column[column, label]
    return scores
