"""A version as one file: a zip of `manifest.json` and weights, which another store can take in."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import orjson
from pydantic import BaseModel, Field, ValidationError

from app.errors import is_disk_full
from app.store.blobs import CHUNK_BYTES, file_hash
from app.store.store import Store
from app.store.tables import Version
from app.store.trial import try_weights
from models.errors import InputError, LexigraphError, TooLargeError
from models.names import MAX_VERSION, NAME
from models.registry import find_method

_MANIFEST = "manifest.json"
_MAX_MANIFEST_BYTES = 16 << 20
_SHA256 = "^[0-9a-f]{64}$"


class _Entry(BaseModel, from_attributes=True):
    name: str = Field(pattern=NAME)
    # Far enough from the last number that the name can still be trained.
    number: int = Field(ge=1, le=MAX_VERSION // 2)
    task: str
    method: str
    blob: str = Field(pattern=_SHA256)
    options: dict[str, Any]
    metrics: dict[str, Any]
    credit: list[str]
    dataset_hash: str | None = Field(pattern=_SHA256)
    created: float = Field(ge=0, le=1e11)

    @property
    def member(self) -> str:
        return f"{self.blob}.safetensors"


class _Manifest(BaseModel):
    lexigraph_archive: Literal[1]
    version: _Entry
    vectors: _Entry | None

    @property
    def entries(self) -> list[_Entry]:
        """In the order of loading."""
        return [self.vectors, self.version] if self.vectors else [self.version]


def export_version(store: Store, version: Version, target: Path) -> None:
    base = store.versions.resolve(version.vectors) if version.vectors else None
    manifest = _Manifest.model_validate(
        {"lexigraph_archive": 1, "version": version, "vectors": base}
    )
    with ZipFile(target, "w", strict_timestamps=False) as archive:
        archive.writestr(_MANIFEST, manifest.model_dump_json(indent=2))
        for entry in manifest.entries:
            archive.write(store.blobs.path(entry.blob), entry.member)


def import_version(store: Store, file: IO[bytes], name: str | None) -> Version:
    """Add an archive's version, once it is shown to answer. One that is here already is reused."""
    with store.blobs.scratch() as scratch:
        folder = Path(scratch)
        with _refusing_damage(), ZipFile(file) as archive:
            manifest = _unpack(archive, folder, store.settings.max_dataset_bytes)
            _check(manifest, folder)
        entry = manifest.version.model_copy(update={"name": name or manifest.version.name})
        for known in store.versions.with_weights(entry.blob):
            pinned = store.versions.resolve(known.vectors).blob if known.vectors else None
            if (known.name, pinned) == (entry.name, manifest.vectors and manifest.vectors.blob):
                return known
        store.versions.check_name(entry.name, entry.task)
        with _refusing_damage():
            try_weights((e.task, e.method, folder / e.member) for e in manifest.entries)
        base = _import_base(store, manifest.vectors, folder) if manifest.vectors else None
        return _add(store, entry, folder, base)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    # Any code that reads a foreign or damaged file may fail in any way.
    except Exception as error:
        if isinstance(error, LexigraphError | MemoryError) or is_disk_full(error):
            raise
        cause = str(error)
        if isinstance(error, ValidationError):
            fault = error.errors()[0]
            cause = f"{'.'.join(map(str, fault['loc'])) or _MANIFEST}: {fault['msg']}"
        raise InputError(
            f"file: not a Lexigraph archive, or a damaged one: {cause[:200]}"
        ) from None


def _unpack(archive: ZipFile, folder: Path, max_bytes: int) -> _Manifest:
    members = archive.infolist()
    # Read in blocks, these two kinds are inflated no further than their declared size.
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise ValueError("unusual compression")
    too_large = sum(member.file_size for member in members) > max_bytes
    if too_large or archive.getinfo(_MANIFEST).file_size > _MAX_MANIFEST_BYTES:
        raise TooLargeError(
            f"file: unpacked, it is over {max_bytes:,} bytes, or its manifest over "
            f"{_MAX_MANIFEST_BYTES:,}."
        )
    with archive.open(_MANIFEST) as packed:
        # orjson will store the metrics, and cannot write every number that pydantic reads.
        written = orjson.dumps(orjson.loads(packed.read(_MAX_MANIFEST_BYTES)))
    manifest = _Manifest.model_validate_json(written)
    for entry in manifest.entries:
        with archive.open(entry.member) as packed, (folder / entry.member).open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked, CHUNK_BYTES)
    return manifest


def _check(manifest: _Manifest, folder: Path) -> None:
    base = manifest.vectors
    if base and base.blob == manifest.version.blob:
        raise ValueError("it is built on itself")
    for position, entry in enumerate(manifest.entries):
        if file_hash(folder / entry.member) != entry.blob:
            raise ValueError(f"the weights of {entry.name} do not match their hash")
        _, method = find_method(entry.task, entry.method)
        entry.options = method.options.from_stored(entry.options).model_dump(mode="json")
        pin = method.options.pin
        if (pin.task if pin else None) != (base.task if base and position else None):
            raise ValueError("the model that it is built on is missing, or is of no use to it")


def _import_base(store: Store, entry: _Entry, folder: Path) -> str:
    for known in store.versions.with_weights(entry.blob):
        if (known.task, known.method) == (entry.task, entry.method):
            return known.reference
    try:
        store.versions.check_name(entry.name, entry.task)
    except LexigraphError:
        entry.name = f"{entry.name[:55]}-{entry.blob[:8]}"
    return _add(store, entry, folder, None).reference


def _add(store: Store, entry: _Entry, folder: Path, base: str | None) -> Version:
    weights = folder / entry.member
    version = Version(size=weights.stat().st_size, **entry.model_dump())
    version.pin(base)
    store.blobs.put_file(weights)
    with store.database.write() as session:
        store.versions.publish(session, version)
    return version
