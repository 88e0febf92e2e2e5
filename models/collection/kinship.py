"""How alike a text and a few authors are, beside the texts that the model was trained on.

A few authors' scores only compare them with one another, and a stranger may lean far to any. But a
text by one of them is also as like that author as their works are like each other.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.authorship.stylometric.model import Stylometric
from models.collection.counts import Rows
from models.collection.frame import Frame
from models.collection.index import ExactIndex, Scorer

# How many `Kinship.beside` gives.
KINSHIPS = 5
# Past this, a likeness counts by its ratio to another.
_UNIT = 0.1


@dataclass(frozen=True)
class Kinship:
    """Cosines from the model's mean, as they would be for very long texts."""

    model: Stylometric
    knee: float
    authors: ExactIndex
    # Of two authors, and of one author's earlier and later works.
    mutual: float
    own: float

    @classmethod
    def of(
        cls,
        model: Stylometric,
        knee: float,
        passages: Rows,
        averaging: FloatArray,
        halves: IntArray,
        reliabilities: FloatArray,
    ) -> "Kinship":
        frame, space, count = _frame(model), model.space, len(averaging)
        placed = frame.place(passages, knee, np.ones(len(halves)))
        shares = np.vstack([averaging * (halves % 2 == half) for half in (0, 1)])
        weights = (shares / reliabilities**0.5).astype(np.float32)
        sums = weights @ placed.rows - weights @ placed.pulls @ frame.origins
        kept = (1 - space.damping) ** 2
        damped = sums - space.drifts.combine(space.drifts.project(sums) * (1 - kept))
        products = (sums @ damped.T).reshape(2, count, 2, count)
        mutual = float(products.sum(axis=(0, 2)).mean(where=~np.eye(count, dtype=np.bool_)))
        pairs = float(shares[:count].sum(axis=1) @ shares[count:].sum(axis=1))
        own = float(products[0, :, 1].trace()) / pairs if pairs else mutual
        authors = ExactIndex.empty(count, len(model.features))
        authors.put(slice(None), (damped[:count] + damped[count:]).T)
        return cls(model, knee, authors, mutual, own)

    def beside(self, profiles: Rows, roots: FloatArray, authors: IntArray) -> list[Array | float]:
        """Describe each text beside one author. `roots` are those of the texts' reliabilities."""
        placed = self._frame.place(profiles, self.knee, np.ones(len(roots)))
        found = self._scorer(placed) / roots[:, None]
        theirs = found[np.arange(len(found)), authors]
        others = (found.sum(axis=1) - theirs) / (found.shape[1] - 1)
        theirs, others, mutual, own = (
            np.arcsinh(cosines / _UNIT) for cosines in (theirs, others, self.mutual, self.own)
        )
        return [1, theirs - mutual, others - mutual, own - mutual, mutual]

    @cached_property
    def _frame(self) -> Frame:
        return _frame(self.model)

    @cached_property
    def _scorer(self) -> Scorer:
        return self.authors.scorer(self._frame)


def _frame(model: Stylometric) -> Frame:
    mean = model.space.mean * model.space.scale
    return Frame(model.space.scale, mean, mean, model.features.phrasing)
