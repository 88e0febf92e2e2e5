"""The one shape that every task declares.

Code is named as "module:attribute" and imported on first use, so that the API process never
imports what only training needs.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, ClassVar, Literal, Protocol, Self

from pydantic import BaseModel, ConfigDict, Field

from models.weights import Model, Weights

Row = dict[str, str]
Metrics = dict[str, Any]
# A job's output: results, each with the position of its row in the dataset. It can be read
# more than once.
Results = Iterable[tuple[int, dict[str, Any]]]
# Sets of column names; a dataset needs every name of one set, and the first that fits is used.
Columns = tuple[tuple[str, ...], ...]
# The user's name for each of a task's columns. None switches one off.
Renames = dict[str, str | None]


class Rows(Protocol):
    """A dataset that can be streamed any number of times. All rows have the same keys."""

    def __iter__(self) -> Iterator[Row]: ...

    def __len__(self) -> int: ...


@dataclass(frozen=True)
class Pin:
    """The option that names the model which another is built on, and that model's task."""

    option: str
    task: str
    # (rows, the starters' languages) -> one of them, where the option may be left out.
    language: Callable[[Rows, Collection[str]], str] | None = None


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
    # Options of earlier releases, which their waiting jobs and their archives still hold.
    retired: ClassVar[tuple[str, ...]] = ()
    pin: ClassVar[Pin | None] = None

    columns: Renames = Field(
        default={},
        description='Your names for the task\'s columns, as {"text": "headline"}. Null switches '
        "an optional one off.",
    )
    seed: int = Field(default=0, ge=0, lt=2**31, description="The same seed gives the same model.")
    device: Literal["auto", "cpu", "cuda"] = Field(default="auto", description="Where to train.")
    max_seconds: float | None = Field(
        default=None, gt=0, description="Stop after this long, with the best model so far."
    )

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        return cls.model_validate({k: v for k, v in stored.items() if k not in cls.retired})


class VectorOptions(Options):
    """Options of a method that builds on word vectors, whose version the model then pins."""

    pin: ClassVar[Pin] = Pin("vectors", "vectors")

    vectors: str = Field(default="vectors", description="The `vectors` model to build on.")


@dataclass(frozen=True)
class Method:
    options: type[Options]
    # (rows, options, run) -> model
    train: str
    # (weights) -> model, or (weights, base) -> model where the options have a `pin`
    load: str
    # Empty where the method takes no dataset.
    columns: Columns
    optional_columns: tuple[str, ...] = ()
    # (rows, options): raises InputError at submission, so it is quick and imports nothing heavy.
    check: Callable[[Rows, Any], object] | None = None
    gains_from_gpu: bool = False
    # Whether `train` measures on `run.validation`.
    takes_validation: bool = False

    def restore(self, weights: Weights, base: Model | None) -> Any:
        load = resolve_name(self.load)
        return load(weights) if base is None else load(weights, base)


@dataclass(frozen=True)
class Evaluation:
    # (model, rows) -> metrics
    score: str
    columns: Columns
    optional_columns: tuple[str, ...] = ()
    # Then `score` is (model, rows, the training's rows or None) -> (metrics, results).
    lists_rows: bool = False


@dataclass(frozen=True)
class Task:
    name: str
    summary: str
    # The first is the default.
    methods: Mapping[str, Method]
    evaluation: Evaluation | None = None
