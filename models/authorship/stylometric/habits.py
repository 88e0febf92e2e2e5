"""The habits that two texts share and those that part them, in words that a reader can check."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from models.arrays import Array, FloatArray
from models.authorship.ngrams import grams
from models.authorship.stylometric.model import Stylometric
from models.authorship.tokens import Tokens

_MAX_LISTED = 10
# The views that can be spelt out, and how many tokens each feature has.
_READABLE_VIEWS = {"words": 1, "word_pairs": 2}
# Rarer features are more often the subject than the style.
_MAX_FREQUENCY_RANK = 600
_MIN_USES = 2


class Habit(TypedDict):
    habit: Annotated[
        str, Field(description="A word, a mark or two of them; 0 stands for any number.")
    ]
    kind: Literal["shared", "differs"]
    known_rate: Annotated[float, Field(description="Uses in 1,000 words.")]
    questioned_rate: float
    weight: Annotated[float, Field(description="What it adds to the cosine of the two styles.")]


def habits(model: Stylometric, known: Tokens, questioned: Tokens) -> list[Habit]:
    """List the words, marks and phrases that add most to the pair's cosine, or take most away."""
    texts, features = (known, questioned), model.features
    profiles = features.profiles(texts)
    weights = model.styles(texts).vectors.prod(axis=0)
    listed = []
    for name, span in _READABLE_VIEWS.items():
        columns, view = np.r_[features.listed(name)][:_MAX_FREQUENCY_RANK], features.views[name]
        found = [view.listed.find(grams(t.keys, span) if span > 1 else t.keys) for t in texts]
        above = profiles[:, columns] > model.space.mean[columns]
        listed += _describe(texts, found, span, weights[columns], above)
    listed.sort(key=lambda habit: -abs(habit["weight"]))
    shared = [habit for habit in listed if habit["kind"] == "shared"]
    differing = [habit for habit in listed if habit["kind"] == "differs"]
    return shared[:_MAX_LISTED] + differing[:_MAX_LISTED]


def _describe(
    texts: tuple[Tokens, Tokens], found: list[Array], span: int, weights: FloatArray, above: Array
) -> list[Habit]:
    size = len(weights)
    counts = np.array([np.bincount(side + 1, minlength=size + 1)[1 : size + 1] for side in found])
    rates = 1000 * counts / [[text.words] for text in texts]
    used = counts.max(axis=0) >= _MIN_USES
    # Whitening can flip a sign; list only what the plain rates bear out.
    close = 2 * rates.min(axis=0) >= rates.max(axis=0)
    shared = used & (weights > 0) & (above[0] == above[1]) & close
    differing = used & (weights < 0) & (above[0] != above[1]) & ~close
    described: list[Habit] = []
    for chosen in shared, differing:
        candidates = np.flatnonzero(chosen)
        for feature in candidates[np.argsort(-np.abs(weights[candidates]))[:_MAX_LISTED]]:
            side = counts[:, feature].argmax()
            at = int((found[side] == feature).argmax())
            described.append(
                {
                    "habit": " ".join(map(texts[side].spell, range(at, at + span))),
                    "kind": "shared" if shared[feature] else "differs",
                    "known_rate": float(rates[0, feature]),
                    "questioned_rate": float(rates[1, feature]),
                    "weight": float(weights[feature]),
                }
            )
    return described
