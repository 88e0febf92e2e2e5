"""A model's outputs for texts: the probabilities of its labels or tags, or a score."""

from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np

from models.arrays import FloatArray
from models.cancellation import cancellation_point
from models.informativeness.classifier import Classifier
from models.informativeness.cleaning import Cleaning
from models.informativeness.fused.independent import Scorer, Tagger
from models.informativeness.limits import as_read, has_words
from models.training.calibration import sigmoid, softmax

_NO_WORDS = "The text has no words."
# Texts are scored this many characters at a time, which bounds the memory.
_CHUNK_CHARACTERS = 50_000


def predict(model: Classifier, texts: Sequence[str], language: str | None) -> FloatArray:
    """Give a column for each label, and a row of NaN for a text that gets no answer."""
    outputs = np.full((len(texts), len(model.labels)), np.nan)
    for rows, chunk in _chunks(texts, model.cleaning):
        cancellation_point()
        found = as_outputs(model, model.score(chunk, language))
        if len(rows) == len(texts):
            return found.astype(outputs.dtype, copy=False)
        outputs[rows] = found
    return outputs


def as_outputs(model: Classifier, scores: FloatArray) -> FloatArray:
    if isinstance(model, Scorer):
        return model.low + (model.high - model.low) * sigmoid(scores)
    return sigmoid(scores) if isinstance(model, Tagger) else softmax(scores)


def why_unanswered(model: Classifier, text: str, language: str | None) -> str:
    read = as_read(text, model.cleaning)
    return model.refusal(read, language) if has_words(read) else _NO_WORDS


def _chunks(texts: Sequence[str], cleaning: Cleaning) -> Iterator[tuple[list[int], list[str]]]:
    rows, chunk, size = [], [], 0
    for row, text in enumerate(map(as_read, texts, repeat(cleaning))):
        if has_words(text):
            rows.append(row)
            chunk.append(text)
            size += len(text)
        if size >= _CHUNK_CHARACTERS:
            yield rows, chunk
            rows, chunk, size = [], [], 0
    if rows:
        yield rows, chunk
