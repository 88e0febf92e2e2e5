"""The `vocabulary` task: a list of words, in which to look up misspellings."""

from collections.abc import Iterable, Iterator
from itertools import islice

from pydantic import Field

from models.errors import InputError
from models.task import Evaluation, Method, Options, Row, Rows, Task
from models.training.numbers import read_number
from models.words.shards import check_words, words_of

_HIGHEST_COUNT = 1e18
_CHECKED_ROWS = 20_000


class IndexOptions(Options):
    max_words: int = Field(
        default=2_000_000, ge=1, le=5_000_000, description="Keep this many, the most frequent."
    )
    min_count: float = Field(
        default=0,
        ge=0,
        le=_HIGHEST_COUNT,
        description="Leave out rarer words. For running text, 2 or 3 drops most of its typos.",
    )
    max_pairs: int = Field(
        default=1_000_000,
        ge=0,
        le=5_000_000,
        description="Of the word pairs in running text, keep this many, the most frequent.",
    )


def counted_words(rows: Iterable[Row]) -> Iterator[tuple[str, float]]:
    for number, row in enumerate(rows, 1):
        cell = row.get("count", "").strip()
        count = read_number(cell or "1")
        if count is None or not 0 <= count <= _HIGHEST_COUNT:
            raise InputError(
                f'Column "count" has "{cell[:40]}" in row {number}. '
                f"A count is a number from 0 to {_HIGHEST_COUNT:g}, written as 1200 or 0.5."
            )
        for word in words_of([row]):
            yield word, count


def check(rows: Rows, options: IndexOptions) -> None:
    check_words(rows)
    for _ in islice(counted_words(rows), _CHECKED_ROWS):
        pass


TASK = Task(
    name="vocabulary",
    summary="A list of words, and of word pairs, with which to correct misspellings.",
    methods={
        "index": Method(
            IndexOptions,
            train="models.vocabulary.training:train",
            load="models.vocabulary.index:Vocabulary",
            columns=(("word",), ("text",)),
            optional_columns=("count",),
            check=check,
            takes_validation=True,
        )
    },
    evaluation=Evaluation("models.vocabulary.training:evaluate", (("typed", "meant"),)),
)
