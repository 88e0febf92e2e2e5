"""Files on their way to and from the server, none of which is held in memory."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

import orjson

from lexigraph.frames import frame_rows, is_frame, is_missing

AnyPath = str | os.PathLike[str]
# A file, a folder of texts, a frame, rows, or texts.
Data = AnyPath | Iterable[Any]

_BLOCK_BYTES = 1 << 20
_SYSTEM_NAMES = {"__macosx", "thumbs.db", "desktop.ini"}


class Form:
    """A multipart body with one file, which is read again for each retry."""

    def __init__(self, path: Path, fields: Mapping[str, str]) -> None:
        from urllib3 import encode_multipart_formdata

        # A file that cannot be read is reported as that, and not as a broken connection.
        with path.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
        name, mark = path.name.encode(errors="replace").decode(), os.urandom(16)
        body, kind = encode_multipart_formdata({**fields, "file": (name, mark)})
        self._path = path
        self._head, _, self._tail = body.partition(mark)
        self.headers = {"Content-Type": kind, "Content-Length": str(len(body) - len(mark) + size)}

    def __iter__(self) -> Iterator[bytes]:
        yield self._head
        with self._path.open("rb") as file:
            yield from iter(lambda: file.read(_BLOCK_BYTES), b"")
        yield self._tail


@contextmanager
def as_file(data: Data) -> Iterator[Path]:
    """The data in a format that the server reads: a folder as a zip, rows as JSON Lines."""
    with TemporaryDirectory(prefix="lexigraph-") as scratch:
        if not isinstance(data, str | os.PathLike):
            yield _write_rows(data, Path(scratch, "rows.jsonl"))
        elif Path(data).is_dir():
            yield _zip(Path(data), Path(scratch, f"{Path(data).resolve().name}.zip"))
        else:
            yield Path(data)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole."""
    if path.exists() and not path.is_file():
        # A pipe or a device must not be replaced.
        with path.open("wb") as file:
            yield file
        return
    target = path.resolve()
    check_folder(path)
    with TemporaryDirectory(prefix=".lexigraph-", dir=target.parent) as scratch:
        partial = Path(scratch, target.name)
        with partial.open("wb") as file:
            yield file
        if target.exists():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)


def check_folder(path: Path) -> None:
    if not path.resolve().parent.is_dir():
        raise FileNotFoundError(f'There is no folder "{path.parent}" to write "{path.name}" in.')


def files_in(folder: Path) -> list[Path]:
    """The user's own files at any depth, in order."""
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(map(_is_hidden, path.relative_to(folder).parts))
    ]
    if not files:
        raise ValueError(f'The folder "{folder}" holds no files.')
    return files


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_NAMES


def _zip(folder: Path, target: Path) -> Path:
    with ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        for path in files_in(folder):
            archive.write(path, path.relative_to(folder))
    return target


def _write_rows(rows: Iterable[Any], target: Path) -> Path:
    # Iterating over it gives column names, which would be uploaded as texts.
    if isinstance(rows, Mapping):
        raise TypeError("Give one dict a row, or a pandas or Polars frame.")
    option = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    with target.open("wb") as file:
        for row in frame_rows(rows) if is_frame(rows) else rows:
            record = {"text": row} if isinstance(row, str) or is_missing(row) else row
            file.write(orjson.dumps(record, default=_json_value, option=option))
    return target


def _json_value(value: Any) -> object:
    """For what orjson does not know, such as a Timestamp or a Decimal."""
    if is_missing(value):
        return None
    if isinstance(value, bytes):
        raise TypeError("A cell holds bytes. Decode them, or drop their column.")
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, Iterable) else str(value)
