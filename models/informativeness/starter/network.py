"""A small convolutional network over words (Kim, 2014).

Filters read three words at a time, and a second layer reads three of their windows, which span
seven words. The maxima and means of both layers over the text feed one hidden layer.
"""

from collections.abc import Sequence

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.informativeness.classifier import Attributions
from models.informativeness.starter.word_ids import (
    EDGE,
    FIRST_WORD,
    MAX_TOKENS,
    SHAPE_COUNT,
    word_ids,
)
from models.informativeness.tokens import Tokens, tokenise
from models.kernels import leaf_kernel, vector_kernel
from models.kernels.hash_table import KeyIndex
from models.weights import Weights, reports_damage

WINDOW = 3
# How many words apart the second layer's windows are.
DILATION = 2
# Enough to outvote the rest: an error page is as sober as any news.
_NOTICE_WEIGHT = 4


class WordNetwork:
    """The first output is for clickbait, and the second for error pages and other notices."""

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
        # What each filter adds to the second layer, at each place in its window.
        self.context_bias = array("context_bias", None)
        self.context = array("context", len(filters), WINDOW * len(self.context_bias))
        self.hidden = array("hidden", None, 2 * (len(filters) + len(self.context_bias)))
        self.hidden_bias = array("hidden_bias", len(self.hidden))
        self.output = array("output", 2, len(self.hidden))
        self.output_bias = array("output_bias", 2)

    def log_odds(self, texts: Sequence[str], tokens: Tokens) -> FloatArray:
        """Give one column, for the second label."""
        return self._log_odds(*word_ids(tokens, *self.vocabulary.table), tokens.first_tokens)

    def attributions(
        self, text: str, language: str | None, label: int, runner_up: int
    ) -> Attributions:
        """By occlusion: a word's effect is what is lost when it is hidden."""
        tokens = tokenise([text])
        words, shapes = (rows[:MAX_TOKENS] for rows in word_ids(tokens, *self.vocabulary.table))
        count = len(words)
        # The last copy is left whole.
        words, shapes = np.tile(words, (count + 1, 1)), np.tile(shapes, (count + 1, 1))
        np.fill_diagonal(words[:count], EDGE)
        starts = count * np.arange(count + 2)
        odds = (label - runner_up) * self._log_odds(words.ravel(), shapes.ravel(), starts)[:, 0]
        characters = np.zeros(len(text))
        characters[tokens.spans[:count, 0]] = odds[-1] - odds[:-1]
        return Attributions(characters)

    def save(self) -> Weights:
        return self.weights

    def _log_odds(self, words: IntArray, shapes: IntArray, starts: IntArray) -> FloatArray:
        pooled = _pooled(words, shapes, starts, self.table, self.context, self.context_bias)
        return _judge(pooled, self.hidden, self.hidden_bias, self.output, self.output_bias)


@vector_kernel
def _pooled(
    words: IntArray,
    shapes: IntArray,
    starts: IntArray,
    table: FloatArray,
    context: FloatArray,
    context_bias: FloatArray,
) -> FloatArray:
    """Give for each text the maxima of both layers' filters, and then their means."""
    width, wider = table.shape[2], len(context_bias)
    pooled = np.zeros((len(starts) - 1, 2, width + wider), np.float32)
    found = np.empty((MAX_TOKENS, width + wider), np.float32)
    active, added = np.empty(width, np.uint32), np.empty(WINDOW * wider, np.float32)
    for text in range(len(pooled)):
        first = starts[text]
        count = min(starts[text + 1] - first, MAX_TOKENS)
        own_words, own_shapes = words[first : first + count], shapes[first : first + count]
        for token in range(count):
            _read_window(own_words, own_shapes, token, table, found[token, :width])
            _copy(context_bias, found[token, width:])
        for token in range(count):
            _sparse_product(found[token, :width], context, active, added)
            for place in range(WINDOW):
                reader = token - DILATION * (place - WINDOW // 2)
                if 0 <= reader < count:
                    sums, part = found[reader, width:], added[place * wider :]
                    for column in range(wider):
                        sums[column] += part[column]
        maxima, means = pooled[text, 0], pooled[text, 1]
        for token in range(count):
            share = np.float32(1 / count)
            for column in range(width + wider):
                value = max(found[token, column], np.float32(0))
                maxima[column] = max(maxima[column], value)
                means[column] += share * value
    return pooled.reshape(len(pooled), 2 * (width + wider))


@leaf_kernel
def _copy(values: FloatArray, out: FloatArray) -> None:
    for column in range(len(out)):
        out[column] = values[column]


@leaf_kernel
def _read_window(
    words: IntArray, shapes: IntArray, token: int, table: FloatArray, out: FloatArray
) -> None:
    for column in range(len(out)):
        out[column] = 0
    for place in range(WINDOW):
        at = token + place - WINDOW // 2
        word, shape = (words[at], shapes[at]) if 0 <= at < len(words) else (EDGE, EDGE)
        by_word, by_shape = table[word, place], table[len(table) - SHAPE_COUNT + shape, place]
        for column in range(len(out)):
            out[column] += by_word[column] + by_shape[column]


@leaf_kernel
def _sparse_product(values: FloatArray, rows: FloatArray, active: Array, out: FloatArray) -> None:
    """`out = relu(values) @ rows`. Most values are negative, so their rows are passed over."""
    count = 0
    for at in range(len(values)):
        active[count] = at
        count += values[at] > 0
    for column in range(len(out)):
        out[column] = 0
    # Four rows to a pass, which saves loading and storing the sums.
    for start in range(0, count - 3, 4):
        a, b, c, d = active[start], active[start + 1], active[start + 2], active[start + 3]
        by_a, by_b, by_c, by_d = values[a], values[b], values[c], values[d]
        for column in range(len(out)):
            out[column] += (by_a * rows[a, column] + by_b * rows[b, column]) + (
                by_c * rows[c, column] + by_d * rows[d, column]
            )
    for at in active[count - count % 4 : count]:
        value = values[at]
        for column in range(len(out)):
            out[column] += value * rows[at, column]


@vector_kernel
def _judge(
    pooled: FloatArray,
    hidden: FloatArray,
    hidden_bias: FloatArray,
    output: FloatArray,
    output_bias: FloatArray,
) -> FloatArray:
    """Not matrix products, whose rounding would depend on the size of the batch."""
    odds = np.empty((len(pooled), 1))
    for text in range(len(pooled)):
        clickbait, notice = output_bias
        for unit in range(len(hidden)):
            total = hidden_bias[unit]
            for column in range(pooled.shape[1]):
                total += hidden[unit, column] * pooled[text, column]
            clickbait += output[0, unit] * max(total, np.float32(0))
            notice += output[1, unit] * max(total, np.float32(0))
        odds[text] = clickbait + _NOTICE_WEIGHT * max(notice, 0)
    return odds
