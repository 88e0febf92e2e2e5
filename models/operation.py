"""One question that the service answers. Its route, its docs and its batch all derive from this."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, Generic, Literal, TypeVar

import orjson
from pydantic import BaseModel, ValidationError

from models.choice import Choice
from models.cores import CORES, map_on_cores
from models.errors import InputError
from models.long_replies import LongContent, Piece, PieceMaker, joined
from models.panics import RustPanicError, panics_as_errors
from models.task import Columns, Row

Request = TypeVar("Request", bound=BaseModel)
Reply = TypeVar("Reply", bound=Mapping[str, Any])

JSON = "application/json"
SVG = "image/svg+xml"
# A list is answered in parts of about this cost, which bounds its memory and each hold on the GIL.
_PART_SECONDS = 0.1
# Smaller parts share a request evenly among the cores, down to what is worth waking a thread for.
_PARTS_PER_CORE = 4
_MIN_PART_SECONDS = 0.004
# Halves that cost this much more than their whole repeat work, and are not worth making.
_MAX_SPLIT_OVERHEAD = 1.2


@dataclass(frozen=True)
class Document:
    """A reply as it is sent."""

    content: bytes | str | LongContent
    media_type: str
    model: str | None = None


@dataclass(frozen=True)
class Batch(Generic[Reply]):
    """How an operation maps a dataset's rows to results."""

    # The request's list that the rows fill.
    field: str
    columns: Columns
    item: Callable[[Row], object] = lambda row: next(iter(row.values()))
    results: Callable[[Reply], Sequence[Mapping[str, Any]]] = itemgetter("results")


@dataclass(frozen=True)
class Operation(Generic[Request, Reply]):
    # Under /v1, as "words/encode".
    route: str
    request: type[Request]
    reply: type[Reply]
    # Its docstring describes the route. Where it runs long, it calls `cancellation_point`.
    answer: Callable[[Request, Choice[Any]], Reply | Document]
    # Roughly, in seconds. It decides where the answer is first tried, and in how many parts.
    cost: Callable[[Request, Choice[Any]], float]
    # The tasks whose models `model` may name. The first gives the starters.
    tasks: tuple[str, ...] = ()
    # The request's other fields that may name a model, each with its task.
    other_models: Mapping[str, str] = field(default_factory=dict)
    # The fields whose model's words the reply lists. Only an admin may name a user's model there.
    listed_models: tuple[str, ...] = ()
    # Refuses, quickly, what the request's schema cannot: limits that depend on the model.
    check: Callable[[Request, Choice[Any]], None] | None = None
    # A list whose items are answered independently, so that a large request can be cut into parts
    # and small ones can be joined. Every list in the reply then has one entry an item.
    items: str | None = None
    batch: Batch[Reply] | None = None
    http_method: Literal["POST", "GET"] = "POST"
    # Of the documents that `answer` may give instead of a reply.
    media_types: tuple[str, ...] = ()
    # Go around FastAPI's routing, which costs more than most answers do.
    fast_path: bool = True

    def estimate(self, request: Request, choice: Choice[Any]) -> float:
        if self.check:
            self.check(request, choice)
        return self.cost(request, choice)

    def respond(self, request: Request, choice: Choice[Any], cost: float) -> Document:
        """Answer a large request in parts, on every core that is free."""
        size = min(max(cost / (_PARTS_PER_CORE * CORES), _MIN_PART_SECONDS), _PART_SECONDS)
        parts = list(self._parts(request, choice, cost, size, 0))
        if len(parts) == 1:
            return as_document(self.run(request, choice), choice)
        whole: dict[str, Any] = {}
        models, maker = [], PieceMaker()
        for model, reply in map_on_cores(lambda part: self._written(choice, maker, *part), parts):
            models.append(model)
            for name, value in reply.items():
                if isinstance(value, Piece):
                    whole.setdefault(name, []).append(value)
                elif whole.get(name) is None:
                    whole[name] = value
        if model := next(filter(None, models), None):
            whole["model"] = model
        return Document(joined(list(_pieces(whole))), JSON)

    def run(self, request: Request, choice: Choice[Any], start: int = 0) -> Reply | Document:
        """Answer the request, whose items begin at `start` in the caller's list."""
        try:
            with panics_as_errors():
                return self.answer(request, choice)
        except InputError as error:
            position = re.compile(rf"(?<=^{self.items}\[)\d+")
            raise type(error)(position.sub(lambda n: str(start + int(n[0])), str(error))) from error
        except RustPanicError as error:
            field = self.items or "body"
            raise InputError(f"{field}: a library could not read this input.") from error

    def with_items(self, request: Request, items: list[Any]) -> Request:
        assert self.items
        return request.model_copy(update={self.items: items})

    def batch_request(self, options: Mapping[str, Any], rows: Sequence[Row]) -> Request:
        assert self.batch
        items = list(map(self.batch.item, rows))
        return self.request.model_validate({**options, self.batch.field: items})

    def answer_rows(
        self, choice: Choice[Any], rows: Sequence[Row], options: Mapping[str, Any]
    ) -> Sequence[Mapping[str, Any]]:
        """Give one result a row, under the route's own limits."""
        assert self.batch
        try:
            request = self.batch_request(options, rows)
        except ValidationError as error:
            fault = error.errors()[0]
            found = fault["input"]
            size = f" It has {len(found):,}." if isinstance(found, str) else ""
            raise InputError(f"{' or '.join(rows[0])}: {fault['msg']}.{size}") from None
        self.estimate(request, choice)
        reply = self.run(request, choice)
        assert not isinstance(reply, Document)
        return self.batch.results(reply)

    def _parts(
        self, request: Request, choice: Choice[Any], cost: float, size: float, start: int
    ) -> Iterator[tuple[int, Request]]:
        items = getattr(request, self.items) if self.items else []
        if cost > size and len(items) > 1:
            middle = len(items) // 2
            halves = [self.with_items(request, some) for some in (items[:middle], items[middle:])]
            costs = [self.cost(half, choice) for half in halves]
            if cost > _PART_SECONDS or sum(costs) < _MAX_SPLIT_OVERHEAD * cost:
                for half, own, offset in zip(halves, costs, (0, middle), strict=True):
                    yield from self._parts(half, choice, own, size, start + offset)
                return
        yield start, request

    def _written(
        self, choice: Choice[Any], maker: PieceMaker, start: int, part: Request
    ) -> tuple[str | None, dict[str, Any]]:
        """Give the first starter that answered a part, and the part's reply.

        Its lists are JSON already: as objects they take ten times the memory.
        """
        reply = self.run(part, choice, start)
        assert not isinstance(reply, Document)
        return _first_starter(reply, choice), {
            name: maker(to_json(value)[1:-1]) if isinstance(value, list) else value
            for name, value in reply.items()
        }


