"""`fused`: one linear model over n-grams, style, the Wiener features and word vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.informativeness.classifier import Attributions, stored_labels
from models.informativeness.cleaning import stored_cleaning
from models.informativeness.fused.cues import cue_table, find_cues
from models.informativeness.fused.features import FEATURE_NAMES, FeatureExtractor
from models.informativeness.fused.index import build_index, keep_known
from models.informativeness.fused.ngrams import NGRAM_COUNT, text_ngrams
from models.informativeness.standardisation import standardise
from models.informativeness.tokens import tokenise
from models.kernels import vector_kernel
from models.weights import Weights, reports_damage, require

_EMBEDDING_FEATURE = "topic (word vectors)"


class FusedClassifier:
    """The first label's score is zero; weights have a column for each of the others."""

    @reports_damage()
    def __init__(self, weights: Weights, vectors: Any) -> None:
        self.labels, self.cleaning = stored_labels(weights), stored_cleaning(weights)
        config, columns = weights.config, len(self.labels) - 1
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
        self.table = weights.array("table", len(known), 1 + columns, dtype=np.float32)
        self.centre = weights.array("centre", self.extractor.width, dtype=np.float32)
        self.scale = weights.array("scale", self.extractor.width, dtype=np.float32)
        self.slopes = weights.array("slopes", columns, self.extractor.width, dtype=np.float32)
        self.bias = weights.array("bias", columns, dtype=np.float32)
        self.weights = weights
        embedding = vectors.seconds_per_word / 6 if self.extractor.embeds else 0
        self.seconds_per_character = 2e-7 + 6e-7 * self.extractor.graphs + embedding

    def score(self, texts: Sequence[str], language: str | None = None) -> FloatArray:
        numbers, starts, dense = self._read(texts)
        return _score(numbers, starts, self.table, self.padding, dense, self.slopes, self.bias)

    def attributions(
        self, text: str, language: str | None, label: int, runner_up: int
    ) -> Attributions:
        """With the bias, these add up to the score."""
        contrast = np.zeros(len(self.labels))
        contrast[[label, runner_up]] = 1, -1
        tokens = tokenise([text])
        cues = find_cues(tokens, *self.cue_table)
        numbers, lows, highs = text_ngrams(tokens, cues, 0).T
        distinct, which, repeats = np.unique(numbers, return_inverse=True, return_counts=True)
        positions, starts = distinct.astype(np.uint32), np.arange(len(distinct) + 1)
        keep_known(self.index, positions, starts)
        known, weights = self.table[positions[: starts[-1]]], np.zeros(len(distinct))
        weights[np.diff(starts) > 0] = known[:, 1:] @ contrast[1:]
        weights /= repeats * np.sqrt(np.abs(known[:, 0]).sum() + self.padding)

        # An n-gram's weight goes in equal parts to the letters that it covers, spaces aside.
        non_spaces = np.append(0, np.cumsum(tokens.letters != ord(" ")))
        lows, highs, size = non_spaces[lows], non_spaces[highs], non_spaces[-1] + 1
        parts = weights[which] / (highs - lows)
        letters = (np.bincount(lows, parts, size) - np.bincount(highs, parts, size)).cumsum()
        characters = np.zeros(len(text))
        characters[tokens.spans[:, 0]] = np.add.reduceat(letters, non_spaces[tokens.places[:, 0]])

        (dense,) = self._read([text])[2]
        effects = (dense * (contrast[1:] @ self.slopes)).tolist()
        features = {
            f"{name} ({'high' if value > 0 else 'low'})": effect
            for name, value, effect in zip(FEATURE_NAMES, dense, effects, strict=False)
        }
        return Attributions(
            characters, features | {_EMBEDDING_FEATURE: sum(effects[len(FEATURE_NAMES) :])}
        )

    def refusal(self, text: str, language: str | None = None) -> str:
        return "The model's word vectors give no finite value for this text."

    def save(self) -> Weights:
        return self.weights

    def _read(self, texts: Sequence[str]) -> tuple[Array, IntArray, FloatArray]:
        numbers, starts, dense = self.extractor.extract(texts)
        keep_known(self.index, numbers, starts)
        standardise(dense, self.centre, self.scale)
        return numbers, starts, dense


@vector_kernel
def _score(
    positions: Array,
    starts: IntArray,
    table: FloatArray,
    padding: float,
    dense: FloatArray,
    slopes: FloatArray,
    bias: FloatArray,
) -> FloatArray:
    scores = np.zeros((len(dense), table.shape[1]))
    for text in range(len(dense)):
        own, length = positions[starts[text] : starts[text + 1]], padding
        for position in own:
            length += abs(table[position, 0])
        for label in range(1, table.shape[1]):
            total = 0.0
            for position in own:
                total += table[position, label]
            total = total / np.sqrt(length) + bias[label - 1]
            for column in range(dense.shape[1]):
                total += np.float64(dense[text, column]) * slopes[label - 1, column]
            scores[text, label] = total
    return scores
