"""Which model answers an item: the one that was named, or the starter for its language."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

M = TypeVar("M")

# Among models by language, the key of the one that answers whatever the language is.
ANY_LANGUAGE = ""


@dataclass(frozen=True, eq=False)
class Versioned(Generic[M]):
    # As replies give it: "name@3".
    reference: str
    task: str
    model: M


@dataclass(frozen=True)
class Choice(Generic[M]):
    # The caller's model, or the task's only starter. None where starters are per language.
    named: Versioned[M] | None
    starters: Mapping[str, Versioned[M]] = field(default_factory=dict)
    # The request's `language`, which replaces detection.
    language: str | None = None

    def pick(self, detected: str | None) -> Versioned[M] | None:
        return self.named or self.starters.get(self.language or detected or "")

    @property
    def only(self) -> Versioned[M]:
        """The model of a task whose starters are not per language."""
        assert self.named is not None
        return self.named
