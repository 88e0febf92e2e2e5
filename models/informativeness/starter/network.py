"""A small convolutional network over words (Kim, 2014).

Filters read three words at a time. Their maxima and means over the text feed one hidden layer.
"""

from collections.abc import Sequence

import numpy as np

from models.arrays import FloatArray, IntArray
from models.informativeness.classifier import Attributions
from models.informativeness.starter.word_ids import (
    EDGE,
    FIRST_WORD,
    MAX_TOKENS,
    SHAPE_COUNT,
    word_ids,
)
from models.informativeness.tokens import Tokens, tokenise
from models.kernels import vector_kernel
from models.kernels.hash_table import KeyIndex
from models.weights import Weights, reports_damage, require

WINDOW = 3
# Enough to outvote the rest: an error page is as sober as any news.
_NOTICE_WEIGHT = 4


class WordNetwork:
    """The first output is for clickbait, and the last for error pages and other notices."""

    @reports_damage()
    def __init__(self, weights: Weights) -> None:
        def array(name: str, *shape: int | None) -> FloatArray:
            return weights.array(name, *shape, dtype=np.float32)

        self.weights = weights
        self.vocabulary = KeyIndex(weights.array("keys", None, dtype=np.int64))
        words = array("words", FIRST_WORD + len(self.vocabulary), None)
        filters = array("filters", None, WINDOW, words.shape[1])
        # What each word and each shape adds to each filter, at each place in the window. So a
        # window costs additions alone.
        embeddings = np.vstack((words, array("shapes", SHAPE_COUNT, words.shape[1])))
        self.table = (embeddings @ filters.transpose(2, 1, 0).reshape(words.shape[1], -1)).reshape(
            len(embeddings), WINDOW, len(filters)
        )
        self.table[len(words) :, WINDOW // 2] += array("filter_bias", len(filters))
        self.hidden = array("hidden", None, 2 * len(filters))
        self.hidden_bias = array("hidden_bias", len(self.hidden))
        self.output = array("output", None, len(self.hidden))
        self.output_bias = array("output_bias", len(self.output))
        require(len(self.output) >= 2, "output")

    def outputs(self, texts: Sequence[str]) -> FloatArray:
        tokens = tokenise(texts)
        return self._outputs(*self._rows(tokens), tokens.first_tokens)

    def score(self, texts: Sequence[str]) -> FloatArray:
        """Give log-odds for the two labels, of which the first's are zero."""
        scores = np.zeros((len(texts), 2))
        scores[:, 1] = _log_odds(self.outputs(texts))
        return scores

    def attributions(
        self, text: str, language: str | None, label: int, runner_up: int
    ) -> Attributions:
        """By occlusion: a word's effect is what is lost when it is hidden."""
        tokens = tokenise([text])
        words, shapes = (rows[:MAX_TOKENS] for rows in self._rows(tokens))
        count = len(words)
        # The last copy is left whole.
        words, shapes = np.tile(words, (count + 1, 1)), np.tile(shapes, (count + 1, 1))
        np.fill_diagonal(words[:count], EDGE)
        outputs = self._outputs(words.ravel(), shapes.ravel(), count * np.arange(count + 2))
        odds = (label - runner_up) * _log_odds(outputs)
        characters = np.zeros(len(text))
        characters[tokens.spans[:count, 0]] = odds[-1] - odds[:-1]
        return Attributions(characters)

    def save(self) -> Weights:
        return self.weights

    def _rows(self, tokens: Tokens) -> tuple[IntArray, IntArray]:
        words, shapes = word_ids(tokens, self.vocabulary)
        return words, shapes + (len(self.table) - SHAPE_COUNT)

    def _outputs(self, words: IntArray, shapes: IntArray, starts: IntArray) -> FloatArray:
        layers = self.hidden, self.hidden_bias, self.output, self.output_bias
        return _forward(words, shapes, starts, self.table, *layers)


def _log_odds(outputs: FloatArray) -> FloatArray:
    return outputs[:, 0] + _NOTICE_WEIGHT * np.maximum(outputs[:, -1], 0)


@vector_kernel
def _forward(
    words: IntArray,
    shapes: IntArray,
    starts: IntArray,
    table: FloatArray,
    hidden: FloatArray,
    hidden_bias: FloatArray,
    output: FloatArray,
    output_bias: FloatArray,
) -> FloatArray:
    width, edge_shape = table.shape[2], len(table) - SHAPE_COUNT
    scores = np.empty((len(starts) - 1, len(output)))
    window, pooled = np.empty(width, np.float32), np.empty(2 * width, np.float32)
    maxima, means = pooled[:width], pooled[width:]
    for text in range(len(scores)):
        first, end = starts[text], min(starts[text + 1], starts[text] + MAX_TOKENS)
        pooled[:] = 0
        for token in range(first, end):
            window[:] = 0
            for place in range(WINDOW):
                at = token + place - WINDOW // 2
                word, shape = (words[at], shapes[at]) if first <= at < end else (EDGE, edge_shape)
                for column in range(width):
                    window[column] += table[word, place, column] + table[shape, place, column]
            share = np.float32(1 / (end - first))
            for column in range(width):
                value = max(window[column], np.float32(0))
                maxima[column] = max(maxima[column], value)
                means[column] += share * value
        scores[text] = output_bias
        for unit in range(len(hidden)):
            total = hidden_bias[unit]
            for column in range(2 * width):
                total += hidden[unit, column] * pooled[column]
            for label in range(len(output)):
                scores[text, label] += output[label, unit] * max(total, np.float32(0))
    return scores
