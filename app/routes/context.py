"""What an inference route is given: the models that its caller may use, and the threads."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

import orjson
from fastapi import APIRouter, Depends, Request, Response

from app.errors import UnauthorisedError
from app.service import Service
from app.store.names import split_reference
from models.choice import ANY_LANGUAGE, Choice, Versioned
from models.errors import InputError

T = TypeVar("T")


@dataclass(slots=True)
class Call:
    service: Service
    keyed: bool

    async def choose(
        self, task: str | tuple[str, ...], model: str | None, language: str | None = None
    ) -> Choice[Any]:
        """Give the named model, or else the starters of the (first) task."""
        tasks = (task,) if isinstance(task, str) else task
        starters = self.service.models.starters(tasks[0])
        if model is not None:
            return Choice(await self._named(model, tasks), language=language)
        return Choice(starters.get(ANY_LANGUAGE), starters, language)

    def check_access(self, name: str) -> None:
        if not (self.keyed or self.service.models.is_starter(name)):
            raise UnauthorisedError(
                f'model: "{name}" is not a starter, so the request needs a key in the header '
                '"Authorization: Bearer".'
            )

    async def run(self, seconds: float, function: Callable[..., T], *arguments: Any) -> T:
        """Call `function`; `seconds`, a rough estimate of its cost, decides in which thread."""
        return await self.service.scheduler.run(seconds, function, *arguments)

    async def merge(
        self,
        seconds: float,
        function: Callable[..., T],
        choice: Choice[Any],
        items: Sequence[Any],
        *arguments: Hashable,
    ) -> T:
        """Call `function(choice, items, *arguments)`, in one batch with like requests.

        It returns something sliceable, with one result an item.
        """
        return await self.service.merger.run(seconds, function, choice, items, arguments)

    async def _named(self, reference: str, tasks: tuple[str, ...]) -> Versioned[Any]:
        self.check_access(split_reference(reference)[0])
        found = await self.service.models.get(reference)
        if found.task not in tasks:
            raise InputError(
                f'model: "{reference}" is a model of the task "{found.task}"; this route takes '
                f"one of {' or '.join(tasks)}."
            )
        return found


async def _call(request: Request) -> Call:
    return Call(request.app.state.service, request.state.caller is not None)


Context = Annotated[Call, Depends(_call)]


def inference_router(task: str) -> APIRouter:
    return APIRouter(prefix=f"/v1/{task}".rstrip("/"), tags=[task or "general"])


def reply(content: object) -> Response:
    body = orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(body, media_type="application/json")
