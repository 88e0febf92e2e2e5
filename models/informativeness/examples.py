"""Labelled rows, as every method trains on them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.informativeness.checks import check_rows, single_group_error, training_cleaning
from models.informativeness.cleaning import LINK, Cleaning
from models.informativeness.limits import as_read, has_words
from models.informativeness.targets import Target, is_labelled, read_scores, read_tags, target_of
from models.task import Options, Rows
from models.training.calibration import balancing_weights
from models.training.labels import canonical_spelling
from models.training.splits import find_units

# Scores are split evenly within this many ranges.
_SCORE_STRATA = 5


@dataclass(frozen=True)
class Examples:
    # The labels or the tags; for scores, just "score".
    names: list[str]
    texts: list[str]
    # For scores and tags, these are only strata: a range of scores, or a row's rarest tag.
    labels: IntArray
    # Duplicates and rows of one group share a unit, which no train/test split divides.
    units: IntArray
    groups: frozenset[str] = frozenset()
    # Rows without a label or without words.
    skipped: int = 0
    # How the model is to read texts, so that they look as these do.
    cleaning: Cleaning = "off"
    # Where each stands among the dataset's rows, if they came from one.
    positions: IntArray | None = None
    target: Target = "label"
    # For scores and tags, a column for each name: the score, or whether the row has the tag.
    values: Array | None = None

    def take(self, rows: IntArray) -> "Examples":
        return replace(
            self,
            texts=[self.texts[row] for row in rows.tolist()],
            labels=self.labels[rows],
            units=np.unique(self.units[rows], return_inverse=True)[1],
            positions=None if self.positions is None else self.positions[rows],
            values=None if self.values is None else self.values[rows],
        )

    @property
    def truth(self) -> Array:
        return self.labels if self.values is None else self.values


def row_weights(labels: IntArray, balance: bool) -> FloatArray:
    return balancing_weights(labels) if balance else np.ones(len(labels))


def read_examples(rows: Rows, options: Options | None = None) -> Examples:
    check_rows(rows, options)
    cleaning, target = training_cleaning(options), target_of(next(iter(rows)))
    texts, groups, cells, positions, distinct = [], [], [], [], dict[str, str]()
    for position, row in enumerate(rows):
        if is_labelled(row) and has_words(text := as_read(row["text"], cleaning)):
            texts.append(text)
            groups.append(row.get("group", ""))
            cells.append(distinct.setdefault(row[target], row[target]))
            positions.append(position)
    if cleaning == "mark_links" and not any(LINK in text for text in texts):
        cleaning = "drop_links"  # A model that never saw a link can only be misled by one.
    names, labels, values = _READERS[target](cells)
    examples = Examples(
        names,
        texts,
        labels,
        find_units(texts, groups if any(groups) else ()),
        frozenset(groups) - {""},
        len(rows) - len(texts),
        cleaning,
        np.array(positions),
        target,
        values,
    )
    _check_units(examples)
    return examples


def _read_labels(cells: Sequence[str]) -> tuple[list[str], IntArray, None]:
    numbers = {name: number for number, name in enumerate(sorted(set(cells)))}
    return list(numbers), np.array([numbers[cell] for cell in cells]), None


def _read_scores(cells: Sequence[str]) -> tuple[list[str], IntArray, FloatArray]:
    scores = np.array(read_scores(cells), np.float64)
    strata = scores.argsort(kind="stable").argsort() * _SCORE_STRATA // len(scores)
    return ["score"], strata, scores[:, None]


def _read_tag_lists(cells: Sequence[str]) -> tuple[list[str], IntArray, Array]:
    lists = list(map(cache(read_tags), cells))
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for tags in lists:
        for key, tag in tags.items():
            spellings[key][tag] += 1
    columns = {key: column for column, key in enumerate(sorted(spellings))}
    values = np.zeros((len(lists), len(columns)), np.bool_)
    for row, tags in enumerate(lists):
        values[row, [columns[key] for key in tags]] = True
    # The last stratum is for the rows without a tag.
    by_rarity = np.pad(values[:, values.sum(axis=0).argsort()], ((0, 0), (0, 1)), constant_values=1)
    names = [canonical_spelling("label", spellings[key]) for key in columns]
    return names, by_rarity.argmax(axis=1), values


_READERS = {"label": _read_labels, "score": _read_scores, "labels": _read_tag_lists}


def _check_units(examples: Examples) -> None:
    """Copies of a text can chain groups together, which `check_rows` is too quick to see."""
    if not examples.units.any():
        raise single_group_error(None)
    for label, name in enumerate(examples.names if examples.target == "label" else ()):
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
    for label in np.unique(labels):
        early[firsts[labels == label][:5]] = True
    return np.concatenate((order[early], order[~early])), int(early.sum())
