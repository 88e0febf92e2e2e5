"""Gzipped files and zips. Sizes are checked before anything is unpacked."""

import gzip
import shutil
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePath, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from app.documents.reader import DocumentReader
from app.uploads.decoding import is_utf8_beyond_ascii
from app.uploads.source import TABLE_SUFFIXES, PlacedRow, Source
from app.uploads.zip_names import member_names
from models.errors import InputError

_BLOCK_BYTES = 1 << 20
_SYSTEM_NAMES = {"__macosx", "thumbs.db", "desktop.ini"}
_ENCRYPTED_FLAG = 0x1


def gunzip(source: Source, target: Path) -> Source:
    try:
        with gzip.open(source.path) as packed:
            # A gzip's own note of its size wraps at 4 GiB, and can lie.
            while packed.read(_BLOCK_BYTES):
                source.check_size(packed.tell())
            packed.seek(0)
            with target.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked, _BLOCK_BYTES)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f'"{source.name}" is not a whole gzip file: {error}.') from None
    return replace(source, path=target, name=PurePath(source.name).stem)


@contextmanager
def open_zip(source: Source) -> Iterator[ZipFile]:
    try:
        with ZipFile(source.path) as archive:
            members = archive.infolist()
            # zipfile never inflates a member past its declared size. It has no such bound for
            # the other compression methods.
            source.check_size(sum(member.file_size for member in members))
            for member in members:
                plain = member.compress_type in (ZIP_STORED, ZIP_DEFLATED)
                if member.flag_bits & _ENCRYPTED_FLAG or not plain or member.header_offset < 0:
                    raise InputError(
                        f'"{member.filename}" in "{source.name}" is encrypted or packed in an '
                        "unusual way. Zip it again with the default method and no password."
                    )
            yield archive
    except (BadZipFile, EOFError, zlib.error, NotImplementedError, UnicodeDecodeError) as error:
        raise InputError(
            f'"{source.name}" is damaged, or is not a {source.suffix} file: {error}.'
        ) from None


def unzip_table(source: Source, target: Path) -> Source | None:
    """The table in a zip that holds nothing else, as downloads often do."""
    with open_zip(source) as archive:
        if not any(name.lower().endswith(tuple(TABLE_SUFFIXES)) for name in archive.namelist()):
            return None
        files = _files(archive, source)
        if len(files) != 1 or files[0][0].suffix.lower() not in TABLE_SUFFIXES:
            return None
        path, member = files[0]
        _unpack(archive, member, target)
    return _member(replace(source, path=target, name=path.name))


def read_zip(source: Source) -> Iterator[PlacedRow]:
    with open_zip(source) as archive, DocumentReader() as reader, TemporaryDirectory() as scratch:
        files = _files(archive, source)
        unpacked = Path(scratch, "member")
        # Zipping a folder puts its name above every file; the archive is flat all the same.
        flat = len({path.parent for path, _ in files}) == 1
        flat = flat and all("_" in path.stem for path, _ in files)
        for number, (path, member) in enumerate(files, 1):
            if path.suffix.lower() in TABLE_SUFFIXES:
                raise InputError(
                    f'"{source.name}" holds the table "{path}" among other files. Upload the '
                    "table alone, or a zip of texts and documents only."
                )
            label = path.stem.partition("_")[0] if flat or len(path.parts) == 1 else path.parts[-2]
            content = archive.read(member) if member.file_size <= _BLOCK_BYTES else None
            if content is None:
                _unpack(archive, member, unpacked)
            file = replace(source, path=unpacked, name=f"{source.name}/{path}", content=content)
            text = reader.read(_member(file)).text
            yield number, {"text": text, "label": label, "author": label, "work": path.stem}


def _member(file: Source) -> Source:
    # The user may have given the encoding for the names, or for some of the files.
    return replace(file, encoding=None) if file.encoding and is_utf8_beyond_ascii(file) else file


def _unpack(archive: ZipFile, member: ZipInfo, target: Path) -> None:
    with archive.open(member) as packed, target.open("wb") as unpacked:
        shutil.copyfileobj(packed, unpacked, _BLOCK_BYTES)


def _files(archive: ZipFile, source: Source) -> list[tuple[PurePosixPath, ZipInfo]]:
    """The user's own files, sorted, so that the order of zipping does not change a model."""
    files = []
    members = archive.infolist()
    for member, written in zip(members, member_names(members, source), strict=True):
        name = unicodedata.normalize("NFC", written).replace("\\", "/")
        path = PurePosixPath(name)
        hidden = any(
            part.startswith((".", "~$")) or part.lower() in _SYSTEM_NAMES for part in path.parts
        )
        if path.name and not (hidden or name.endswith("/") or path.is_absolute()):
            files.append((path, member))
    return sorted(files, key=lambda file: file[0].parts)
