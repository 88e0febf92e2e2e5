"""Keys, and the audit trail."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from app.routes.admin.context import Admin, PathId, Record, Seconds, admin_router
from app.routes.paging import DEFAULT_LIMIT, Limit, Offset, Page
from models.names import NAME
from models.schemas import Schema, example

router = admin_router()


class KeyRequest(Schema):
    model_config = example(name="search service", scope="inference")

    name: str = Field(min_length=1, max_length=200)
    scope: Literal["admin", "inference"]
    requests_per_minute: int | None = Field(
        default=None, ge=1, lt=2**31, description="Counted in each API process."
    )
    models: list[Annotated[str, Field(pattern=NAME)]] | None = Field(
        default=None,
        min_length=1,
        description="The names, starters included, that an `inference` key may use; left out, all.",
    )

    @model_validator(mode="after")
    def _only_inference_is_limited(self) -> Self:
        if self.models and self.scope == "admin":
            raise ValueError("an `admin` key reaches every model, so it takes no `models`")
        return self


class KeyReply(Record):
    id: str
    name: str
    scope: str
    requests_per_minute: int | None
    models: list[str] | None
    created: Seconds


class NewKeyReply(KeyReply):
    key: str = Field(description="Shown this once.")


class AuditReply(Record):
    key: str
    key_name: str
    request_id: str
    action: str
    subject: dict[str, Any]
    created: Seconds


@router.post("/keys", status_code=201)
def create_key(body: KeyRequest, admin: Admin) -> NewKeyReply:
    """Make a key. Only its hash is stored."""
    key, secret = admin.store.keys.add(**body.model_dump())
    admin.record("key.create", key=key.id, **body.model_dump())
    return NewKeyReply(key=secret, **KeyReply.model_validate(key).model_dump())


@router.get("/keys")
def list_keys(admin: Admin, limit: Limit = DEFAULT_LIMIT, offset: Offset = 0) -> Page[KeyReply]:
    """List the keys, newest first."""
    found, total = admin.store.keys.page(limit, offset)
    return Page(data=list(map(KeyReply.model_validate, found)), total=total)


@router.delete("/keys/{id}", status_code=204)
def revoke_key(id: PathId, admin: Admin) -> None:
    """Revoke a key; every replica refuses it within two seconds."""
    admin.store.keys.delete(id)
    admin.record("key.revoke", key=id)
    admin.service.keyring.refresh()


@router.get("/audit")
def list_audit(admin: Admin, limit: Limit = DEFAULT_LIMIT, offset: Offset = 0) -> Page[AuditReply]:
    """What admins changed or took out, newest first."""
    found, total = admin.store.keys.trail(limit, offset)
    return Page(data=list(map(AuditReply.model_validate, found)), total=total)
