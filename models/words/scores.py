"""How many words a model gives back."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from models.arrays import FloatArray
from models.task import Metrics, Rows
from models.words.model import WordModel
from models.words.shards import words_of


def to_int8(vectors: FloatArray) -> FloatArray:
    """Round each vector as a store of int8 would, with its largest float at 127."""
    return np.round(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True)))


def score_words(model: WordModel, words: Iterable[str]) -> Metrics:
    """Give the shares of words that decode wrongly, or None where there are no words."""
    stream = iter(words)
    count = wrong = wrong_as_int8 = 0
    while block := list(islice(stream, 10_000)):
        vectors = model.encode(block)
        count += len(block)
        wrong += len(model.inexact(block, vectors))
        wrong_as_int8 += len(model.inexact(block, to_int8(vectors)))
    return {
        "measured_words": count,
        "word_error": wrong / count if count else None,
        "word_error_int8": wrong_as_int8 / count if count else None,
    }


def evaluate(model: WordModel, rows: Rows) -> Metrics:
    return score_words(model, words_of(rows))
