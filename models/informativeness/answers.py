"""Labels, probabilities and evidence."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Annotated, cast

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from models.arrays import FloatArray
from models.cancellation import cancellation_point
from models.choice import Choice
from models.informativeness.classifier import Classifier
from models.informativeness.cleaning import Cleaning
from models.informativeness.evidence import find_evidence
from models.informativeness.limits import as_read, has_words
from models.training.calibration import softmax

_NO_WORDS = "The text has no words."
# Texts are scored this many characters at a time, which bounds the memory.
_CHUNK_CHARACTERS = 50_000


class Evidence(TypedDict):
    text: Annotated[str | None, Field(description="For a span: the text from `start` up to `end`.")]
    start: Annotated[int | None, Field(description="In code points of the text as sent.")]
    end: int | None
    feature: Annotated[str | None, Field(description="For a feature of the whole text: its name.")]
    weight: Annotated[
        float, Field(description="Log-odds for the answer, against the next likeliest label.")
    ]
    label: Annotated[str, Field(description="The label that this speaks for.")]


class Classification(TypedDict):
    label: str | None
    probabilities: dict[str, float] | None
    evidence: Annotated[
        list[Evidence] | None, Field(description="With `explain`; the strongest first.")
    ]
    reason: Annotated[str | None, Field(description="Why `label` is null.")]


def probabilities(model: Classifier, texts: Sequence[str], language: str | None) -> FloatArray:
    """Give a column for each label, and a row of NaN for a text that gets no answer."""
    scores = np.full((len(texts), len(model.labels)), np.nan)
    for rows, chunk in _chunks(texts, model.cleaning):
        cancellation_point()
        scores[rows] = model.score(chunk, language)
    return softmax(scores)


def classify(
    choice: Choice[Classifier], texts: Sequence[str], explain: bool = False
) -> list[Classification]:
    model, language = choice.only.model, choice.language
    labels, results = model.labels, []
    for text, chances in zip(texts, probabilities(model, texts, language).tolist(), strict=True):
        result: Classification = {
            "label": None,
            "probabilities": None,
            "evidence": None,
            "reason": None,
        }
        if (most := max(chances)) > 0:
            result["label"] = labels[chances.index(most)]
            result["probabilities"] = dict(zip(labels, chances, strict=True))
            if explain:
                result["evidence"] = cast(
                    list[Evidence], find_evidence(model, text, language, chances)
                )
        else:
            read = as_read(text, model.cleaning)
            result["reason"] = model.refusal(read, language) if has_words(read) else _NO_WORDS
        results.append(result)
    return results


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
