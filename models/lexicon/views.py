"""The vectors that a lexicon reads: its model's, and perhaps a table's beside them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from models.arrays import Array, FloatArray, unit_rows
from models.vectors.table import Table, load_table
from models.weights import Weights

_PREFIX = "table/"


class Views:
    def __init__(self, vectors: Any, table: Table | None = None) -> None:
        self._table, self._models = table, [vectors] if table is None else [vectors, table]
        self.widths: list[int] = [model.dimensions for model in self._models]

    def __call__(self, words: Sequence[str]) -> FloatArray:
        """Give each model's unit vectors, side by side."""
        return np.hstack([unit_rows(model.word_vectors(words)) for model in self._models])

    def split(self, joined: FloatArray) -> list[FloatArray]:
        return np.split(joined, np.cumsum(self.widths)[:-1], axis=-1)

    def arrays(self) -> dict[str, Array]:
        """A version pins one model, so it carries its own copy of the table."""
        stored = {} if self._table is None else self._table.save().arrays
        return {_PREFIX + name: array for name, array in stored.items()}


def load_views(weights: Weights, vectors: Any) -> Views:
    stored = weights.arrays_under(_PREFIX)
    return Views(vectors, load_table(Weights(stored)) if stored else None)
