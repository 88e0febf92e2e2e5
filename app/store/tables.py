"""The tables. Times are Unix seconds.

Users' free text is kept in JSON columns, because Postgres's text type cannot hold a NUL.
"""

import secrets
import time
from typing import Annotated, Any, ClassVar

from sqlalchemy import JSON, BigInteger, Double, ForeignKey, ForeignKeyConstraint, MetaData
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from models.choice import ANY_LANGUAGE
from models.names import split_reference
from models.registry import find_method

Id = Annotated[str, mapped_column(primary_key=True, default=lambda: secrets.token_hex(8))]
Created = Annotated[float, mapped_column(Double, default=time.time, index=True)]
FreeText = Annotated[str, mapped_column(JSON)]
Object = Annotated[dict[str, Any], mapped_column(JSON, default=dict)]
BlobHash = Annotated[str, mapped_column(ForeignKey("blobs.sha256"), index=True)]


class Table(DeclarativeBase):
    # SQLite's migrations can only alter constraints that have names.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_name)s",
        }
    )
    type_annotation_map: ClassVar = {int: BigInteger, float: Double}


def _to_version(*columns: str, ondelete: str | None = None) -> ForeignKeyConstraint:
    return ForeignKeyConstraint(columns, ["versions.name", "versions.number"], ondelete=ondelete)


class Blob(Table):
    __tablename__ = "blobs"

    sha256: Mapped[str] = mapped_column(primary_key=True)
    complete: Mapped[bool] = mapped_column(default=False)
    touched: Mapped[float]


class Chunk(Table):
    __tablename__ = "chunks"

    blob: Mapped[str] = mapped_column(
        ForeignKey("blobs.sha256", ondelete="CASCADE"), primary_key=True
    )
    position: Mapped[int] = mapped_column(primary_key=True)
    data: Mapped[bytes]


class Dataset(Table):
    __tablename__ = "datasets"

    id: Mapped[Id]
    filename: Mapped[FreeText]
    # One line a row, as `rows.py` writes it.
    blob: Mapped[BlobHash]
    # Of the rows as JSON Lines of objects, so that it does not depend on the file or the release.
    sha256: Mapped[str] = mapped_column(server_default="")
    rows: Mapped[int]
    columns: Mapped[list[str]] = mapped_column(JSON)
    preview: Mapped[list[dict[str, str]]] = mapped_column(JSON)
    # The byte offsets at which a batch's shards begin and end.
    cuts: Mapped[list[int]] = mapped_column(JSON)
    # Of a workbook: the sheet that was read, and all that it has.
    sheet: Mapped[FreeText | None]
    sheets: Mapped[list[str]] = mapped_column(JSON, server_default="[]")
    warnings: Mapped[list[str]] = mapped_column(JSON, server_default="[]")
    created: Mapped[Created]


class Name(Table):
    """A model's name. The row outlives its versions, so that no number is given out twice."""

    __tablename__ = "names"

    name: Mapped[str] = mapped_column(primary_key=True)
    task: Mapped[str]
    last_number: Mapped[int] = mapped_column(default=0)
    starter: Mapped[bool] = mapped_column(default=False)


