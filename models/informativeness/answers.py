"""Labels, probabilities and evidence, for the route and for batches."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from models.arrays import FloatArray
from models.cancellation import cancellation_point
from models.choice import Choice
from models.informativeness.classifier import Classifier
from models.informativeness.evidence import find_evidence
from models.informativeness.limits import as_read, has_words
from models.task import Row
from models.training.calibration import softmax

_NO_WORDS = "The text has no words."
# Texts are scored this many characters at a time, which bounds the memory.
_CHUNK_CHARACTERS = 50_000


def probabilities(model: Classifier, texts: Sequence[str], language: str | None) -> FloatArray:
    """Give a column for each label, and a row of NaN for a text that gets no answer."""
    scores = np.full((len(texts), len(model.labels)), np.nan)
    for rows, chunk in _chunks(texts):
        cancellation_point()
        scores[rows] = model.score(chunk, language)
    return softmax(scores)


def classify(
    choice: Choice[Classifier], texts: Sequence[str], explain: bool = False
) -> list[dict[str, Any]]:
    model, language = choice.only.model, choice.language
    labels, results = model.labels, []
    for text, chances in zip(texts, probabilities(model, texts, language).tolist(), strict=True):
        result: dict[str, Any] = {
            "label": None,
            "probabilities": None,
            "evidence": None,
            "reason": None,
        }
        if (most := max(chances)) > 0:
            result["label"] = labels[chances.index(most)]
            result["probabilities"] = dict(zip(labels, chances, strict=True))
            if explain:
                result["evidence"] = find_evidence(model, text, language, chances)
        else:
            read = as_read(text)
            result["reason"] = model.refusal(read, language) if has_words(read) else _NO_WORDS
        results.append(result)
    return results


def answer_rows(choice: Choice[Classifier], rows: Sequence[Row]) -> list[dict[str, Any]]:
    return classify(choice, [row["text"] for row in rows])


def _chunks(texts: Sequence[str]) -> Iterator[tuple[list[int], list[str]]]:
    rows, chunk, size = [], [], 0
    for row, text in enumerate(map(as_read, texts)):
        if has_words(text):
            rows.append(row)
            chunk.append(text)
            size += len(text)
        if size >= _CHUNK_CHARACTERS:
            yield rows, chunk
            rows, chunk, size = [], [], 0
    if rows:
        yield rows, chunk
