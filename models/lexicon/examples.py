"""A lexicon's rows, gathered by word."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from models.arrays import Array, FloatArray
from models.errors import InputError
from models.task import Options, Rows
from models.text import fold, normalise
from models.training.numbers import read_number

MAX_STATES = 100
MAX_ROWS = 100_000
MAX_STRENGTH = 1e9
MAX_CHARACTERS = 256


@dataclass(frozen=True)
class Examples:
    states: list[str]
    words: list[str]
    # One row per word, one column per state. A word given with an empty state is in none.
    members: Array
    # The mean of a word's rows, or NaN.
    strengths: FloatArray

    def take(self, rows: Array) -> "Examples":
        words = [self.words[row] for row in rows]
        return Examples(self.states, words, self.members[rows], self.strengths[rows])


def word_key(word: str) -> str:
    """Give what a word's spellings share."""
    return word.lower() if word.isascii() and word.isalpha() else fold(tidy(word))


def tidy(word: str) -> str:
    return " ".join(normalise(word).split())


def read_examples(rows: Rows) -> Examples:
    """The result does not depend on the order of the rows."""
    if len(rows) > MAX_ROWS:
        raise InputError(f"The dataset has {len(rows):,} rows; a lexicon takes {MAX_ROWS:,}.")
    spellings: dict[str, str] = {}
    given: dict[str, set[str]] = defaultdict(set)
    strengths: dict[str, list[float]] = defaultdict(list)
    is_rated = not strengths_are_words(rows)
    for number, row in enumerate(rows, 1):
        for column in ("word", "state"):
            if len(row[column]) > MAX_CHARACTERS:
                raise InputError(
                    f'Column "{column}" has {len(row[column]):,} characters in row {number}; '
                    f"the limit is {MAX_CHARACTERS}."
                )
        word = tidy(row["word"])
        if key := fold(word):
            # Of several spellings, the lower-case one.
            spellings[key] = max(word, spellings.get(key, word))
            given[key].add(row["state"].strip())
            if is_rated and (cell := row.get("strength", "").strip()):
                strengths[key].append(_strength(cell, number))
    states = sorted(set().union(*given.values()) - {""})
    if not 1 <= len(states) <= MAX_STATES:
        raise InputError(
            f'Column "state" has {len(states):,} different values in the rows that have a word. '
            f"A lexicon has 1 to {MAX_STATES} states."
        )
    keys = sorted(given)
    columns = {state: column for column, state in enumerate(states)}
    members = np.zeros((len(keys), len(states)), bool)
    for place, key in enumerate(keys):
        for state in given[key] - {""}:
            members[place, columns[state]] = True
    return Examples(
        states,
        [spellings[key] for key in keys],
        members,
        np.array([_mean(strengths[key]) for key in keys]),
    )


def strengths_are_words(rows: Rows) -> bool:
    """Whether the column grades in words, such as "high", and so is not read."""
    written = "".join({row.get("strength", "").strip() for row in rows})
    return bool(written) and not any(map(str.isdigit, written))


def check_examples(rows: Rows, options: Options) -> None:
    read_examples(rows)


def _mean(values: list[float]) -> float:
    return math.fsum(values) / len(values) if values else math.nan


def _strength(cell: str, row: int) -> float:
    strength = read_number(cell)
    if strength is None or abs(strength) > MAX_STRENGTH:
        raise InputError(
            f'Column "strength" has "{cell[:40]}" in row {row}. A strength is a number within '
            f"±{MAX_STRENGTH:g}, or empty. To train without it, switch the column off with the "
            'option "columns", as {"strength": null}, or with --column strength=.'
        )
    return strength
