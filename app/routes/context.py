"""What a route outside administration is given: the service, and what its caller may use."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request
from pydantic import BaseModel

from app.errors import ForbiddenError, UnauthorisedError
from app.service import Service
from app.serving.keyring import Caller
from models.choice import ANY_LANGUAGE, Choice, LazyStarters, Versioned
from models.names import split_reference
from models.operation import Operation, check_task


@dataclass(slots=True)
class Call:
    service: Service
    # None where the request needs no key.
    caller: Caller | None

    async def choose(self, operation: Operation[Any, Any], request: BaseModel) -> Choice[Any]:
        """Give the models that the request names, or else the starters."""
        if not operation.tasks:
            return Choice(None)
        for field in operation.listed_models:
            self._check_listing(getattr(request, field), field)
        others = {
            field: await self._choose(request, field, (task,), {})
            for field, task in operation.other_models.items()
        }
        choice = await self._choose(request, "model", operation.tasks, others)
        limited = self.caller and self.caller.models is not None
        # Starters fill in beside a model that the key may use. Alone, they must be on its list.
        if limited and not any(isinstance(getattr(request, f), str) for f in ("model", *others)):
            starters = self._checked(choice.starters)
            named = starters.get(ANY_LANGUAGE)
            return Choice(named, starters, choice.language, others, choice.starters)
        return choice

    def check_access(self, name: str, field: str = "model") -> None:
        """Refuse before looking the name up, so that a refusal does not tell whether it exists."""
        if self.caller is None:
            if not self.service.models.is_starter(name):
                raise UnauthorisedError(
                    f'{field}: "{name}" is not a starter, so the request needs a key in the '
                    'header "Authorization: Bearer".'
                )
        elif self.caller.models is not None and name not in self.caller.models:
            raise ForbiddenError(
                f'{field}: this key may not use "{name}". GET /v1/models lists what it may.'
            )

    def _check_listing(self, reference: object, field: str) -> None:
        if isinstance(reference, str) and self.caller and not self.caller.is_admin:
            name, _ = split_reference(reference)
            if not self.service.models.is_starter(name):
                raise ForbiddenError(
                    f'{field}: this route lists the words of "{name}", which is not a starter, so '
                    'it needs a key of the scope "admin".'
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
        return Choice(found, language=request.language, others=others)

    def _checked(self, starters: LazyStarters) -> LazyStarters:
        """Check each starter against the key once an item turns out to need it."""

        def load(reference: str) -> Versioned[Any]:
            self.check_access(split_reference(reference)[0])
            return starters.load(reference)

        return LazyStarters(starters.references, load)


async def call(request: Request) -> Call:
    return Call(request.app.state.service, request.scope["state"].get("caller"))


Context = Annotated[Call, Depends(call)]
