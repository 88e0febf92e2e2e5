"""Place a text among a collection's authors, at unit distance from their centre."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.arrays import FloatArray, IntArray
from models.collection.counts import Rows
from models.kernels import vector_kernel

_TINY = 1e-9


@dataclass(frozen=True)
class Placed:
    """The vectors are `rows - pulls @ Frame.origins`, which keeps them sparse."""

    rows: Rows
    pulls: FloatArray
    # Their differences from the centre, where `rows` has one.
    values: FloatArray


@dataclass(frozen=True)
class Frame:
    """The scale of each feature among the authors, and their centre at that scale."""

    scale: FloatArray
    # A text is tempered about the centre, and then measured from the origin.
    centre: FloatArray
    origin: FloatArray
    # The first so many features say how things are put, and not what about.
    phrasing: int

    @cached_property
    def origins(self) -> FloatArray:
        return self._parts(self.origin)

    def place(self, profiles: Rows, knee: float, emphases: FloatArray) -> Placed:
        """Each text's phrasing is weighed by its emphasis."""
        data, pulls, values = _place(
            profiles.indptr,
            profiles.indices,
            profiles.data,
            self.scale,
            self.centre,
            self._squares,
            self.phrasing,
            knee * len(self.centre) ** -0.5,
            emphases.astype(np.float32),
        )
        return Placed(
            Rows((data, profiles.indices, profiles.indptr), profiles.shape), pulls, values
        )

    def vectors(self, placed: Placed) -> FloatArray:
        return placed.rows.toarray() - placed.pulls @ self.origins

    @cached_property
    def _squares(self) -> FloatArray:
        return np.square(self._parts(self.centre), dtype=np.float64).sum(axis=1)

    def _parts(self, point: FloatArray) -> FloatArray:
        """Give a row of the phrasing, and one of the rest."""
        is_phrasing = np.arange(len(point)) < self.phrasing
        return np.array([point * is_phrasing, point * ~is_phrasing])


@vector_kernel
def temper(values: FloatArray, knee: float) -> None:
    """Let values past the knee grow as their root. The largest are more often a subject's."""
    slope = np.float32(1 / knee**2)
    for at in range(len(values)):
        values[at] /= np.sqrt(np.sqrt(np.float32(1) + slope * values[at] * values[at]))


@vector_kernel
def _place(
    starts: IntArray,
    columns: IntArray,
    profiles: FloatArray,
    scale: FloatArray,
    centre: FloatArray,
    squares: FloatArray,
    phrasing: int,
    knee: float,
    emphases: FloatArray,
) -> tuple[FloatArray, FloatArray, FloatArray]:
    data, values = profiles.copy(), np.empty_like(profiles)
    pulls = np.empty((len(emphases), 2), np.float32)
    # Rounding errors would pass for the direction of a text that is the centre itself.
    least = 1e-4 * squares.sum() + _TINY
    for row, emphasis in enumerate(emphases):
        span = slice(starts[row], starts[row + 1])
        own, usual, apart = columns[span], data[span], values[span]
        for at in range(len(own)):
            column = np.uint32(own[at])
            apart[at], usual[at] = usual[at] * scale[column] - centre[column], centre[column]
        end = np.searchsorted(own, phrasing)
        lacked = squares[0] - _square(usual[:end]), squares[1] - _square(usual[end:])
        distance = np.sqrt(max(lacked[0] + lacked[1] + _square(apart), least))
        temper(apart, knee * distance)
        square = emphasis**2 * (lacked[0] + _square(apart[:end])) + lacked[1] + _square(apart[end:])
        shrinking = np.float32(max(square, least) ** -0.5)
        pulls[row] = emphasis * shrinking, shrinking
        for at in range(len(own)):
            pull = emphasis * shrinking if at < end else shrinking
            apart[at] *= pull
            usual[at] = usual[at] * pull + apart[at]
    return data, pulls, values


@vector_kernel
def _square(values: FloatArray) -> float:
    total = 0.0
    for at in range(len(values)):
        total += np.float64(values[at]) ** 2
    return total
