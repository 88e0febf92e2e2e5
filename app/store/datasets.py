"""Uploaded rows, kept as JSON Lines whatever file they came from."""

import hashlib
from array import array
from collections.abc import Iterable
from dataclasses import asdict
from itertools import accumulate, starmap

import orjson
from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from app.errors import ConflictError, NotFoundError
from app.store.blobs import Blobs
from app.store.database import Database
from app.store.results import Result, write_results
from app.store.rows import StoredRows, match_columns, pack_row
from app.store.tables import LIVE, Dataset, Job
from app.uploads.source import Block, Notes
from models.task import Evaluation, Method, Renames, Row, Rows
from models.training.labels import unify_labels

_PREVIEW_ROWS = 10
_PREVIEW_CHARACTERS = 300


class Datasets:
    def __init__(self, database: Database, blobs: Blobs, shard_bytes: int) -> None:
        self._database, self._blobs, self._shard_bytes = database, blobs, shard_bytes

    def add(self, filename: str, blocks: Iterable[Block], notes: Notes | None = None) -> Dataset:
        """Store rows, each with its place in the file. Reading them fills in `notes`."""
        digest = hashlib.sha256()
        preview: list[Row] = []
        cuts, size, count = [0], 0, 0
        with self._blobs.scratch_file() as path:
            with path.open("wb") as file:
                for block in blocks:
                    if size - cuts[-1] >= self._shard_bytes:
                        cuts.append(size)
                    size += file.write(b"".join(starmap(pack_row, block)))
                    digest.update(b"\n".join([orjson.dumps(row) for _, row in block]) + b"\n")
                    count += len(block)
                    for _, row in block[: _PREVIEW_ROWS - len(preview)]:
                        preview.append({name: row[name][:_PREVIEW_CHARACTERS] for name in row})
            blob = self._blobs.put_file(path)
        dataset = Dataset(
            filename=filename,
            blob=blob,
            sha256=digest.hexdigest(),
            rows=count,
            columns=list(preview[0]),
            preview=preview,
            cuts=[*cuts, size],
            **asdict(notes or Notes()),
        )
        with self._database.write() as session:
            session.add(dataset)
        return dataset

    def get(self, dataset_id: str) -> Dataset:
        with self._database.read() as session:
            return find_dataset(session, dataset_id)

    def with_hash(self, sha256: str | None) -> str | None:
        """Give the id of a dataset that has these very rows, if one is left."""
        with self._database.read() as session:
            return session.scalar(select(Dataset.id).filter_by(sha256=sha256).limit(1))

    def page(self, limit: int, offset: int) -> tuple[list[Dataset], int]:
        return self._database.page(select(Dataset).order_by(Dataset.created.desc()), limit, offset)

    def delete(self, dataset_id: str) -> None:
        with self._database.write() as session:
            dataset = find_dataset(session, dataset_id, lock=True)
            reads = or_(Job.dataset == dataset_id, Job.validation_dataset == dataset_id)
            if job := session.scalar(select(Job.id).where(LIVE, reads, Job.batch.is_(None))):
                raise ConflictError(f"Job {job} is using this dataset. Wait for it, or cancel it.")
            session.delete(dataset)

    def rows(self, dataset_id: str | None, reader: Method | Evaluation, renames: Renames) -> Rows:
        if dataset_id is None:
            return []
        dataset = self.get(dataset_id)
        sources = match_columns(dataset.columns, reader.columns, reader.optional_columns, renames)
        path = self._blobs.path(dataset.blob)
        return unify_labels(StoredRows(path, dataset.rows, dataset.columns, sources))

    def shard(self, dataset: Dataset, index: int) -> list[bytes]:
        """The stored lines of one of a batch's shards."""
        blocks = self._blobs.read_range(dataset.blob, *dataset.cuts[index : index + 2])
        return b"".join(blocks).splitlines()

    def save_results(self, dataset_id: str, results: Iterable[tuple[int, Result]]) -> str:
        """Store a job's output. Each result names its position in `rows`, from 0, in any order."""
        dataset = self.get(dataset_id)
        with self._blobs.path(dataset.blob).open("rb") as file, self._blobs.scratch_file() as path:
            starts = array("q", accumulate(map(len, file), initial=0))

            def line(position: int) -> bytes:
                file.seek(starts[position])
                return file.readline()

            write_results(path, dataset.columns, ((line(n), result) for n, result in results))
            return self._blobs.put_file(path)


def find_dataset(session: Session, dataset_id: str, *, lock: bool = False) -> Dataset:
    dataset = session.get(Dataset, dataset_id, with_for_update=lock or None)
    if dataset is None:
        raise NotFoundError(f'dataset: there is no dataset "{dataset_id}".')
    return dataset
