"""What an administration route is given. The gate has already checked the key."""

from collections import Counter
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from starlette.datastructures import FormData

from app.http.bodies import parse_small_json, read_body
from app.http.problems import locate
from app.service import Service
from app.serving.keyring import Caller
from app.store.store import Store
from app.store.tables import AuditEntry
from models.errors import InputError

# A batch's options may hold whole texts, as `candidates` does.
_LARGE_BODIES = ("/v1/admin/batches",)
_SMALL_BYTES = 1 << 16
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
    fields: list[str]
    # Of a body that may be as large as an inference route's.
    schema: Any = None

    async def json(self) -> Any:
        data = await self.body()
        if self.schema is None or len(data) <= _SMALL_BYTES:
            return parse_small_json(data)
        scheduler = self.app.state.service.scheduler
        return await scheduler.parse(partial(read_body, data, self.schema), self.receive)

    async def form(self, **limits: Any) -> FormData:  # type: ignore[override]
        form = await super().form(**limits)
        for name, count in Counter(name for name, _ in form.multi_items()).items():
            if count > 1 or name not in self.fields:
                await form.close()
                taken = " and ".join(self.fields)
                raise InputError(f"{locate([name])}: this form takes {taken}, once each.")
        return form


class StrictRoute(APIRoute):
    """Refuses what FastAPI lets by: NaN, halves of surrogate pairs, and stray form fields."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def strictly(request: Request) -> Response:
            strict = _StrictRequest(request.scope, request.receive)
            strict.fields = [field.alias for field in self.dependant.body_params]
            if self.path in _LARGE_BODIES:
                strict.schema = self.dependant.body_params[0].field_info.annotation
            return await handler(strict)

        return strictly


def admin_router() -> APIRouter:
    return APIRouter(prefix="/v1/admin", tags=["admin"], route_class=StrictRoute)
