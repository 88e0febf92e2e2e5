"""Score a model's morpheme boundaries against a dictionary's."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

import orjson

from models.errors import InputError
from models.patterns.model import PatternModel
from models.task import Metrics, Rows


def boundary_scores(found: Iterable[Sequence[str]], right: Iterable[Sequence[str]]) -> Metrics:
    """Count the boundaries inside words, over all words together."""
    hits = proposed = wanted = 0
    for parts in zip(found, right, strict=True):
        ours, theirs = (set(accumulate(map(len, some[:-1]))) for some in parts)
        hits += len(ours & theirs)
        proposed += len(ours)
        wanted += len(theirs)
    return {
        "f1": 2 * hits / (proposed + wanted) if proposed + wanted else None,
        "precision": hits / proposed if proposed else None,
        "recall": hits / wanted if wanted else None,
    }


def score(model: PatternModel, rows: Rows) -> Metrics:
    words, right = [], []
    for number, row in enumerate(rows, 1):
        parts = _read_parts(row["parts"])
        if "".join(parts) != row["word"]:
            raise InputError(
                f'Row {number}: the parts "{row["parts"][:80]}" do not join to the word '
                f'"{row["word"][:80]}". Write them as un/kind/ly, or as a JSON list.'
            )
        words.append(row["word"])
        right.append(parts)
    return {**boundary_scores(model.segment(words), right), "words": len(words)}


def _read_parts(cell: str) -> list[str]:
    try:
        parts = orjson.loads(cell)
    except orjson.JSONDecodeError:
        parts = None
    listed = isinstance(parts, list) and all(isinstance(part, str) for part in parts)
    return [part for part in (parts if listed else cell.split("/")) if part]
