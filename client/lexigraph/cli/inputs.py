"""Words and texts from arguments, files, folders and standard input."""

import codecs
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import typer

from lexigraph.cli.session import SESSION

STANDARD_INPUT = "-"
CANDIDATES = typer.Option(
    exists=True,
    file_okay=False,
    help="A folder with a subfolder for each author, or files named author_work.txt.",
)

_TABLES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".parquet", ".zip", ".gz"}
# The server reads these, or says what they are.
_DOCUMENTS = {
    *(".docx", ".odt", ".pdf", ".epub", ".html", ".htm", ".xhtml", ".md", ".markdown", ".xml"),
    *(".tei", ".doc", ".pages", ".fb2", ".tex", ".mht", ".mhtml", ".eml", ".djvu", ".mobi"),
    *(".xls", ".ods"),
}
# How one starts under another name, after any byte order mark.
_SIGNATURE = re.compile(
    rb"[\xef\xbb\xbf\xfe\xff]*\s*(%PDF-|%!PS|\{\\rtf|<[?!]|<(?i:html|head|body|tei))"
    rb"|PK\x03\x04|\xd0\xcf\x11\xe0|\x89PNG|\xff\xd8\xff"
)
# One word, or an ending such as .txt: a mistyped name must not be measured as a text.
# Thai, Lao, Chinese and Japanese write a whole sentence without a space.
_LIKE_A_PATH = re.compile(
    r"[^\s\u0e00-\u0eff\u3000-\u9fff]+|\S+/|.*\S\.(txt|text|csv|tsv|jsonl?|xlsx)", re.IGNORECASE
)
_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


@dataclass(frozen=True)
class Text:
    content: str
    # The columns that tell its row of the output from the others.
    origin: dict[str, str]


def read_words(arguments: Sequence[str] | None, encoding: str | None) -> list[str]:
    """The arguments themselves, or else the lines of standard input."""
    if arguments and list(arguments) != [STANDARD_INPUT]:
        return list(arguments)
    return [word for line in _lines(read(STANDARD_INPUT, encoding)) if (word := line.strip())]


def read_texts(
    arguments: Sequence[str] | None, encoding: str | None, *, lines: bool = False
) -> list[Text]:
    """With `lines`, each line is a text, except in a folder, where each file is one."""
    return [
        text
        for argument in arguments or [STANDARD_INPUT]
        for text in _texts(argument, encoding, lines)
    ]


def read_candidates(folder: Path, encoding: str | None) -> dict[str, list[str]]:
    """Each author's texts."""
    known: dict[str, list[str]] = {}
    for text in read_texts([str(folder)], encoding):
        path = Path(text.origin["file"]).relative_to(folder)
        known.setdefault(path.parent.name or path.stem.partition("_")[0], []).append(text.content)
    return known


def read(source: str | Path, encoding: str | None = None) -> str:
    """A whole file, or standard input for "-". The encoding is declared, never guessed."""
    return _decode(source, _read_bytes(source), encoding)


def read_document(source: str, encoding: str | None) -> Mapping[str, Any]:
    """Have the server read a file, or standard input, whatever its format."""
    return _extract(source, _read_bytes(source), encoding)


def _read_bytes(source: str | Path) -> bytes:
    if source != STANDARD_INPUT:
        return Path(source).read_bytes()
    if sys.stdin.isatty():
        raise ValueError("There is no input. Give arguments, or pipe it in; see --help.")
    return sys.stdin.buffer.read()


def _extract(source: str, content: bytes, encoding: str | None) -> Mapping[str, Any]:
    from tempfile import TemporaryDirectory

    # A copy, since a pipe can be read only once.
    with TemporaryDirectory(prefix="lexigraph-") as scratch:
        path = Path(scratch, "standard input" if source == STANDARD_INPUT else Path(source).name)
        path.write_bytes(content)
        return SESSION.get().client.extract(path, encoding=encoding)


def _decode(source: str | Path, content: bytes, encoding: str | None) -> str:
    name = "Standard input" if source == STANDARD_INPUT else f'"{source}"'
    codec = next((_BOMS[bom] for bom in _BOMS if content.startswith(bom)), encoding or "utf-8")
    try:
        text = content.decode(codec)
    except LookupError:
        raise ValueError(f'"{codec}" is not an encoding. Use one such as cp1251.') from None
    except UnicodeDecodeError as error:
        raise _not_text(name, codec, content[: error.start].decode(codec, "replace")) from None
    # UTF-16 without a byte order mark can decode as UTF-8, but then holds NULs.
    if "\0" in text:
        raise _not_text(name, codec, text.partition("\0")[0])
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _texts(argument: str, encoding: str | None, lines: bool) -> Iterator[Text]:
    from lexigraph.files import files_in

    # Unlike Path.is_dir, these accept a text that is too long to be a name.
    if os.path.isdir(argument):  # noqa: PTH112
        for path in files_in(Path(argument)):
            origin = {
                "file": _printable_path(str(path)),
                "folder": _printable_path(path.resolve().parent.name),
            }
            yield Text(_running_text(str(path), encoding), origin)
    elif argument == STANDARD_INPUT or os.path.exists(argument):  # noqa: PTH110
        content = _running_text(argument, encoding, lines)
        if lines:
            yield from (Text(line, {"text": line}) for line in _lines(content))
        else:
            yield Text(content, {"file": _printable_path(argument)})
    elif _LIKE_A_PATH.fullmatch(argument) or Path(argument).suffix.lower() in _DOCUMENTS:
        raise ValueError(
            f'There is no file or folder "{argument}". If it is itself the text, pipe it in.'
        )
    else:
        yield Text(argument, {"text": argument})


def _running_text(source: str, encoding: str | None, lines: bool = False) -> str:
    suffix = Path(source).suffix.lower()
    if suffix in _TABLES:
        raise ValueError(
            f'"{source}" is a table or an archive. To answer each of its rows, use '
            "`lexigraph batch`."
        )
    content = _read_bytes(source)
    if suffix not in _DOCUMENTS and not _SIGNATURE.match(content[:200].replace(b"\0", b"")):
        return _decode(source, content, encoding)
    document = _extract(source, content, encoding)
    by_paragraph = lines and document["format"] != "text"
    return str(document["text"].replace("\n\n", "\n") if by_paragraph else document["text"])


def _lines(content: str) -> list[str]:
    # Empty lines are kept, so that row N of the output is line N of the input.
    return content.removesuffix("\n").split("\n") if content else []


def _printable_path(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


def _not_text(name: str, codec: str, valid_start: str) -> ValueError:
    line = valid_start.count("\n") + 1
    return ValueError(
        f"{name} is not valid {codec.upper()} text in line {line}. Save it as UTF-8, or give "
        "the encoding that it was saved in, such as --encoding cp1251."
    )
