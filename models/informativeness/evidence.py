"""The spans and features that moved an answer most."""

from typing import Annotated

import numpy as np
import regex
from pydantic import Field
from typing_extensions import TypedDict

from models.arrays import FloatArray, IntArray
from models.cancellation import cancellation_point
from models.informativeness.classifier import Classifier
from models.informativeness.cleaning import Cleaning, clean_with_offsets, may_need_cleaning
from models.informativeness.fused.independent import Scorer, Tagger
from models.informativeness.limits import READ_CHARACTERS, as_read
from models.informativeness.predictions import as_outputs
from models.informativeness.tokens import tokenise

_MAX_SPANS = 8
_MAX_FEATURES = 5
_MAX_SPAN_TOKENS = 4
# A neighbour joins a span when it has this share of the strongest word's effect.
_MIN_NEIGHBOUR_SHARE = 0.5
_MIN_LOG_ODDS = 0.005
# A character with all that NFC may compose with it: marks, and Hangul vowels and finals.
# Not `\X`, which takes quadratic time over a run of flag emoji.
_COMBINING_SEQUENCE = regex.compile(r"(?s).[\p{M}\uff9e\uff9f\p{GCB=V}\p{GCB=T}]*")


class Evidence(TypedDict):
    text: Annotated[str | None, Field(description="For a span: the text from `start` up to `end`.")]
    start: Annotated[int | None, Field(description="In code points of the text as sent.")]
    end: int | None
    feature: Annotated[str | None, Field(description="For a feature of the whole text: its name.")]
    weight: Annotated[
        float,
        Field(
            description="Log-odds for the answer, against the next likeliest label; log-odds for "
            "a tag; or what it adds to a score."
        ),
    ]
    label: Annotated[
        str,
        Field(
            description="The label that this speaks for, the tag that it weighs, or for a score "
            "`higher` or `lower`."
        ),
    ]


def label_evidence(
    model: Classifier, text: str, language: str | None, label: int, runner_up: int
) -> list[Evidence]:
    """Weigh the parts of a text in log-odds of one label against another."""
    cancellation_point()
    read = as_read(text, model.cleaning)
    effects = model.attributions(read, language, label, runner_up)
    sides = model.labels[label], model.labels[runner_up]

    def item(weight: float, span: tuple[int, int] | None, feature: str | None) -> Evidence:
        start, end = span or (None, None)
        return {
            "text": text[start:end] if span else None,
            "start": start,
            "end": end,
            "feature": feature,
            "weight": weight,
            "label": sides[weight <= 0],
        }

    spans = tokenise([read]).spans
    running = np.append(0, effects.characters.cumsum())
    starts, ends = _offsets(text, read, model.cleaning)
    found = [
        item(weight, (int(starts[spans[first, 0]]), int(ends[spans[last, 1] - 1])), None)
        for first, last, weight in _strongest_runs(running[spans[:, 1]] - running[spans[:, 0]])
    ]
    features = [item(effect, None, name) for name, effect in effects.features.items()]
    found += sorted(features, key=_strongest_first)[:_MAX_FEATURES]
    return sorted(
        (part for part in found if abs(part["weight"]) >= _MIN_LOG_ODDS), key=_strongest_first
    )


def tag_evidence(model: Tagger, text: str, tags: list[int]) -> list[Evidence]:
    found = [part for tag in tags for part in label_evidence(model, text, None, tag, tag)]
    return sorted(found, key=_strongest_first)


def score_evidence(model: Scorer, text: str) -> list[Evidence]:
    """Weigh the parts in the score's own units, by the mean slope from a text that says nothing."""
    ends = np.append(model.bias, model.score([as_read(text, model.cleaning)]))
    # Set a little apart, so that there is a slope even where they meet.
    ends = np.sort(ends) + [-1e-3, 1e-3]  # noqa: RUF005
    slope = float(np.ptp(as_outputs(model, ends)) / np.ptp(ends))
    found = label_evidence(model, text, None, 0, 0)
    for part in found:
        part["label"] = "higher" if part["weight"] > 0 else "lower"
        part["weight"] *= slope
    return found


def _strongest_first(item: Evidence) -> float:
    return -abs(item["weight"])


def _strongest_runs(effects: FloatArray) -> list[tuple[int, int, float]]:
    """Grow runs of tokens around the strongest, and give their first, last and total."""
    left, runs = effects.copy(), list[tuple[int, int, float]]()
    while len(runs) < _MAX_SPANS and left.any():
        first = last = int(np.abs(left).argmax())
        peak = left[first]
        while last - first + 1 < _MAX_SPAN_TOKENS:
            before = left[first - 1] / peak if first else 0
            after = left[last + 1] / peak if last + 1 < len(left) else 0
            if max(before, after) < _MIN_NEIGHBOUR_SHARE:
                break
            first, last = (first - 1, last) if before > after else (first, last + 1)
        runs.append((first, last, float(left[first : last + 1].sum())))
        left[first : last + 1] = 0
    return runs


def _offsets(text: str, read: str, cleaning: Cleaning) -> tuple[IntArray, IntArray]:
    """Give the range of the text as sent that each character of the text as read came from."""
    if text.startswith(read):
        return np.arange(len(read)), np.arange(1, len(read) + 1)
    if cleaning != "off" and may_need_cleaning(text[: 2 * READ_CHARACTERS]):
        cleaned, starts, ends = clean_with_offsets(text, cleaning)
        firsts, lasts = _offsets(cleaned, read, "off")
        return starts[firsts], ends[lasts - 1]
    # Normalising changes the lengths of combining sequences, but not their number.
    composed = _sequence_lengths(read)
    sent = _sequence_lengths(text[: 2 * READ_CHARACTERS])[: len(composed)]
    return np.repeat(sent.cumsum() - sent, composed), np.repeat(sent.cumsum(), composed)


def _sequence_lengths(text: str) -> IntArray:
    return np.array([len(each) for each in _COMBINING_SEQUENCE.findall(text, concurrent=False)])
