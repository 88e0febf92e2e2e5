"""Bytes addressed by SHA-256: chunks in the database, and a checked copy in each node's home.

An object store would take over `_upload`, `read_range` and `_delete`.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import ColumnElement, delete, exists, select, update

from app.errors import UnavailableError
from app.store.database import Database
from app.store.scratch import Scratch
from app.store.tables import Blob, Chunk, Dataset, Job, Version

# Part of the stored format: a chunk's position times this is its offset.
CHUNK_BYTES = 1 << 20
_CHUNKS_A_TRANSACTION = 8
_UNREFERENCED = [
    ~exists().where(column == Blob.sha256)
    for column in (Dataset.blob, Version.blob, Job.large_options, Job.checkpoint, Job.output)
]


class Blobs:
    def __init__(self, database: Database, home: Path, scratch: Scratch) -> None:
        self._database = database
        self._cache, self._scratch = home / "blobs", scratch
        self._cache.mkdir(mode=0o700, exist_ok=True)

    def scratch(self) -> TemporaryDirectory[str]:
        """A folder on the cache's disk, so that a finished file moves in atomically."""
        return TemporaryDirectory(dir=self._scratch.folder)

    @contextmanager
    def scratch_file(self) -> Iterator[Path]:
        with self.scratch() as folder:
            yield Path(folder, "file")

    def put_file(self, path: Path) -> str:
        """Store a scratch file, which then becomes this node's copy."""
        sha256 = file_hash(path)
        self._upload(sha256, path)
        path.replace(self._cache / sha256)
        return sha256

    def put(self, data: bytes) -> str:
        with self.scratch_file() as path:
            path.write_bytes(data)
            return self.put_file(path)

    def path(self, sha256: str) -> Path:
        """Give this node's copy, fetched anew if it is missing or damaged."""
        cached = self._cache / sha256
        with suppress(FileNotFoundError):
            if file_hash(cached) == sha256:
                return cached
        with self.scratch_file() as fetched:
            with fetched.open("wb") as file:
                file.writelines(self.read_range(sha256))
            if file_hash(fetched) != sha256:
                raise UnavailableError(
                    f"Blob {sha256[:12]} is damaged in the database. Restore it from a backup."
                )
            return fetched.replace(cached)

    def read_range(self, sha256: str, start: int = 0, stop: int = 1 << 62) -> Iterator[bytes]:
        for position in range(start // CHUNK_BYTES, -(-stop // CHUNK_BYTES)):
            with self._database.read() as session:
                chunk = session.get(Chunk, (sha256, position))
            if chunk is None:
                return
            offset = position * CHUNK_BYTES
            yield chunk.data[max(start - offset, 0) : stop - offset]

    def discard(self, sha256: str) -> None:
        """Delete a blob that only its writer knew of, without waiting for the clean-up."""
        self._delete(sha256)
        (self._cache / sha256).unlink(missing_ok=True)

    def clean(self, spare_seconds: float) -> None:
        """Delete what nothing refers to, unless it was written or reused lately."""
        old = Blob.touched < self._database.now - spare_seconds
        with self._database.read() as session:
            unused = session.scalars(select(Blob.sha256).where(old, *_UNREFERENCED)).all()
        for sha256 in unused:
            self._delete(sha256, old)
        # Listed first: a copy appears only after its row.
        copies = list(self._cache.iterdir())
        with self._database.read() as session:
            stored = set(session.scalars(select(Blob.sha256)))
        for copy in copies:
            if copy.name not in stored:
                copy.unlink(missing_ok=True)

    def _upload(self, sha256: str, path: Path) -> None:
        database = self._database
        touch = (
            database.insert(Blob)
            .values(sha256=sha256, touched=database.now)
            .on_conflict_do_update(index_elements=["sha256"], set_={"touched": database.now})
            .returning(Blob.complete)
        )
        count = -(-path.stat().st_size // CHUNK_BYTES)
        with path.open("rb") as file:
            # SQLite has one writer, and heartbeats must get their turn.
            for first in range(0, count or 1, _CHUNKS_A_TRANSACTION):
                chunks = [
                    {"blob": sha256, "position": position, "data": file.read(CHUNK_BYTES)}
                    for position in range(first, first + _CHUNKS_A_TRANSACTION)
                    if position < (count or 1)
                ]
                with database.write() as session:
                    if session.scalar(touch):
                        return
                    session.execute(database.insert(Chunk).on_conflict_do_nothing(), chunks)
        with database.write() as session:
            session.execute(update(Blob).where(Blob.sha256 == sha256).values(complete=True))

    def _delete(self, sha256: str, *conditions: ColumnElement[bool]) -> None:
        """Delete a few chunks at a time, and stop if a writer takes the blob up again."""
        deletable = (Blob.sha256 == sha256, *conditions, *_UNREFERENCED)
        mark_incomplete = (
            update(Blob).where(*deletable).values(complete=False).returning(Blob.sha256)
        )
        some = select(Chunk.position).filter_by(blob=sha256).limit(_CHUNKS_A_TRANSACTION)
        while True:
            with self._database.write() as session:
                if not session.scalar(mark_incomplete):
                    return
                if positions := session.scalars(some).all():
                    chunks = delete(Chunk).filter_by(blob=sha256)
                    session.execute(chunks.where(Chunk.position.in_(positions)))
                else:
                    session.execute(delete(Blob).filter_by(sha256=sha256))


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
