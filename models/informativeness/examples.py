"""Labelled rows, as every method trains on them."""

from dataclasses import dataclass, replace

import numpy as np

from models.arrays import FloatArray, IntArray
from models.informativeness.checks import check_rows, single_group_error, training_cleaning
from models.informativeness.cleaning import LINK, Cleaning
from models.informativeness.limits import as_read, has_words
from models.task import Options, Rows
from models.training.calibration import balancing_weights
from models.training.splits import find_units


@dataclass(frozen=True)
class Examples:
    names: list[str]
    texts: list[str]
    labels: IntArray
    # Duplicates and rows of one group share a unit, which no train/test split divides.
    units: IntArray
    groups: frozenset[str] = frozenset()
    # Rows without a label or without words.
    skipped: int = 0
    # How the model is to read texts, so that they look as these do.
    cleaning: Cleaning = "off"

    def take(self, rows: IntArray) -> "Examples":
        units = np.unique(self.units[rows], return_inverse=True)[1]
        texts = [self.texts[row] for row in rows.tolist()]
        return replace(self, texts=texts, labels=self.labels[rows], units=units)


def row_weights(labels: IntArray, balance: bool) -> FloatArray:
    return balancing_weights(labels) if balance else np.ones(len(labels))


def read_examples(rows: Rows, options: Options | None = None) -> Examples:
    check_rows(rows, options)
    cleaning = training_cleaning(options)
    texts, groups, labels, numbers = [], [], [], dict[str, int]()
    for row in rows:
        if not (row["label"].strip() and has_words(text := as_read(row["text"], cleaning))):
            continue
        texts.append(text)
        groups.append(row.get("group", ""))
        labels.append(numbers.setdefault(row["label"], len(numbers)))
    if cleaning == "mark_links" and not any(LINK in text for text in texts):
        cleaning = "drop_links"  # A model that never saw a link can only be misled by one.
    names = sorted(numbers)
    ranks = np.array([names.index(name) for name in numbers])
    units = find_units(texts, groups if any(groups) else ())
    named = frozenset(groups) - {""}
    examples = Examples(names, texts, ranks[labels], units, named, len(rows) - len(texts), cleaning)
    _check_units(examples)
    return examples


def _check_units(examples: Examples) -> None:
    """Copies of a text can chain groups together, which `check_rows` is too quick to see."""
    for label, name in enumerate(examples.names):
        if np.ptp(examples.units[examples.labels == label]) == 0:
            raise single_group_error(name)


def reading_order(examples: Examples, seed: int) -> tuple[IntArray, int]:
    """Shuffle, with a few units of each label first, and give the count of those.

    A training that runs out of time can then stop at any later row and still see every label.
    """
    order = np.random.default_rng(seed).permutation(len(examples.labels))
    pairs = examples.labels[order] * len(order) + examples.units[order]
    firsts = np.sort(np.unique(pairs, return_index=True)[1])
    labels, early = examples.labels[order[firsts]], np.zeros(len(order), np.bool_)
    for label in range(len(examples.names)):
        early[firsts[labels == label][:5]] = True
    return np.concatenate((order[early], order[~early])), int(early.sum())
