"""A job's results, each stored beside its dataset row, so that they outlive the dataset.

The first line lists the dataset's columns and the results' fields. Each other line is a stored row,
a tab, and its result. In 0.1.0 every line was a result alone.
"""

import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import orjson

from app.store.rows import unpack_row

Result = Mapping[str, Any]

_LINE = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
_PREFIXES = re.compile(r"^(input\.)+")


def write_results(
    path: Path, columns: Sequence[str], results: Iterable[tuple[bytes, Result]]
) -> None:
    """Write stored rows with their results: any of a dataset's rows, in any order."""
    fields: set[str] = set()
    with TemporaryFile(dir=path.parent) as body, path.open("wb") as file:
        for line, result in results:
            fields.update(result)
            body.write(b"%b\t%b" % (line.rstrip(), orjson.dumps(result, option=_LINE)))
        file.write(orjson.dumps([columns, sorted(fields)], option=_LINE))
        body.seek(0)
        shutil.copyfileobj(body, file)


def input_names(paths: Sequence[Path]) -> list[str]:
    """What the output calls the dataset's columns."""
    columns, taken = [], {"row", "error"}
    for path in paths:
        with path.open("rb") as file:
            if (line := file.readline()).startswith(b"["):
                columns, fields = orjson.loads(line)
                taken.update(fields)
    # In a sheet the field "scores" takes the name "scores.joy" too. An earlier output's
    # "input.label" makes way for its "label".
    return [
        f"input.{name}" if _PREFIXES.sub("", name).partition(".")[0] in taken else name
        for name in columns
    ]


def read_results(paths: Sequence[Path], inputs: Sequence[str]) -> Iterator[bytes]:
    """JSON Lines of the input's columns, `row`, and the result's fields."""
    for path in paths:
        with path.open("rb") as file:
            for line in file:
                row, _, result = line.partition(b"\t")
                if result:
                    place, *cells = unpack_row(row, len(inputs))
                    start = orjson.dumps(dict(zip(inputs, cells, strict=True), row=place))
                    yield b"%b,%b" % (start[:-1], result[1:])
                elif line.startswith(b"{"):
                    yield line
