"""Checks of a dataset, quick enough to run when a training is submitted."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from models.errors import InputError
from models.informativeness.cleaning import Cleaning
from models.informativeness.limits import MAX_LABELS, as_read, has_words
from models.informativeness.targets import (
    check_tag_separator,
    is_labelled,
    read_scores,
    read_tags,
    target_of,
)
from models.task import Options, Row, Rows
from models.training.splits import copy_key

MIN_ROWS = 10
MIN_ROWS_PER_LABEL = 3
_MAX_LISTED_LABELS = 10
_CACHED_CELLS = 4096


def is_usable(row: Row, cleaning: Cleaning = "off") -> bool:
    return bool(row["label"].strip() and has_words(as_read(row["text"], cleaning)))


def training_cleaning(options: Options | None) -> Cleaning:
    return "mark_links" if getattr(options, "clean", True) else "off"


def check_rows(rows: Rows, options: Options | None = None) -> None:
    """Refuse a dataset that cannot be both learned from and tested on."""
    check = {"label": _check_labels, "score": _check_scores, "labels": _check_tags}
    check[target_of(next(iter(rows), {}))](rows, training_cleaning(options))


def _check_labels(rows: Rows, cleaning: Cleaning) -> None:
    counts: Counter[str] = Counter()
    # Only as many of each label's texts and groups as it takes to pass.
    texts: dict[str, set[str]] = {}
    groups: dict[str, set[str]] = {}
    for row in rows:
        label = row["label"]
        if counts[label] >= MIN_ROWS and len(groups[label]) > 1:
            continue
        if is_usable(row, cleaning):
            key = copy_key(as_read(row["text"], cleaning))
            texts.setdefault(label, set()).add(key)
            groups.setdefault(label, set()).add(row.get("group") or key)
            counts[label] = len(texts[label])
            _check_count("label", len(texts))
    if len(counts) < 2:
        found = "no row with both a label and words"
        if counts:
            usable = sum(is_usable(row, cleaning) for row in rows)
            found = f'one value, "{next(iter(counts))}", in all {usable:,} usable rows'
        raise InputError(f'Column "label" has {found}. Training needs at least two labels.')
    if counts.total() < MIN_ROWS or min(counts.values()) < MIN_ROWS_PER_LABEL:
        rarest = sorted(counts, key=counts.__getitem__)[:_MAX_LISTED_LABELS]
        totals = Counter(row["label"] for row in rows if is_usable(row, cleaning))
        listed = ", ".join(
            f'"{label}" has {totals[label]:,}'
            + (
                f" ({counts[label]} distinct)"
                if counts[label] < min(totals[label], MIN_ROWS)
                else ""
            )
            for label in rarest
        )
        raise InputError(
            f"There are too few rows: {listed}. Training needs {MIN_ROWS_PER_LABEL} distinct texts "
            f"of each label, and {MIN_ROWS} in all."
        )
    for label, found_in in groups.items():
        if len(found_in) < 2:
            raise single_group_error(label)


def _check_scores(rows: Rows, cleaning: Cleaning) -> None:
    scores = set[float]()
    column = read_scores([row["score"] for row in filter(is_labelled, rows)])
    for row, score in zip(filter(is_labelled, rows), column, strict=True):
        if score not in scores and has_words(as_read(row["text"], cleaning)):
            scores.add(score)
        if len(scores) > 1:
            break
    if len(scores) < 2:
        found = f"one value, {min(scores):g}" if scores else "no row with both a score and words"
        raise InputError(f'Column "score" has {found}. Training needs scores that differ.')
    _check_texts(filter(is_labelled, rows), cleaning)


def _check_tags(rows: Rows, cleaning: Cleaning) -> None:
    """A rare tag is no reason to refuse the others; its figures show that it was not learned."""
    check_tag_separator(row["labels"] for row in rows)
    counts, read = Counter[str](), lru_cache(_CACHED_CELLS)(read_tags)
    for row in rows:
        tags = read(row["labels"])
        is_rare = any(counts[tag] < MIN_ROWS_PER_LABEL for tag in tags)
        if is_rare and has_words(as_read(row["text"], cleaning)):
            counts.update(tags.keys())
            _check_count("labels", len(counts))
    if max(counts.values(), default=0) < MIN_ROWS_PER_LABEL:
        raise InputError(
            f'Column "labels" has no tag in {MIN_ROWS_PER_LABEL} rows with words. Write a row\'s '
            'tags as a JSON list, ["joy", "pride"], or join them with semicolons.'
        )
    _check_texts(rows, cleaning)


def _check_texts(rows: Iterable[Row], cleaning: Cleaning) -> None:
    texts, groups = set[str](), set[str]()
    for row in rows:
        if has_words(text := as_read(row["text"], cleaning)):
            texts.add(key := copy_key(text))
            groups.add(row.get("group") or key)
            if len(texts) >= MIN_ROWS and len(groups) > 1:
                return
    if len(texts) < MIN_ROWS:
        raise InputError(
            f"There are too few rows: {len(texts)} distinct texts. Training needs {MIN_ROWS}."
        )
    raise single_group_error(None)


def _check_count(column: str, count: int) -> None:
    if count > MAX_LABELS:
        raise InputError(
            f'Column "{column}" has more than {MAX_LABELS} values, which is the limit. '
            "If another column holds the labels, name it in options.columns."
        )


def single_group_error(label: str | None) -> InputError:
    rows, who = (f'rows of "{label}"', "Each label") if label else ("rows", "Training")
    return InputError(
        f"All {rows} are in 1 group, or in groups that share a text, so none can be held out. "
        f'{who} needs 2 groups or more; or leave out the "group" column.'
    )
