"""Recognise pairs that are unlike the training texts, for a model calibrated on those alone."""

from dataclasses import dataclass

import numpy as np

from models.arrays import FloatArray, unit_rows
from models.authorship.odds import MAX_LOG_ODDS, Lines, bounded
from models.authorship.stylometric.style import Styles, geometric_means

CAUTION = (
    "These texts are far from the model's training texts, in genre or period, so their likeness "
    "says little of their authors. Train a model on texts of their kind."
)


@dataclass(frozen=True)
class Guard:
    """How remote pairs are found and treated. Stored with the weights."""

    register_weight: float = 25
    signal_weight: float = 25
    # Standard deviations from the held-out pairs over which a pair turns from in to out of domain.
    ramp_start: float = 1.25
    ramp_end: float = 1.7
    # Few training authors understate the domain's spread, which is widened by this factor.
    allowance: float = 1
    # The cosine that a shared genre adds for each of those standard deviations.
    cosine_per_deviation: float = 0.02
    slope: float = 3
    # Below a verdict's threshold, so that out-of-domain pairs stay undecided.
    max_log_odds: float = 1.1
    # In a cluster they can join, but only by these log-odds past the threshold.
    joining_margin: float = 0.1

    def remoteness(self, first: Styles, second: Styles, spreads: FloatArray) -> FloatArray:
        """Score every pair by its unfamiliar phrasing, the unusual register that it shares, and
        how far each text keeps from the training mean all through.
        """
        register = (first.registers / spreads) @ (second.registers / spreads).T
        phrasing = np.add.outer(first.coverage, second.coverage) / 2
        energies = (side.signals * np.square(side.lengths) for side in (first, second))
        signal = self.signal_weight * np.log1p(geometric_means(*energies) / (1 + spreads @ spreads))
        return self.register_weight * register / max(len(spreads), 1) + signal - phrasing

    def share(self, deviations: FloatArray) -> FloatArray:
        """Rate every pair from 0, like the held-out authors' pairs, to 1, far from them."""
        return np.interp(deviations / self.allowance, (self.ramp_start, self.ramp_end), (0, 1))

    def restrain(
        self, log_odds: FloatArray, deviations: FloatArray, masked_likeness: FloatArray
    ) -> FloatArray:
        """Out-of-domain texts share a large common offset, so their cosine overstates likeness."""
        score = masked_likeness - self.cosine_per_deviation * deviations
        # A shared genre only adds likeness, so allowing for it must not raise the odds.
        ceiling = np.maximum(log_odds, -self.max_log_odds)
        leaning = np.minimum(bounded(self.slope * score, self.max_log_odds), ceiling)
        share = self.share(deviations)
        mixed = (1 - share) * bounded(log_odds, MAX_LOG_ODDS) + share * leaning
        return np.where(share > 0, mixed, log_odds)


@dataclass(frozen=True)
class Domain:
    guard: Guard
    # From a pair's remoteness to standard deviations above the held-out pairs'.
    deviations: Lines


def masked_cosines(first: Styles, second: Styles, masked: slice) -> FloatArray:
    """Score every pair without its content words."""
    return unit_rows(first.vectors[:, masked]) @ unit_rows(second.vectors[:, masked]).T