class Version(Table):
    __tablename__ = "versions"
    __table_args__ = (_to_version("vectors_name", "vectors_number"),)

    name: Mapped[str] = mapped_column(ForeignKey("names.name"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    task: Mapped[str]
    method: Mapped[str]
    blob: Mapped[BlobHash]
    size: Mapped[int]
    options: Mapped[Object]
    metrics: Mapped[Object]
    credit: Mapped[list[str]] = mapped_column(JSON, default=list)
    dataset_hash: Mapped[str | None]
    vectors_name: Mapped[str | None]
    vectors_number: Mapped[int | None]
    created: Mapped[Created]

    @property
    def reference(self) -> str:
        return f"{self.name}@{self.number}"

    @property
    def vectors(self) -> str | None:
        """The version that this one was built on."""
        return self.vectors_name and f"{self.vectors_name}@{self.vectors_number}"

    def pin(self, reference: str | None) -> None:
        if reference:
            name, number = split_reference(reference)
            self.vectors_name, self.vectors_number = name, int(number)
            pin = find_method(self.task, self.method)[1].options.pin
            assert pin
            self.options = self.options | {pin.option: reference}


class Alias(Table):
    __tablename__ = "aliases"
    __table_args__ = (_to_version("name", "number"),)

    name: Mapped[str] = mapped_column(primary_key=True)
    alias: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int]


class Score(Table):
    """What an evaluation measured."""

    __tablename__ = "scores"
    __table_args__ = (_to_version("name", "number", ondelete="CASCADE"),)

    job: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(index=True)
    number: Mapped[int]
    dataset: Mapped[str]
    dataset_hash: Mapped[str]
    metrics: Mapped[Object]
    created: Mapped[Created]


class Job(Table):
    __tablename__ = "jobs"

    id: Mapped[Id]
    # training, evaluation, batch, or one shard of a batch
    kind: Mapped[str]
    status: Mapped[str] = mapped_column(default="queued", index=True)
    # cpu or gpu; none for a batch, whose shards are what workers take
    queue: Mapped[str | None]
    task: Mapped[str]
    name: Mapped[str | None]
    method: Mapped[str | None]
    alias: Mapped[str | None]
    operation: Mapped[str | None]
    options: Mapped[Object]
    # A live batch's options in full, where `options` gives only the size of some.
    large_options: Mapped[BlobHash | None]
    dataset: Mapped[str | None]
    validation_dataset: Mapped[str | None]
    # The versions that it reads, by language. One that the request named is under ANY_LANGUAGE.
    uses: Mapped[Object]
    batch: Mapped[str | None] = mapped_column(ForeignKey("jobs.id"), index=True)
    shard: Mapped[int | None]
    idempotency_key: Mapped[str | None] = mapped_column(unique=True)
    request_hash: Mapped[str | None]

    # A fencing token: each claim raises it, and a worker's writes count only under the newest.
    token: Mapped[int] = mapped_column(default=0)
    lease_until: Mapped[float | None]
    attempts: Mapped[int] = mapped_column(default=0)
    lost_leases: Mapped[int] = mapped_column(default=0)
    # A live training's last state.
    checkpoint: Mapped[BlobHash | None]

    progress: Mapped[float] = mapped_column(default=0)
    # The metrics that a running training last reported.
    live: Mapped[Object]
    model: Mapped[str | None]
    metrics: Mapped[dict[str, Any] | None] = mapped_column(JSON)
    output: Mapped[BlobHash | None]
    error: Mapped[FreeText | None]
    created: Mapped[Created]
    finished: Mapped[float | None]

    @property
    def input_model(self) -> str:
        """The version that an evaluation scores, or that a training builds on."""
        return str(self.uses[ANY_LANGUAGE])


LIVE = Job.status.in_(("queued", "running"))


class GpuWorker(Table):
    __tablename__ = "gpu_workers"

    id: Mapped[Id]
    alive_until: Mapped[float]


class Key(Table):
    __tablename__ = "keys"

    id: Mapped[Id]
    name: Mapped[FreeText]
    scope: Mapped[str]
    sha256: Mapped[str] = mapped_column(unique=True)
    requests_per_minute: Mapped[int | None]
    # The names that an inference key may use, or None for all.
    models: Mapped[list[str] | None] = mapped_column(JSON)
    created: Mapped[Created]


class AuditEntry(Table):
    __tablename__ = "audit"

    id: Mapped[Id]
    key: Mapped[str]
    key_name: Mapped[FreeText]
    request_id: Mapped[str]
    action: Mapped[str]
    subject: Mapped[Object]
    created: Mapped[Created]
