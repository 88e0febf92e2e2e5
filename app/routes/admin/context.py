"""What an administration route is given. The gate has already checked the key."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from app.http.bodies import parse_json
from app.service import Service
from app.serving.keyring import Caller
from app.store.store import Store
from app.store.tables import AuditEntry

_ID = r"^[^\x00]{1,64}$"
PathId = Annotated[str, Path(pattern=_ID)]
Id = Annotated[str, Field(pattern=_ID)]
Seconds = Annotated[int, Field(description="Unix time."), BeforeValidator(int)]


class Record(BaseModel):
    model_config = ConfigDict(from_attributes=True)


@dataclass(frozen=True)
class Administration:
    service: Service
    caller: Caller
    request_id: str

    @property
    def store(self) -> Store:
        return self.service.store

    def record(self, action: str, **subject: object) -> None:
        """Add to the audit trail."""
        entry = AuditEntry(
            key=self.caller.id,
            key_name=self.caller.name,
            request_id=self.request_id,
            action=action,
            subject=subject,
        )
        self.store.keys.record(entry)


async def _administration(request: Request) -> Administration:
    return Administration(request.app.state.service, request.state.caller, request.state.request_id)


Admin = Annotated[Administration, Depends(_administration)]


class _StrictRequest(Request):
    async def json(self) -> Any:
        return parse_json(await self.body())


class _StrictRoute(APIRoute):
    """Parses JSON as the inference routes do, refusing NaN and halves of surrogate pairs."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def strictly(request: Request) -> Response:
            return await handler(_StrictRequest(request.scope, request.receive))

        return strictly


def admin_router() -> APIRouter:
    return APIRouter(prefix="/v1/admin", tags=["admin"], route_class=_StrictRoute)
