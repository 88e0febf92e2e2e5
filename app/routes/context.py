"""What a route outside administration is given: the service, and what its caller may use."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request
from pydantic import BaseModel

from app.errors import UnauthorisedError
from app.service import Service
from models.choice import ANY_LANGUAGE, Choice
from models.names import split_reference
from models.operation import Operation, check_task


@dataclass(slots=True)
class Call:
    service: Service
    keyed: bool

    async def choose(self, operation: Operation[Any, Any], request: BaseModel) -> Choice[Any]:
        """Give the models that the request names, or else the starters."""
        if not operation.tasks:
            return Choice(None)
        others = {
            field: await self._choose(request, field, (task,), {})
            for field, task in operation.other_models.items()
        }
        return await self._choose(request, "model", operation.tasks, others)

    def check_access(self, name: str, field: str = "model") -> None:
        if not (self.keyed or self.service.models.is_starter(name)):
            raise UnauthorisedError(
                f'{field}: "{name}" is not a starter, so the request needs a key in the header '
                '"Authorization: Bearer".'
            )

    async def _choose(
        self, request: Any, field: str, tasks: tuple[str, ...], others: dict[str, Choice[Any]]
    ) -> Choice[Any]:
        reference = getattr(request, field)
        if not isinstance(reference, str):
            starters = self.service.models.starters(tasks[0])
            return Choice(starters.get(ANY_LANGUAGE), starters, request.language, others)
        self.check_access(split_reference(reference)[0], field)
        found = await self.service.models.get(reference)
        check_task(field, reference, found.task, tasks)
        return Choice(found, {}, request.language, others)


async def call(request: Request) -> Call:
    return Call(request.app.state.service, request.scope["state"].get("caller") is not None)


Context = Annotated[Call, Depends(call)]
