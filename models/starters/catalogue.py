"""The shipped models: one folder each, holding `card.json` and the weights in parts."""

from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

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

    def read_weights(self) -> bytes:
        return b"".join(part.read_bytes() for part in sorted(FOLDER.glob(f"{self.name}/weights.*")))


@cache
def cards() -> dict[str, Card]:
    """Give every starter's card, each after the one that it builds on."""
    found = [Card.model_validate_json(path.read_bytes()) for path in FOLDER.glob("*/card.json")]
    found.sort(key=lambda card: (card.vectors is not None, card.name))
    return {card.name: card for card in found}


@cache
def load_starter(name: str) -> Any:
    """Load a starter straight from the package, for recipes and benchmarks."""
    card = cards()[name]
    vectors = load_starter(card.vectors.partition("@")[0]) if card.vectors else None
    _, method = find_method(card.task, card.method)
    return method.restore(Weights.from_bytes(card.read_weights()), vectors)
