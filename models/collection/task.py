"""The `collection` task."""

from collections import Counter
from collections.abc import Collection
from itertools import islice
from typing import ClassVar

from pydantic import Field

from models.authorship.verifier import OTHER_LANGUAGES
from models.errors import InputError
from models.schemas import Reference
from models.task import Method, Options, Pin, Row, Rows, Task
from models.text import identify_language

# The language is judged, when the job is submitted, by the openings of this many rows.
_SAMPLED_ROWS = 200
_SAMPLED_CHARACTERS = 3000


def _starter_language(rows: Rows, covered: Collection[str]) -> str:
    texts = (row["text"][:_SAMPLED_CHARACTERS] for row in islice(rows, _SAMPLED_ROWS))
    counts = Counter(found.code for found in map(identify_language, texts) if found.clear)
    for code, count in counts.most_common(1):
        if code and code in covered and 2 * count > counts.total():
            return code
    return OTHER_LANGUAGES


class CollectionOptions(Options):
    pin: ClassVar[Pin] = Pin("model", "authorship", _starter_language)

    model: Reference | None = Field(
        default=None,
        description="The `authorship` model that reads the texts; by default, the starter for "
        "their language.",
    )


def author_of(row: Row, number: int) -> str:
    """A work without an author is its own, and a row without a work is one."""
    return (row.get("author") or "").strip() or (row.get("work") or "").strip() or f"text {number}"


def check(rows: Rows, _: Options) -> None:
    authors = set()
    for number, row in enumerate(rows, 1):
        if row["text"].strip():
            authors.add(author_of(row, number))
        if len(authors) > 1:
            return
    found = f'one author, "{authors.pop()}"' if authors else "no text"
    raise InputError(
        f"The dataset has {found}. A collection needs two authors or more; to compare with one, "
        "use authorship/verify."
    )


TASK = Task(
    name="collection",
    summary="Store the styles of many authors, to search them or to use them as a background.",
    methods={
        "styles": Method(
            CollectionOptions,
            train="models.collection.training:train",
            load="models.collection.storage:load",
            columns=(("text",),),
            optional_columns=("author", "work"),
            check=check,
        )
    },
)
