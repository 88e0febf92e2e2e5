"""Words and texts from arguments, files, folders and standard input."""

import codecs
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

STANDARD_INPUT = "-"

_NOT_PLAIN_TEXT = {".csv", ".tsv", ".jsonl", ".xlsx", ".parquet", ".zip", ".gz"}
# One word, or an ending such as .txt: a mistyped name must not be measured as a text.
# Thai, Lao, Chinese and Japanese write a whole sentence without a space.
_LIKE_A_PATH = re.compile(
    r"[^\s\u0e00-\u0eff\u3000-\u9fff]+|\S+/|.*\S\.(txt|text|md|csv|tsv|jsonl?|xlsx)", re.IGNORECASE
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


def read(source: str | Path, encoding: str | None = None) -> str:
    """A whole file, or standard input for "-". The encoding is declared, never guessed."""
    if source == STANDARD_INPUT:
        if sys.stdin.isatty():
            raise ValueError("There is no input. Give arguments, or pipe it in; see --help.")
        name, content = "Standard input", sys.stdin.buffer.read()
    else:
        name, content = f'"{source}"', Path(source).read_bytes()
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
            yield Text(_plain_text(str(path), encoding), origin)
    elif argument == STANDARD_INPUT or os.path.exists(argument):  # noqa: PTH110
        content = _plain_text(argument, encoding)
        if lines:
            yield from (Text(line, {"text": line}) for line in _lines(content))
        else:
            yield Text(content, {"file": _printable_path(argument)})
    elif _LIKE_A_PATH.fullmatch(argument):
        raise ValueError(
            f'There is no file or folder "{argument}". If it is itself the text, pipe it in.'
        )
    else:
        yield Text(argument, {"text": argument})


def _plain_text(source: str, encoding: str | None) -> str:
    if Path(source).suffix.lower() in _NOT_PLAIN_TEXT:
        raise ValueError(
            f'"{source}" is a table or an archive. To answer each of its rows, use '
            "`lexigraph batch`."
        )
    return read(source, encoding)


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
