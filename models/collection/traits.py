"""What a collection's own passages say of how its authors, and strangers, would score."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.collection.discriminants import Cohort

COHORT_TRAITS = 5
# A true author's usual score, in units of the cosine of two random directions.
SCORE_UNIT = 10


@dataclass(frozen=True)
class Traits:
    """Scores are as they would be for a very long text."""

    cohort: FloatArray
    # Each of the cohort's authors' score on their own works, half left out in turn. The last is
    # the mean, which stands for authors outside the cohort.
    own_scores: FloatArray

    @classmethod
    def of(
        cls,
        cohort: Cohort,
        averaging: FloatArray,
        halves: IntArray,
        reliabilities: FloatArray,
        several: float,
    ) -> "Traits":
        """`several` is the share of authors whose halves are of different works."""
        belongs, shares = averaging.T > 0, averaging.mean(axis=0)
        authors, unit = belongs.argmax(axis=1), (len(cohort.frame.centre) / reliabilities) ** 0.5
        one_author = authors[:, None] == authors
        siblings = one_author & (halves[:, None] != halves)
        tried = siblings.any(axis=1)
        of_tried = shares * tried / max(shares @ tried, 1e-9)

        cosines = cohort.gram / np.outer(cohort.distances, cohort.distances)
        contrasts = unit * (_row_means(cosines, siblings) - _row_means(cosines, ~one_author))
        own = unit * _row_means(cohort.held_out_cosines(averaging, halves), belongs)
        # Left out with all their works, an author is a stranger to the others.
        strange = unit[:, None] * cohort.held_out_cosines(averaging, authors)
        strange = np.where(belongs, 0, strange - _row_means(strange, ~belongs)[:, None])
        means = np.array([of_tried @ own, of_tried @ contrasts, shares @ strange.max(axis=1)])
        own_scores = averaging @ np.where(tried, own, means[0])
        return cls(
            np.append(_squeezed(means), [shares @ tried, several]), np.append(own_scores, means[0])
        )

    def beside(self, authors: IntArray, scores: FloatArray) -> list[Array]:
        """Describe texts, each by its score for one author."""
        own = self.own_scores[np.minimum(authors, len(self.own_scores) - 1)]
        return [*self.cohort, _squeezed(own), _squeezed(scores - own)]


def _squeezed(scores: Array) -> FloatArray:
    return np.arcsinh(scores / SCORE_UNIT)


def _row_means(values: FloatArray, counted: Array) -> FloatArray:
    return (values * counted).sum(axis=1) / np.maximum(counted.sum(axis=1), 1)
