"""A version as one file: a zip of `manifest.json` and weights, which another store can take in."""

import hashlib
from pathlib import Path
from typing import IO, Any, Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from pydantic import BaseModel, Field, ValidationError

from app.store.names import MAX_VERSION, NAME
from app.store.store import Store
from app.store.tables import Version
from models.errors import InputError, LexigraphError, TooLargeError
from models.registry import find_method
from models.task import VectorOptions
from models.weights import Model, Weights

_MANIFEST, _MAX_MANIFEST_BYTES = "manifest.json", 16 << 20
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


def export_version(store: Store, version: Version, target: Path) -> None:
    base = store.versions.resolve(version.vectors) if version.vectors else None
    manifest = _Manifest.model_validate(
        {"lexigraph_archive": 1, "version": version, "vectors": base}
    )
    with ZipFile(target, "w", strict_timestamps=False) as archive:
        archive.writestr(_MANIFEST, manifest.model_dump_json(indent=2))
        for entry in filter(None, (manifest.version, manifest.vectors)):
            archive.write(store.blobs.path(entry.blob), entry.member)


def import_version(store: Store, file: IO[bytes], name: str | None) -> Version:
    """Add an archive's version, once it is shown to load. One that is here already is reused."""
    try:
        with ZipFile(file) as archive:
            manifest, weights = _read(archive, store.settings.max_dataset_bytes)
        _check(manifest, weights)
    except (LexigraphError, MemoryError):
        raise
    except Exception as error:
        # Any code that reads a foreign or damaged file may fail in any way.
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else repr(error)
        raise InputError(
            f"file: not a Lexigraph archive, or a damaged one: {cause[:200]}"
        ) from None

    entry = manifest.version.model_copy(update={"name": name or manifest.version.name})
    for known in store.versions.with_weights(entry.blob):
        pinned = store.versions.resolve(known.vectors).blob if known.vectors else None
        if (known.name, pinned) == (entry.name, manifest.vectors and manifest.vectors.blob):
            return known
    store.versions.check_name(entry.name, entry.task)
    base = _import_base(store, manifest.vectors, weights) if manifest.vectors else None
    return _add(store, entry, weights, base)


def _read(archive: ZipFile, max_bytes: int) -> tuple[_Manifest, dict[str, bytes]]:
    members = archive.infolist()
    # zipfile inflates these two kinds no further than their declared size.
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise ValueError("unusual compression")
    too_large = sum(member.file_size for member in members) > max_bytes
    if too_large or archive.getinfo(_MANIFEST).file_size > _MAX_MANIFEST_BYTES:
        raise TooLargeError(
            f"file: unpacked, it is over {max_bytes:,} bytes, or its manifest over "
            f"{_MAX_MANIFEST_BYTES:,}."
        )
    manifest = _Manifest.model_validate_json(archive.read(_MANIFEST))
    entries = filter(None, (manifest.version, manifest.vectors))
    return manifest, {entry.blob: archive.read(entry.member) for entry in entries}


def _check(manifest: _Manifest, weights: dict[str, bytes]) -> None:
    if manifest.vectors and manifest.vectors.task != "vectors":
        raise ValueError("it is built on something other than word vectors")
    base: Model | None = None
    for entry in filter(None, (manifest.vectors, manifest.version)):
        if hashlib.sha256(weights[entry.blob]).hexdigest() != entry.blob:
            raise ValueError(f"the weights of {entry.name} do not match their hash")
        _, method = find_method(entry.task, entry.method)
        entry.options = method.options.model_validate(entry.options).model_dump(mode="json")
        if issubclass(method.options, VectorOptions) != (base is not None):
            raise ValueError("its word vectors are missing, or are of no use to it")
        base = method.restore(Weights.from_bytes(weights[entry.blob]), base)


def _import_base(store: Store, entry: _Entry, weights: dict[str, bytes]) -> str:
    for known in store.versions.with_weights(entry.blob):
        if (known.task, known.method) == (entry.task, entry.method):
            return known.reference
    try:
        store.versions.check_name(entry.name, entry.task)
    except LexigraphError:
        entry.name = f"{entry.name[:55]}-{entry.blob[:8]}"
    return _add(store, entry, weights, None).reference


def _add(store: Store, entry: _Entry, weights: dict[str, bytes], base: str | None) -> Version:
    version = Version(size=len(weights[entry.blob]), **entry.model_dump())
    version.pin(base)
    store.blobs.put(weights[entry.blob])
    with store.database.write() as session:
        store.versions.publish(session, version)
    return version
