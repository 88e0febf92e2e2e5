"""What every informativeness model offers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from models.arrays import FloatArray
from models.informativeness.cleaning import Cleaning
from models.informativeness.limits import MAX_LABELS
from models.weights import Weights, require


@dataclass
class Attributions:
    """What the parts of a text add to the log-odds of one label against another."""

    # One for each character.
    characters: FloatArray
    features: dict[str, float] = field(default_factory=dict)

    def add(self, other: "Attributions", weight: float) -> None:
        """Add the effects of another model, which read this text or its beginning."""
        self.characters[: len(other.characters)] += weight * other.characters
        for name, effect in other.features.items():
            self.features[name] = self.features.get(name, 0) + weight * effect


class Classifier(Protocol):
    """Texts arrive through `as_read`, and have words."""

    labels: list[str]
    cleaning: Cleaning
    seconds_per_character: float

    def score(self, texts: Sequence[str], language: str | None) -> FloatArray:
        """Give log-odds, a column for each label; a row of NaN where there is no answer."""

    def attributions(
        self, text: str, language: str | None, label: int, runner_up: int
    ) -> Attributions: ...

    def refusal(self, text: str, language: str | None) -> str:
        """Say why a text got no answer."""

    def save(self) -> Weights: ...


def stored_labels(weights: Weights, fewest: int = 2) -> list[str]:
    labels = weights.config["labels"]
    require(isinstance(labels, list) and all(isinstance(label, str) for label in labels), "labels")
    require(fewest <= len(set(labels)) == len(labels) <= MAX_LABELS, "labels")
    return labels


def listed(labels: Sequence[str]) -> str:
    """For a message."""
    shown = ", ".join(f'"{label[:50]}"' for label in labels[:10])
    return shown + (f" and {len(labels) - 10:,} more" if len(labels) > 10 else "")


def nest(parts: dict[str, Weights], **config: object) -> Weights:
    """Store several models as one."""
    arrays = {
        f"{part}:{name}": array
        for part, weights in parts.items()
        for name, array in weights.arrays.items()
    }
    return Weights(arrays, {"parts": {name: part.config for name, part in parts.items()}, **config})


def unnest(weights: Weights, part: str) -> Weights:
    return Weights(weights.arrays_under(f"{part}:"), weights.config["parts"][part])
