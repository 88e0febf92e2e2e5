"""Uploading and managing datasets."""

import shutil

from fastapi import UploadFile

from app.routes.admin.context import Admin, PathId, Record, Seconds, admin_router
from app.routes.documents import Encoding
from app.routes.paging import DEFAULT_LIMIT, Limit, Offset, Page
from app.uploads.reading import read_upload

router = admin_router()


class DatasetReply(Record):
    id: str
    filename: str
    rows: int
    columns: list[str]
    preview: list[dict[str, str]]
    created: Seconds


@router.post("/datasets", status_code=201)
def upload_dataset(file: UploadFile, admin: Admin, encoding: Encoding = None) -> DatasetReply:
    """Upload a table, a .txt file, a document, or a .zip of texts and documents."""
    store, filename = admin.store, (file.filename or "")[-255:]
    with store.blobs.scratch_file() as path:
        with path.open("wb") as copy:
            shutil.copyfileobj(file.file, copy)
        limit = store.settings.max_dataset_bytes
        rows = read_upload(path, filename, encoding=encoding, max_bytes=limit)
        dataset = store.datasets.add(filename, rows)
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
