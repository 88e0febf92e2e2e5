"""The spans and features that moved an answer most."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import regex

from models.arrays import FloatArray, IntArray
from models.informativeness.classifier import Classifier
from models.informativeness.limits import READ_CHARACTERS, as_read
from models.informativeness.tokens import tokenise

_SPANS, _FEATURES, _SPAN_TOKENS = 8, 5, 4
# A neighbour joins a span when it has this share of the strongest word's effect.
_JOINS = 0.5
_LEAST_EFFECT = 0.005
_CLUSTER = regex.compile(r"\X")


def find_evidence(
    model: Classifier, text: str, language: str | None, chances: Sequence[float]
) -> list[dict[str, Any]]:
    """Weigh the parts of a text in log-odds of the likeliest label against the next."""
    best, rival = np.argsort(np.negative(chances), kind="stable")[:2].tolist()
    read = as_read(text)
    effects = model.effects(read, language, best, rival)

    def item(weight: float, **what: Any) -> dict[str, Any]:
        empty = dict.fromkeys(("text", "start", "end", "feature"))
        return (
            empty | what | {"weight": weight, "label": model.labels[best if weight > 0 else rival]}
        )

    spans = tokenise([read]).spans
    running = np.append(0, effects.characters.cumsum())
    starts, ends = _offsets(text, read)
    found = []
    for first, last, weight in _strongest_runs(running[spans[:, 1]] - running[spans[:, 0]]):
        start, end = int(starts[spans[first, 0]]), int(ends[spans[last, 1] - 1])
        found.append(item(weight, text=text[start:end], start=start, end=end))
    features = [item(effect, feature=name) for name, effect in effects.features.items()]
    found += sorted(features, key=_weakness)[:_FEATURES]
    return sorted((part for part in found if abs(part["weight"]) >= _LEAST_EFFECT), key=_weakness)


def _weakness(item: dict[str, Any]) -> float:
    return -abs(item["weight"])


def _strongest_runs(effects: FloatArray) -> list[tuple[int, int, float]]:
    """Grow runs of tokens around the strongest, and give their first, last and total."""
    left, runs = effects.copy(), list[tuple[int, int, float]]()
    while len(runs) < _SPANS and left.any():
        first = last = int(np.abs(left).argmax())
        peak = left[first]
        while last - first + 1 < _SPAN_TOKENS:
            before = left[first - 1] / peak if first else 0
            after = left[last + 1] / peak if last + 1 < len(left) else 0
            if max(before, after) < _JOINS:
                break
            first, last = (first - 1, last) if before > after else (first, last + 1)
        runs.append((first, last, float(left[first : last + 1].sum())))
        left[first : last + 1] = 0
    return runs


def _offsets(text: str, read: str) -> tuple[IntArray, IntArray]:
    """Give the range of the text as sent that each character of the composed text came from."""
    if text.startswith(read):
        return np.arange(len(read)), np.arange(1, len(read) + 1)
    clusters = _CLUSTER.findall(text[: 2 * READ_CHARACTERS], concurrent=False)
    sent = np.array([len(cluster) for cluster in clusters])
    composed = [len(unicodedata.normalize("NFC", cluster)) for cluster in clusters]
    return np.repeat(sent.cumsum() - sent, composed), np.repeat(sent.cumsum(), composed)
