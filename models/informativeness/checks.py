"""Checks of a dataset, quick enough to run when a training is submitted."""

from collections import Counter

from models.errors import InputError
from models.informativeness.cleaning import Cleaning
from models.informativeness.limits import MAX_LABELS, as_read, has_words
from models.task import Options, Row, Rows
from models.training.splits import copy_key

MIN_ROWS = 10
MIN_ROWS_PER_LABEL = 3
_MAX_LISTED_LABELS = 10


def is_usable(row: Row, cleaning: Cleaning = "off") -> bool:
    return bool(row["label"].strip() and has_words(as_read(row["text"], cleaning)))


def training_cleaning(options: Options | None) -> Cleaning:
    return "mark_links" if getattr(options, "clean", True) else "off"


def check_rows(rows: Rows, options: Options | None = None) -> None:
    """Refuse a dataset that cannot be both learned from and tested on."""
    counts: Counter[str] = Counter()
    cleaning = training_cleaning(options)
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
            _check_label_count(len(texts))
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


def _check_label_count(count: int) -> None:
    if count > MAX_LABELS:
        raise InputError(
            f'Column "label" has more than {MAX_LABELS} values, which is the limit. '
            "If another column holds the labels, name it in options.columns."
        )


def single_group_error(label: str) -> InputError:
    return InputError(
        f'All rows of "{label}" are in 1 group, or in groups that share a text, so none can be '
        'held out. Each label needs 2 groups or more; or leave out the "group" column.'
    )
