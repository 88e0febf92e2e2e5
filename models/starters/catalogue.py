"""The shipped models: one folder each, holding `card.json` and the weights in parts.

A starter's newest version is in the folder `name`. An older one that still ships, because another
starter builds on it, is in `name@1`.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from models.choice import ANY_LANGUAGE, LazyStarters, Versioned
from models.registry import find_method
from models.task import Metrics
from models.weights import Weights

FOLDER = Path(__file__).parent


class Card(BaseModel):
    name: str
    version: int
    task: str
    method: str
    # Set where the task has one starter a language.
    language: str | None
    options: dict[str, Any]
    metrics: Metrics
    # What it was trained on, with each source's terms.
    credit: list[str]
    sha256: str
    # The starter that it builds on, as "vectors@1", and the hash of those weights.
    vectors: str | None
    vectors_sha256: str | None

    @property
    def reference(self) -> str:
        return f"{self.name}@{self.version}"

    def read_weights(self) -> bytes:
        folder = FOLDER / (self.reference if (FOLDER / self.reference).is_dir() else self.name)
        return b"".join(part.read_bytes() for part in sorted(folder.glob("weights.*")))


@cache
def all_cards() -> list[Card]:
    """Give every shipped version's card: oldest first, and after the one that it builds on."""
    found = [Card.model_validate_json(path.read_bytes()) for path in FOLDER.glob("*/card.json")]
    return sorted(found, key=lambda card: (card.task != "vectors", card.name, card.version))


def cards() -> dict[str, Card]:
    """Give the card of each starter's newest version, by name."""
    return {card.name: card for card in all_cards()}


def load_starter(reference: str) -> Any:
    """Load "name" or "name@1" straight from the package, for recipes and benchmarks."""
    return _load(reference if "@" in reference else cards()[reference].reference)


@cache
def _load(reference: str) -> Any:
    card = {card.reference: card for card in all_cards()}[reference]
    vectors = _load(card.vectors) if card.vectors else None
    _, method = find_method(card.task, card.method)
    return method.restore(Weights.from_bytes(card.read_weights()), vectors)


def task_starters(task: str) -> LazyStarters:
    """Give a task's starters straight from the package, as a `Choice` takes them."""
    own = {c.language or ANY_LANGUAGE: c.reference for c in cards().values() if c.task == task}
    return LazyStarters(own, lambda reference: Versioned(reference, task, _load(reference)))


def starter_weights(task: str) -> Iterator[tuple[str | None, Weights]]:
    """Give the language and the weights of each of a task's starters."""
    for card in cards().values():
        if card.task == task:
            yield card.language, Weights.from_bytes(card.read_weights())
