"""Counting a dataset's words into a vocabulary, and measuring one on misspellings."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from models.errors import InputError
from models.task import Metrics, Row, Rows
from models.training.run import Run
from models.vocabulary.index import Vocabulary, assemble, match_key
from models.vocabulary.task import IndexOptions, counted_words
from models.words.typos import known_edits


def train(rows: Rows, options: IndexOptions, run: Run) -> Vocabulary:
    counts: dict[str, float] = {}
    for word, count in counted_words(_with_progress(rows, run)):
        counts[word] = counts.get(word, 0) + count
        # Past twice the size asked for, the rarest are forgotten, which bounds memory.
        if len(counts) > 2 * max(options.max_words, 1_000_000):
            counts = dict(Counter(counts).most_common(len(counts) // 2))
    vocabulary = assemble(_merge_cases(counts, options), known_edits())
    run.metrics["words"] = len(vocabulary.words)
    if run.validation is not None:
        keys = set(map(match_key, vocabulary.words))
        known = [match_key(word) in keys for word, _ in counted_words(run.validation)]
        run.metrics["coverage"] = sum(known) / len(known) if known else None
    return vocabulary


def _with_progress(rows: Rows, run: Run) -> Iterator[Row]:
    total = len(rows)
    for number, row in enumerate(rows, 1):
        yield row
        if number % 1000 == 0:
            run.report(0.8 * number / total)
            if run.expired:
                return


def _merge_cases(counts: dict[str, float], options: IndexOptions) -> dict[str, float]:
    """Keep one entry for "Paris" and "paris", in the more frequent spelling."""
    spellings: dict[str, str] = {}
    merged: dict[str, float] = {}
    for word in sorted(counts, key=counts.__getitem__, reverse=True):
        spelling = spellings.setdefault(match_key(word), word)
        merged[spelling] = merged.get(spelling, 0) + counts[word]
    kept = [entry for entry in Counter(merged).most_common() if entry[1] >= options.min_count]
    if not kept:
        raise InputError(
            f"options.min_count: no word has a count of {options.min_count:g} or more. "
            f"The highest is {max(merged.values(), default=0):g}."
        )
    # A word counted zero times is listed all the same, as the rarest.
    floor = min((count for _, count in kept if count), default=2) / 2
    return {word: count or floor for word, count in kept[: options.max_words]}


def evaluate(vocabulary: Vocabulary, rows: Iterable[Row]) -> Metrics:
    """Give how often the meant word comes first, and among the first ten."""
    stream = iter(rows)
    ranks: Counter[float] = Counter()
    while block := list(islice(stream, 2000)):
        results = vocabulary.similar([row["typed"] for row in block])
        for row, result in zip(block, results, strict=True):
            found, meant = (
                [match_key(str(each["word"])) for each in result],
                match_key(row["meant"]),
            )
            ranks[found.index(meant) if meant in found else math.inf] += 1
    total = ranks.total()
    return {
        "misspellings": total,
        "first": ranks[0] / total if total else None,
        "in_first_ten": 1 - ranks[math.inf] / total if total else None,
    }
