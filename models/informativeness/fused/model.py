"""`fused`: one linear model over n-grams, style, the Wiener features and word vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from models.arrays import Array, FloatArray, IntArray, unpack_strings
from models.errors import InputError
from models.informativeness.classifier import Attributions, stored, stored_labels
from models.informativeness.fused.cues import cue_table, find_cues
from models.informativeness.fused.features import NAMES, FeatureExtractor, standardise
from models.informativeness.fused.index import build_index, keep_known
from models.informativeness.fused.ngrams import NGRAM_COUNT, text_ngrams
from models.informativeness.tokens import tokenise
from models.kernels import vector_kernel
from models.weights import Weights

_VECTOR = "topic (word vectors)"


class FusedClassifier:
    """The first label's score is zero; weights have a column for each of the others."""

    def __init__(self, weights: Weights, vectors: Any) -> None:
        self.labels = stored_labels(weights)
        config, columns = weights.config, len(self.labels) - 1
        try:
            (cues,) = unpack_strings(weights.arrays["cues"])
            cue_table(cues)
            self.reader = FeatureExtractor(
                cues, vectors, bool(config["graphs"]), bool(config["embeds"])
            )
            self.padding = max(float(config["padding"]), 1e-6)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"These are not the weights of a fused model: {error}") from error
        known = stored(weights, "ngrams", None).astype(np.int64)
        if (np.diff(known, prepend=-1, append=NGRAM_COUNT) <= 0).any():
            raise InputError("These weights are damaged: their n-grams are out of order or range.")
        self.index = build_index(known)
        # An n-gram's squared length, and then its weights.
        self.table = stored(weights, "table", len(known), 1 + columns).astype(np.float32)
        self.centre, self.scale, self.slopes, self.bias = (
            stored(weights, name, *shape).astype(np.float32)
            for name, shape in {
                "centre": [self.reader.width],
                "scale": [self.reader.width],
                "slopes": [columns, self.reader.width],
                "bias": [columns],
            }.items()
        )
        self.weights = weights
        embedding = vectors.seconds_per_word / 6 if self.reader.embeds else 0
        self.seconds_per_character = 2e-7 + 6e-7 * self.reader.graphs + embedding

    def score(self, texts: Sequence[str], language: str | None = None) -> FloatArray:
        numbers, starts, measures = self._read(texts)
        return _score(numbers, starts, self.table, self.padding, measures, self.slopes, self.bias)

    def effects(self, text: str, language: str | None, label: int, rival: int) -> Attributions:
        """With the bias, these add up to the score."""
        contrast = np.zeros(len(self.labels))
        contrast[[label, rival]] = 1, -1
        tokens = tokenise([text])
        cues = find_cues(tokens, cue_table(self.reader.cues))
        numbers, lows, highs = text_ngrams(tokens, cues, 0).T
        distinct, which, repeats = np.unique(numbers, return_inverse=True, return_counts=True)
        positions, starts = distinct.astype(np.uint32), np.arange(len(distinct) + 1)
        keep_known(self.index, positions, starts)
        known, weights = self.table[positions[: starts[-1]]], np.zeros(len(distinct))
        weights[np.diff(starts) > 0] = known[:, 1:] @ contrast[1:]
        weights /= repeats * np.sqrt(np.abs(known[:, 0]).sum() + self.padding)

        # An n-gram's weight goes in equal parts to the letters that it covers, spaces aside.
        solid = np.append(0, np.cumsum(tokens.letters != ord(" ")))
        lows, highs, size = solid[lows], solid[highs], solid[-1] + 1
        parts = weights[which] / (highs - lows)
        letters = (np.bincount(lows, parts, size) - np.bincount(highs, parts, size)).cumsum()
        characters = np.zeros(len(text))
        characters[tokens.spans[:, 0]] = np.add.reduceat(letters, solid[tokens.places[:, 0]])

        (measures,) = self._read([text])[2]
        effects = (measures * (contrast[1:] @ self.slopes)).tolist()
        features = {
            f"{name} ({'high' if value > 0 else 'low'})": effect
            for name, value, effect in zip(NAMES, measures, effects, strict=False)
        }
        return Attributions(characters, features | {_VECTOR: sum(effects[len(NAMES) :])})

    def refusal(self, text: str, language: str | None = None) -> str:
        return "The model's word vectors give no finite value for this text."

    def save(self) -> Weights:
        return self.weights

    def _read(self, texts: Sequence[str]) -> tuple[Array, IntArray, FloatArray]:
        numbers, starts, measures = self.reader.read(texts)
        keep_known(self.index, numbers, starts)
        standardise(measures, self.centre, self.scale)
        return numbers, starts, measures


@vector_kernel
def _score(
    positions: Array,
    starts: IntArray,
    table: FloatArray,
    padding: float,
    measures: FloatArray,
    slopes: FloatArray,
    bias: FloatArray,
) -> FloatArray:
    scores = np.zeros((len(measures), table.shape[1]))
    for text in range(len(measures)):
        own, length = positions[starts[text] : starts[text + 1]], padding
        for position in own:
            length += abs(table[position, 0])
        for label in range(1, table.shape[1]):
            total = 0.0
            for position in own:
                total += table[position, label]
            total = total / np.sqrt(length) + bias[label - 1]
            for column in range(measures.shape[1]):
                total += np.float64(measures[text, column]) * slopes[label - 1, column]
            scores[text, label] = total
    return scores
