"""Good against bad: the direction that most lexicons' states differ along."""

import numpy as np

from models.arrays import FloatArray, unit_rows
from models.lexicon.views import Views

# Model-labelled.
GOOD = (
    "good excellent pleasant happy love beautiful kind honest success benefit praise safe healthy "
    "wise help improve friendly reliable calm brave fair clean hope win respect comfort generous "
    "clever peace strong"
)
BAD = (
    "bad terrible unpleasant sad hate ugly cruel dishonest failure harm insult dangerous sick "
    "stupid hinder worsen hostile unreliable anxious cowardly unfair dirty despair lose contempt "
    "pain greedy clumsy violence weak"
)
# States that lie wholly along the axis gain about as much from it as from this many examples.
_PRIOR_EXAMPLES = 200


def polarity_axes(views: Views) -> list[FloatArray]:
    """Give a unit vector in each of the views."""
    good, bad = (views.split(views(side.split()).mean(axis=0)) for side in (GOOD, BAD))
    return [
        unit_rows(unit_rows(one) - unit_rows(other)) for one, other in zip(good, bad, strict=True)
    ]


def shrink_to_axis(contrasts: FloatArray, axis: FloatArray, examples: float) -> FloatArray:
    """Turn the states' contrasts toward the axis, as far as they follow it already.

    A mean of ten words is mostly noise. Contrasts that cross the axis stay as they are.
    """
    along = contrasts @ axis
    share = along @ along / max(np.square(contrasts).sum(), 1e-12)
    return contrasts + _PRIOR_EXAMPLES / examples * share**2 * np.outer(along, axis)
