"""Aliases, deletion, export and import."""

from typing import Annotated

from fastapi import Form, Path, Response, UploadFile
from pydantic import Field

from app.routes.admin.context import Admin, admin_router
from app.routes.admin.downloads import download
from app.routes.models import ModelReply, VersionReply, describe
from app.routes.paging import DEFAULT_LIMIT, Limit, Offset, Page
from app.store.archives import export_version, import_version
from models.names import ALIAS, MAX_VERSION, NAME
from models.schemas import Schema, example

router = admin_router()
Name = Annotated[str, Path(pattern=NAME)]
Alias = Annotated[str, Path(pattern=ALIAS)]
Number = Annotated[int, Path(ge=1, le=MAX_VERSION)]


class AliasRequest(Schema):
    model_config = example(version=1)

    version: int = Field(ge=1, le=MAX_VERSION)


class ImportReply(ModelReply):
    model: str = Field(description="The imported version, as `name@3`.")


@router.put("/models/{name}/aliases/{alias}")
def set_alias(name: Name, alias: Alias, body: AliasRequest, admin: Admin) -> ModelReply:
    """Point an alias at a version. Moving `default` promotes, or rolls back."""
    admin.store.versions.set_alias(name, alias, body.version)
    _changed(admin, "alias.set", name=name, alias=alias, version=body.version)
    return describe(admin.store.versions.history(name), admin.caller)


@router.delete("/models/{name}/aliases/{alias}", status_code=204)
def delete_alias(name: Name, alias: Alias, admin: Admin) -> None:
    """Delete an alias other than `default`."""
    admin.store.versions.delete_alias(name, alias)
    _changed(admin, "alias.delete", name=name, alias=alias)


@router.get("/models/{name}/versions")
def list_versions(
    name: Name, admin: Admin, limit: Limit = DEFAULT_LIMIT, offset: Offset = 0
) -> Page[VersionReply]:
    """List a model's versions, oldest first."""
    versions = describe(admin.store.versions.history(name), admin.caller).versions
    return Page(data=versions[offset : offset + limit], total=len(versions))


@router.delete("/models/{name}/versions/{version}", status_code=204)
def delete_version(name: Name, version: Number, admin: Admin) -> None:
    """Delete a version that no alias, other version or live job uses."""
    admin.store.versions.delete(name, version)
    _changed(admin, "version.delete", name=name, version=version)


@router.delete("/models/{name}", status_code=204)
def delete_model(name: Name, admin: Admin) -> None:
    """Delete a model with all its versions and aliases. Its numbers are not used again."""
    admin.store.versions.delete(name)
    _changed(admin, "model.delete", name=name)


@router.get(
    "/models/{name}/versions/{version}/archive",
    response_class=Response,
    responses={200: {"content": {"application/zip": {}}}},
)
def export_model(name: Name, version: Number, admin: Admin) -> Response:
    """One file that holds a version and the version that it was built on."""
    found = admin.store.versions.resolve(f"{name}@{version}")
    admin.record("version.export", name=name, version=version)
    return download(
        admin.store,
        lambda path: export_version(admin.store, found, path),
        f"{name}-{version}.lexigraph",
        "application/zip",
    )


@router.post("/models/import", status_code=201)
def import_model(
    file: UploadFile,
    admin: Admin,
    name: Annotated[str | None, Form(pattern=NAME, description="By default, its own.")] = None,
) -> ImportReply:
    """Add the version in an archive. A damaged or foreign file is refused."""
    version = import_version(admin.store, file.file, name)
    admin.record("version.import", name=version.name, version=version.number)
    model = describe(admin.store.versions.history(version.name), admin.caller)
    return ImportReply(model=version.reference, **dict(model))


def _changed(admin: Admin, action: str, **subject: object) -> None:
    admin.record(action, **subject)
    # This replica follows at once; the others at their next refresh.
    admin.service.models.refresh()
