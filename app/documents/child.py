"""The process that parses documents: a line of JSON in, and a line out, for each."""

import resource
import signal
import sys
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

import orjson

from app.documents.formats import Document
from app.uploads.source import MAX_CELL_CHARACTERS, Source, too_long
from models.errors import InputError

# Imported on first use: most processes read one document.
_READERS = {
    "docx": "packages:read_package",
    "odt": "packages:read_package",
    "epub": "packages:read_package",
    "pdf": "pdf:read_pdf",
    "html": "web:read_html",
    "markdown": "markdown:read_markdown",
    "tei": "tei:read_tei",
}


def parse(format: str, source: Source) -> Document:
    read = resolve_name(f"app.documents.{_READERS[format]}")
    try:
        document: Document = read(source)
    except (InputError, MemoryError):
        raise
    # Each parser has errors of its own, and a damaged file raises nearly anything.
    except Exception as error:
        raise InputError(
            f'"{source.name}" is damaged, or is not a {format} file: {str(error)[:200]}'
        ) from error
    if not document.text:
        raise InputError(f'"{source.name}" holds no text.')
    if len(document.text) > MAX_CELL_CHARACTERS:
        raise too_long(f'The text of "{source.name}"')
    return document._replace(title=" ".join((document.title or "").split()) or None)


def _serve(seconds: float, memory_bytes: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # macOS has no such limit, and a lower one that is already set stays.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))
    for line in sys.stdin.buffer:
        format, path, *rest = orjson.loads(line)
        # Its signal ends the process, even within a library's C code.
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            reply: object = [0, [*parse(format, Source(Path(path), *rest))]]
        except InputError as error:
            reply = [error.status, str(error).encode(errors="replace").decode()]
        sys.stdout.buffer.write(orjson.dumps(reply, option=orjson.OPT_APPEND_NEWLINE))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve(float(sys.argv[1]), int(sys.argv[2]))
