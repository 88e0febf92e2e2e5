"""Score a model's morpheme boundaries against a dictionary's."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from models.patterns.model import PatternModel
from models.patterns.segmentations import read_segmentations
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
    right = list(read_segmentations(rows))
    found = model.segment(list(map("".join, right)))
    return {**boundary_scores(found, right), "words": len(right)}
