"""Uploaded rows, kept as JSON Lines whatever file they came from."""

from collections.abc import Iterable, Iterator, Mapping

import orjson
from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from app.errors import ConflictError, NotFoundError
from app.store.blobs import Blobs
from app.store.database import Database
from app.store.rows import StoredRows, match_columns, parse_rows
from app.store.tables import LIVE, Dataset, Job
from models.task import Evaluation, Method, Row, Rows
from models.training.labels import unify_labels

_PREVIEW_ROWS = 10
_PREVIEW_CHARACTERS = 300


class Datasets:
    def __init__(self, database: Database, blobs: Blobs, shard_bytes: int) -> None:
        self._database, self._blobs, self._shard_bytes = database, blobs, shard_bytes

    def add(self, filename: str, rows: Iterable[Row]) -> Dataset:
        preview: list[Row] = []
        cuts, size, count = [0], 0, 0
        with self._blobs.scratch_file() as path:
            with path.open("wb") as file:
                for count, row in enumerate(rows, 1):
                    if size - cuts[-1] >= self._shard_bytes:
                        cuts.append(size)
                    size += file.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
                    if count <= _PREVIEW_ROWS:
                        preview.append({name: row[name][:_PREVIEW_CHARACTERS] for name in row})
            blob = self._blobs.put_file(path)
        dataset = Dataset(
            filename=filename,
            blob=blob,
            rows=count,
            columns=list(preview[0]),
            preview=preview,
            cuts=[*cuts, size],
        )
        with self._database.write() as session:
            session.add(dataset)
        return dataset

    def get(self, dataset_id: str) -> Dataset:
        with self._database.read() as session:
            return find_dataset(session, dataset_id)

    def page(self, limit: int, offset: int) -> tuple[list[Dataset], int]:
        return self._database.page(select(Dataset).order_by(Dataset.created.desc()), limit, offset)

    def delete(self, dataset_id: str) -> None:
        with self._database.write() as session:
            dataset = find_dataset(session, dataset_id, lock=True)
            reads = or_(Job.dataset == dataset_id, Job.validation_dataset == dataset_id)
            if job := session.scalar(select(Job.id).where(LIVE, reads, Job.batch.is_(None))):
                raise ConflictError(f"Job {job} is using this dataset. Wait for it, or cancel it.")
            session.delete(dataset)

    def rows(
        self, dataset_id: str | None, reader: Method | Evaluation, renames: Mapping[str, str]
    ) -> Rows:
        if dataset_id is None:
            return []
        dataset = self.get(dataset_id)
        sources = match_columns(dataset.columns, reader.columns, reader.optional_columns, renames)
        return unify_labels(StoredRows(self._blobs.path(dataset.blob), dataset.rows, sources))

    def shard(self, dataset_id: str, index: int, sources: Mapping[str, str]) -> Iterator[Row]:
        dataset = self.get(dataset_id)
        data = b"".join(self._blobs.read_range(dataset.blob, *dataset.cuts[index : index + 2]))
        return parse_rows(data.splitlines(), sources)


def find_dataset(session: Session, dataset_id: str, *, lock: bool = False) -> Dataset:
    dataset = session.get(Dataset, dataset_id, with_for_update=lock or None)
    if dataset is None:
        raise NotFoundError(f'dataset: there is no dataset "{dataset_id}".')
    return dataset
