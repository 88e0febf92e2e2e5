"""Which vocabulary answers each word, and its answer."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import regex

from models.choice import Choice, Versioned
from models.errors import InputError
from models.task import Row
from models.vocabulary.index import Suggestion, Vocabulary
from models.words.answers import word_cells

_CYRILLIC = regex.compile(r"\p{Cyrillic}")


def pick(choice: Choice[Vocabulary], word: str) -> Versioned[Vocabulary]:
    """One word is too little to detect a language by, so its script decides."""
    cyrillic = not word.isascii() and _CYRILLIC.search(word, concurrent=False)
    picked = choice.pick("ru" if cyrillic else "en")
    if picked is None:
        raise InputError(
            f'language: there is no starter vocabulary for "{choice.language}", only for '
            f"{', '.join(choice.starters)}. Train a `vocabulary` model, and name it in `model`."
        )
    return picked


def similar(
    choice: Choice[Vocabulary], words: Sequence[str], limit: int = 10
) -> list[tuple[str, list[Suggestion]]]:
    """Give for each word the model that answered, and its suggestions."""
    groups = defaultdict(list)
    for word in dict.fromkeys(words):
        groups[pick(choice, word)].append(word)
    answers = {
        word: (picked.reference, suggestions)
        for picked, group in groups.items()
        for word, suggestions in zip(group, picked.model.similar(group, limit), strict=True)
    }
    return [answers[word] for word in words]


def similar_rows(choice: Choice[Vocabulary], rows: Sequence[Row]) -> list[dict[str, Any]]:
    return [
        {"similar": suggestions, "model": reference}
        for reference, suggestions in similar(choice, word_cells(rows))
    ]
