"""Labels, tags or scores, with their probabilities and evidence."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import Annotated, NotRequired

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from models.arrays import FloatArray, IntArray
from models.choice import Choice
from models.errors import InputError
from models.informativeness.classifier import Classifier, listed
from models.informativeness.evidence import Evidence, label_evidence, score_evidence, tag_evidence
from models.informativeness.fused.independent import Scorer, Tagger
from models.informativeness.predictions import predict, why_unanswered
from models.training.labels import label_key

_BELOW_THRESHOLDS = "No label reaches its threshold."
_MAX_EXPLAINED_TAGS = 3
_FEW_LABELS = 5


class Classification(TypedDict):
    label: Annotated[str | None, Field(description="For a model of tags, the first of `labels`.")]
    probabilities: dict[str, float] | None
    evidence: Annotated[
        list[Evidence] | None, Field(description="With `explain`; the strongest first.")
    ]
    reason: Annotated[str | None, Field(description="Why there is no answer.")]
    score: NotRequired[Annotated[float | None, Field(description="From a model of scores.")]]
    labels: NotRequired[
        Annotated[list[str] | None, Field(description="From a model of tags; the likeliest first.")]
    ]


def classify(
    choice: Choice[Classifier],
    texts: Sequence[str],
    explain: bool = False,
    top: int | None = None,
    thresholds: Mapping[str, float] | None = None,
) -> list[Classification]:
    model, language = choice.only.model, choice.language
    outputs, bars = predict(model, texts, language), read_thresholds(model, thresholds)
    if isinstance(model, Scorer):
        results = _results(repeat(None, len(texts)), repeat(None))
        for result, score in zip(results, outputs[:, 0].tolist(), strict=True):
            result["score"] = score
    elif isinstance(model, Tagger):
        tags = choose_tags(model.labels, outputs, bars)
        results = _results((next(iter(own), None) for own in tags), _by_label(model, outputs, top))
        for result, own in zip(results, tags, strict=True):
            result["labels"] = own
    else:
        chosen = _choose_labels(outputs, bars) if thresholds else outputs.argmax(axis=1)
        names = np.array([*model.labels, None], object)[chosen]
        results = _results(names.tolist(), _by_label(model, outputs, top))
        for row in np.flatnonzero(chosen < 0).tolist():
            results[row]["reason"] = _BELOW_THRESHOLDS
    unanswered = np.isnan(outputs[:, 0])
    for row in np.flatnonzero(unanswered).tolist():
        results[row].update(dict.fromkeys(results[row]))  # type: ignore[typeddict-item]
        results[row]["reason"] = why_unanswered(model, texts[row], language)
    for row in np.flatnonzero(~unanswered).tolist() if explain else ():
        results[row]["evidence"] = _explain(model, texts[row], language, outputs[row], results[row])
    return results


def read_thresholds(model: Classifier, given: Mapping[str, float] | None) -> FloatArray:
    """Give each label's threshold, or NaN. A tag has its own unless another is given."""
    bars = np.full(len(model.labels), np.nan)
    if isinstance(model, Tagger):
        bars[:] = model.thresholds
    if not given:
        return bars
    if isinstance(model, Scorer):
        raise InputError("thresholds: this model gives a score, and has no labels.")
    columns = {label_key(label): column for column, label in enumerate(model.labels)}
    for label, threshold in given.items():
        if (column := columns.get(label_key(label))) is None:
            raise InputError(
                f"thresholds: the model has no label {listed([label])}. "
                f"It has {listed(model.labels)}."
            )
        bars[column] = threshold
    return bars


def choose_tags(names: list[str], probabilities: FloatArray, bars: FloatArray) -> list[list[str]]:
    """Give each row the tags that reach their thresholds, the likeliest first."""
    rows, columns = np.nonzero(probabilities >= bars)
    order = np.lexsort((-probabilities[rows, columns], rows))
    tags: list[list[str]] = [[] for _ in probabilities]
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        tags[row].append(names[column])
    return tags


def _choose_labels(probabilities: FloatArray, bars: FloatArray) -> IntArray:
    """Give the likeliest that reaches its threshold, or else the likeliest without one, or -1."""
    standing = np.where(np.isnan(bars), probabilities, -1)
    standing = np.where(probabilities >= bars, probabilities + 2, standing)
    return np.where(standing.max(axis=1) >= 0, standing.argmax(axis=1), -1)


def _by_label(model: Classifier, outputs: FloatArray, top: int | None) -> list[dict[str, float]]:
    names = np.array(model.labels, object)[None]
    if top:
        best = outputs.argmax(axis=1)[:, None] if top == 1 else (-outputs).argsort(kind="stable")
        names, outputs = names[0, best[:, :top]], np.take_along_axis(outputs, best[:, :top], axis=1)
    names = np.broadcast_to(names, outputs.shape)
    if outputs.shape[1] > _FEW_LABELS:
        return list(map(dict, map(zip, names.tolist(), outputs.tolist())))
    # A column at a time takes a third as long as `dict(zip(...))` for each row.
    found: list[dict[str, float]] = [{} for _ in range(len(outputs))]
    for keys, values in zip(names.T.tolist(), outputs.T.tolist(), strict=True):
        for own, key, value in zip(found, keys, values, strict=True):
            own[key] = value
    return found


def _results(
    labels: Iterable[str | None], probabilities: Iterable[dict[str, float] | None]
) -> list[Classification]:
    return [
        {"label": label, "probabilities": own, "evidence": None, "reason": None}
        for label, own in zip(labels, probabilities, strict=False)
    ]


def _explain(
    model: Classifier, text: str, language: str | None, outputs: FloatArray, result: Classification
) -> list[Evidence]:
    if isinstance(model, Scorer):
        return score_evidence(model, text)
    ranking = (-outputs).argsort(kind="stable").tolist()
    if isinstance(model, Tagger):
        tags = [model.labels.index(tag) for tag in (result["labels"] or [])[:_MAX_EXPLAINED_TAGS]]
        return tag_evidence(model, text, tags or ranking[:1])
    label = model.labels.index(result["label"]) if result["label"] else ranking[0]
    ranking.remove(label)
    return label_evidence(model, text, language, label, ranking[0])