def check_task(field: str, reference: str, task: str, taken: Sequence[str]) -> None:
    if task not in taken:
        raise InputError(
            f'{field}: "{reference}" is a model of the task "{task}"; this route takes one of '
            f"{' or '.join(taken)}."
        )


def by_item(**columns: str) -> Callable[[Mapping[str, Any]], list[dict[str, Any]]]:
    """Make a batch's results from a reply's parallel lists, given as `column="list"`."""
    return lambda reply: [
        dict(zip(columns, values, strict=True))
        for values in zip(*(reply[name] for name in columns.values()), strict=True)
    ]


def to_json(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


def as_document(reply: Mapping[str, Any] | Document, choice: Choice[Any]) -> Document:
    if isinstance(reply, Document):
        return reply
    model = _first_starter(reply, choice)
    return Document(to_json({**reply, "model": model} if model else reply), JSON)


def _pieces(reply: Mapping[str, Any]) -> Iterator[Piece]:
    """Write a reply whose lists hold a piece from each part."""
    for number, (name, value) in enumerate(reply.items()):
        yield Piece.plain((b"," if number else b"{") + to_json(name) + b":")
        if isinstance(value, list):
            for position, piece in enumerate(value):
                yield from (Piece.plain(b"," if position else b"["), piece)
            yield Piece.plain(b"]")
        else:
            yield Piece.plain(to_json(value))
    yield Piece.plain(b"}")


def _first_starter(reply: Mapping[str, Any], choice: Choice[Any]) -> str | None:
    """Where each item goes to its language's starter, the reply's `model` is the first of them."""
    if choice.named:
        return None
    models = reply.get("models") or (result.get("model") for result in reply.get("results", ()))
    return next(filter(None, models), None)
