"""Bytes to lines of text. The encoding is declared, by a BOM or by the user, and never guessed."""

import codecs
from collections.abc import Iterator
from io import IncrementalNewlineDecoder, StringIO, TextIOWrapper
from itertools import chain
from typing import IO

from app.uploads.source import MAX_CELL_CHARACTERS, Source, too_long
from models.errors import InputError

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# Python's codecs that no file is saved in; some can produce halves of surrogate pairs.
_NOT_FOR_FILES = {"idna", "punycode", "raw-unicode-escape", "undefined", "unicode-escape", "utf-7"}
_HEAD_BYTES = 1024
_PIECE_BYTES = 1 << 15
_CONTROL_BYTES = bytes(range(9))


def source_lines(source: Source) -> Iterator[str]:
    return chain.from_iterable(_whole_lines(source_pieces(source), source.name))


def source_pieces(source: Source, size: int = _PIECE_BYTES) -> Iterator[str]:
    with source.open() as file:
        yield from decode_pieces(file, source.name, source.encoding, size)


def read_text(source: Source) -> str:
    pieces, size = [], 0
    for piece in source_pieces(source):
        pieces.append(piece)
        size += len(piece)
        if size > MAX_CELL_CHARACTERS:
            raise too_long(f'"{source.name}"')
    return "".join(pieces)


def peek_text(head: bytes) -> str:
    """The start of a file, well enough to see its markup."""
    mark = next((mark for mark in _MARKS if head.startswith(mark)), b"")
    return head.removeprefix(mark).decode(_MARKS.get(mark, "utf-8"), "replace")


def decode_pieces(
    file: IO[bytes], name: str, encoding: str | None, size: int = _PIECE_BYTES
) -> Iterator[str]:
    """Yield the text of a seekable file, with "\\n" for every kind of line break."""
    head = file.read(_HEAD_BYTES)
    mark = next((mark for mark in _MARKS if head.startswith(mark)), b"")
    codec = _MARKS.get(mark) or codec_name(encoding or "utf-8")
    # UTF-16 without a mark is often valid UTF-8, in which every other byte is a control code.
    controls = len(head) - len(head.translate(None, _CONTROL_BYTES))
    if not codec.startswith(("utf-16", "utf-32")) and controls > len(head) / 4 + 1:
        raise _not_text(name, 1, codec, "many control bytes")
    file.seek(len(mark))
    decoder = IncrementalNewlineDecoder(codecs.getincrementaldecoder(codec)(), translate=True)
    number = 1
    try:
        for block in chain(iter(lambda: file.read(size), b""), [b""]):
            if piece := decoder.decode(block, final=not block):
                yield piece
                number += piece.count("\n")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(codec, "replace")
        number += before.count("\n") or before.count("\r")
        found = f"the byte 0x{error.object[error.start]:02X}"
        raise _not_text(name, number, codec, found) from None
    except UnicodeError:
        raise _not_text(name, number, codec, "no byte order mark") from None


def _whole_lines(pieces: Iterator[str], name: str) -> Iterator[list[str]]:
    """Many at a time, so that no Python code runs for each."""
    begun: list[str] = []
    size, number = 0, 1
    for piece in pieces:
        lines = StringIO(piece).readlines()
        begun.append(lines[0])
        size += len(lines[0].removesuffix("\n"))
        if size > MAX_CELL_CHARACTERS:
            raise too_long(f'Line {number} of "{name}"')
        if lines[0].endswith("\n"):
            lines[0] = "".join(begun)
            begun = [] if piece.endswith("\n") else [lines.pop()]
            size, number = sum(map(len, begun)), number + len(lines)
            yield lines
    if begun:
        yield ["".join(begun)]


def is_utf8_beyond_ascii(source: Source) -> bool:
    """Text in another encoding next to never is."""
    beyond = False
    try:
        with TextIOWrapper(source.open(), "utf-8") as text:
            while block := text.read(_PIECE_BYTES):
                beyond |= not block.isascii()
    except UnicodeDecodeError:
        return False
    return beyond


def codec_name(encoding: str) -> str:
    try:
        name = codecs.lookup(encoding).name
        "a".encode(name)
    except (LookupError, ValueError):
        name = "undefined"
    if name in _NOT_FOR_FILES:
        raise InputError(
            f'The "encoding" field is {encoding!r}, which is not an encoding of text files. '
            "Use a name such as utf-8, cp1251, cp1252 or utf-16-le."
        )
    return name


def _not_text(name: str, line: int, codec: str, found: str) -> InputError:
    return InputError(
        f'"{name}" is not valid {codec.upper()} text: line {line} has {found}. Save it as UTF-8, '
        'or set the "encoding" field to the one it was saved in, such as cp1251 (Cyrillic '
        "Windows), cp1252 (Western Windows) or utf-16-le."
    )
