"""Known segmentations, as a dataset gives them."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

import orjson

from models.errors import InputError
from models.patterns.letters import letter_runs
from models.task import Row
from models.text import fold, normalise

# A training learns from the first so many distinct words.
MAX_SEGMENTED = 100_000


def read_segmentations(rows: Iterable[Row]) -> Iterator[list[str]]:
    """Give the parts of each row that has some, spelled as its word is."""
    for number, row in enumerate(rows, 1):
        word, cell = row.get("word", "").strip(), row.get("parts", "").strip()
        if not cell:
            continue
        parts, word = list(map(normalise, _read_parts(cell))), normalise(word)
        if not word or fold("".join(parts)) != fold(word):
            raise InputError(
                f'Row {number}: the parts "{cell[:80]}" do not join to the word "{word[:80]}". '
                "Write them as un/kind/ly, or as a JSON list."
            )
        yield _cut(word, accumulate(map(len, parts)))


def segmented_runs(rows: Iterable[Row]) -> list[list[str]]:
    """Give each distinct run of letters in its parts, folded. Of two readings the first counts."""
    found: dict[str, list[str]] = {}
    for parts in read_segmentations(rows):
        ends = list(accumulate(map(len, parts)))
        for run, origins in letter_runs("".join(parts)):
            found.setdefault(run, _cut(run, (bisect_left(origins, end) for end in ends)))
        if len(found) >= MAX_SEGMENTED:
            break
    return list(found.values())


def _cut(word: str, ends: Iterable[int]) -> list[str]:
    edges = sorted({0, len(word), *(end for end in ends if end < len(word))})
    return [word[start:end] for start, end in pairwise(edges)]


def _read_parts(cell: str) -> list[str]:
    try:
        parts = orjson.loads(cell)
    except orjson.JSONDecodeError:
        parts = None
    if isinstance(parts, list) and all(isinstance(part, str) for part in parts):
        return parts
    # A space may be part of a word, but not beside a slash.
    return [part.strip() or part for part in cell.split("/")]
