"""Uploading and managing datasets."""

import shutil
from typing import Annotated

from fastapi import Form, UploadFile
from pydantic import Field

from app.routes.admin.context import Admin, PathId, Record, Seconds, admin_router
from app.routes.documents import Encoding
from app.routes.paging import DEFAULT_LIMIT, Limit, Offset, Page
from app.uploads.reading import read_upload
from app.uploads.source import Source

router = admin_router()


class DatasetReply(Record):
    id: str
    filename: str
    rows: int
    columns: list[str]
    preview: list[dict[str, str]]
    sheet: str | None = Field(description="Of a workbook: the one that was read.")
    sheets: list[str] = Field(description="Of a workbook: all of them.")
    warnings: list[str] = Field(description="What was left out, and rows that look wrong.")
    created: Seconds


@router.post("/datasets", status_code=201)
def upload_dataset(
    file: UploadFile,
    admin: Admin,
    encoding: Encoding = None,
    sheet: Annotated[
        str | None, Form(max_length=255, description="Its name. By default, the likeliest.")
    ] = None,
    header_row: Annotated[
        int | None,
        Form(ge=1, lt=2**31, description="The header's line or sheet row, from 1, if not found."),
    ] = None,
) -> DatasetReply:
    """Upload a table, a .txt file, a document, or a .zip of texts and documents."""
    store, filename = admin.store, (file.filename or "")[-255:]
    with store.blobs.scratch_file() as path:
        with path.open("wb") as copy:
            shutil.copyfileobj(file.file, copy)
        limit = store.settings.max_dataset_bytes
        source = Source(path, filename, encoding or None, limit, sheet or None, header_row)
        dataset = store.datasets.add(filename, read_upload(source), source.notes)
    admin.record("dataset.upload", dataset=dataset.id, rows=dataset.rows)
    return DatasetReply.model_validate(dataset)


@router.get("/datasets")
def list_datasets(
    admin: Admin, limit: Limit = DEFAULT_LIMIT, offset: Offset = 0
) -> Page[DatasetReply]:
    """List the datasets, newest first."""
    found, total = admin.store.datasets.page(limit, offset)
    return Page(data=list(map(DatasetReply.model_validate, found)), total=total)


@router.get("/datasets/{id}")
def get_dataset(id: PathId, admin: Admin) -> DatasetReply:
    """One dataset, with the start of its first rows."""
    return DatasetReply.model_validate(admin.store.datasets.get(id))


@router.delete("/datasets/{id}", status_code=204)
def delete_dataset(id: PathId, admin: Admin) -> None:
    """Delete a dataset that no live job uses. Models trained on it stay."""
    admin.store.datasets.delete(id)
    admin.record("dataset.delete", dataset=id)
