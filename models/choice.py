"""Which model answers an item: the one that was named, or the starter for its language."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import regex

M = TypeVar("M")
T = TypeVar("T")

# Among models by language, the key of the one that answers whatever the language is.
ANY_LANGUAGE = ""
_CYRILLIC = regex.compile(r"\p{Cyrillic}")


@dataclass(frozen=True, eq=False)
class Versioned(Generic[M]):
    # As replies give it: "name@3".
    reference: str
    task: str
    model: M
    # The version that it was built on.
    base: "Versioned[Any] | None" = None


class LazyStarters(Mapping[str, Versioned[Any]]):
    """A task's starters by language. Each is loaded when it is first looked up."""

    def __init__(self, references: dict[str, str], load: Callable[[str], Versioned[Any]]) -> None:
        self.references, self.load = references, load
        # A request keeps the version that it began with, even if the default moves meanwhile.
        self._found: dict[str, Versioned[Any]] = {}

    def __getitem__(self, language: str) -> Versioned[Any]:
        if language not in self._found:
            self._found[language] = self.load(self.references[language])
        return self._found[language]

    def __contains__(self, language: object) -> bool:
        return language in self.references

    def __iter__(self) -> Iterator[str]:
        return iter(self.references)

    def __len__(self) -> int:
        return len(self.references)

    # Mapping's own comparison would load every language.
    __eq__ = object.__eq__
    __hash__ = object.__hash__


NO_STARTERS = LazyStarters({}, dict[str, Versioned[Any]]().__getitem__)


@dataclass(frozen=True)
class Choice(Generic[M]):
    # The caller's model, or the task's only starter. None where starters are per language.
    named: Versioned[M] | None
    starters: LazyStarters = NO_STARTERS
    # The request's `language`, which replaces detection.
    language: str | None = None
    # For the request's other fields that name a model, as `vocabulary` does.
    others: Mapping[str, "Choice[Any]"] = field(default_factory=dict)
    # Where `starters` refuses those that a limited key may not use: the same, without that check.
    unchecked_starters: LazyStarters | None = None

    @property
    def consulted(self) -> LazyStarters:
        """The starters, to ask on the way to an answer, such as which language a text is in."""
        return self.unchecked_starters or self.starters

    def pick(self, detected: str | None = None) -> Versioned[M] | None:
        return self.named or self.starters.get(self.language or detected or ANY_LANGUAGE)

    def refusal(self, detected: str | None = None) -> str:
        """Say why `pick` found no model."""
        return uncovered_language(self.language or detected, sorted(self.starters))

    @property
    def only(self) -> Versioned[M]:
        """The model of a task whose starters are not per language."""
        assert self.named is not None
        return self.named

    @property
    def asked(self) -> str:
        """A reply's `model`, unless an item names the one that answered it. None is loaded."""
        references = self.starters.references
        if self.named:
            return self.named.reference
        return references.get(self.language or "en") or references["en"]

    def answer_each(
        self,
        items: Sequence[str],
        detect: Callable[[Sequence[str]], Sequence[str | None]],
        answer: Callable[[M, list[str]], Sequence[T]],
    ) -> tuple[list[T | None], list[str | None], list[str | None]]:
        """Give for each item its result, the model that gave it, and why there is none."""
        count = len(items)
        if picked := self.pick():
            return [*answer(picked.model, [*items])], [picked.reference] * count, [None] * count
        positions = defaultdict(list)
        for position, language in enumerate([None] * count if self.language else detect(items)):
            positions[language].append(position)
        results: list[T | None] = [None] * count
        models: list[str | None] = [None] * count
        reasons: list[str | None] = [None] * count
        for language, group in positions.items():
            if picked := self.pick(language):
                found = answer(picked.model, [items[position] for position in group])
                for position, result in zip(group, found, strict=True):
                    results[position], models[position] = result, picked.reference
            else:
                reason = self.refusal(language)
                for position in group:
                    reasons[position] = reason
        return results, models, reasons


def uncovered_language(language: str | None, covered: Sequence[str]) -> str:
    found = f'the language "{language}"' if language else "this language, which was not recognised"
    return (
        f"There is no starter for {found}, only for {', '.join(covered)}. "
        "Train a model on your own data for any other."
    )


def language_by_script(word: str) -> str:
    """One word is too little to detect a language by, so its script decides."""
    return "ru" if not word.isascii() and _CYRILLIC.search(word, concurrent=False) else "en"
