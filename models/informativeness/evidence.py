"""The spans and features that moved an answer most."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import regex

from models.arrays import FloatArray, IntArray
from models.cancellation import cancellation_point
from models.informativeness.classifier import Classifier
from models.informativeness.cleaning import Cleaning, clean_with_offsets, may_need_cleaning
from models.informativeness.limits import READ_CHARACTERS, as_read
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


def find_evidence(
    model: Classifier, text: str, language: str | None, probs: Sequence[float]
) -> list[dict[str, Any]]:
    """Weigh the parts of a text in log-odds of the likeliest label against the next."""
    cancellation_point()
    best, runner_up = np.argsort(np.negative(probs), kind="stable")[:2].tolist()
    read = as_read(text, model.cleaning)
    effects = model.attributions(read, language, best, runner_up)

    def item(weight: float, **what: Any) -> dict[str, Any]:
        empty = dict.fromkeys(("text", "start", "end", "feature"))
        return (
            empty
            | what
            | {"weight": weight, "label": model.labels[best if weight > 0 else runner_up]}
        )

    spans = tokenise([read]).spans
    running = np.append(0, effects.characters.cumsum())
    starts, ends = _offsets(text, read, model.cleaning)
    found = []
    for first, last, weight in _strongest_runs(running[spans[:, 1]] - running[spans[:, 0]]):
        start, end = int(starts[spans[first, 0]]), int(ends[spans[last, 1] - 1])
        found.append(item(weight, text=text[start:end], start=start, end=end))
    features = [item(effect, feature=name) for name, effect in effects.features.items()]
    found += sorted(features, key=_strongest_first)[:_MAX_FEATURES]
    return sorted(
        (part for part in found if abs(part["weight"]) >= _MIN_LOG_ODDS), key=_strongest_first
    )


def _strongest_first(item: dict[str, Any]) -> float:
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
