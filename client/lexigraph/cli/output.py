"""Rows as a table for people or as a file. Users' text stays text in both."""

import csv
import io
import re
import sys
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from lexigraph.frames import column_names, flatten

Rows = Iterable[Mapping[str, Any]]

SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".npz")
_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@＝＋－＠]")
# Control and bidirectional characters, with which a word could redraw the terminal.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_ARRAY_NAMES = {"folder": "Y", "file": "files"}
_ALIGNED_CHARACTERS = 64
_SHOWN_IF_FILLED = ("reason", "evidence", "error", "tree", "strength")


def check_path(path: Path, suffixes: tuple[str, ...] = SUFFIXES) -> None:
    """Refuse a file that cannot be written before the work is done, not after it."""
    from lexigraph.files import check_folder

    check_folder(path)
    if path.suffix.lower() not in suffixes:
        raise ValueError(f'The name "{path}" must end in one of: {", ".join(suffixes)}.')


def note(message: str) -> None:
    """Tell the person something, apart from the output that a program may be reading."""
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr)


def note_reasons(*reasons: str | None) -> None:
    """Say why some results are null, once for each cause."""
    for reason in dict.fromkeys(filter(None, reasons)):
        note(reason)


def printable(text: str) -> str:
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def print_json(reply: Any) -> None:
    sys.stdout.buffer.write(_json(reply))
    sys.stdout.buffer.flush()


def print_table(rows: Rows) -> None:
    from rich.cells import cell_len

    flat = list(map(flatten, rows))
    if not flat:
        note("Nothing to show.")
        return
    # A list of records, such as a text's evidence, is a table of its own below.
    inner = [
        (f"{shown(next(iter(row.values())))}, {name}:", row.pop(name))
        for row in flat
        for name in list(row)
        if is_table(row[name])
    ]
    columns = []
    for name in column_names(flat):
        if name in _SHOWN_IF_FILLED and not any(row.get(name) for row in flat):
            continue
        show = _local_time if name == "created" else shown
        cells = [printable(name), *(show(row.get(name)) for row in flat)]
        # Capped, so that one long cell does not widen the column in every row.
        width = min(max(map(cell_len, cells)), _ALIGNED_CHARACTERS)
        columns.append([cell + " " * (width - cell_len(cell)) for cell in cells])
    print("\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True)))
    for title, records in inner:
        print(f"\n{title}")
        print_table(records)


def is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def write_file(path: Path, reply: Any, rows: Rows) -> None:
    from lexigraph.files import replacing

    suffix = path.suffix.lower()
    with replacing(path) as file:
        if suffix == ".json":
            file.write(_json(reply))
        elif suffix == ".jsonl":
            file.writelines(map(_json, rows))
        elif suffix == ".npz":
            import numpy as np

            np.savez(file, allow_pickle=False, **_arrays(list(map(flatten, rows))))
        else:
            with io.TextIOWrapper(file, "utf-8", errors="replace", newline="") as text:
                writer = csv.writer(text, delimiter="," if suffix == ".csv" else "\t")
                writer.writerows(_sheet(list(map(flatten, rows))))


def shown(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"
    if hasattr(value, "shape"):
        return " ".join(f"{number: .3f}" for number in value[:5]) + f" … ({len(value)} numbers)"
    if isinstance(value, list):
        nested = any(isinstance(item, list) for item in value)
        return ("; " if nested else ", ").join(map(shown, value))
    return printable(str(value))


def _local_time(value: Any) -> str:
    is_time = isinstance(value, int | float)
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(value)) if is_time else shown(value)


def _sheet(rows: list[dict[str, Any]]) -> Iterable[list[Any]]:
    names = [name for name in column_names(rows) if name != "vector"]
    dimensions = len(rows[0].get("vector", ())) if rows else 0
    yield [*map(_escape_formula, names), *(f"vector.{place}" for place in range(dimensions))]
    for row in rows:
        yield [*(_escape_formula(row.get(name)) for name in names), *row.get("vector", ())]


def _escape_formula(value: Any) -> Any:
    """A cell that a spreadsheet will not run as a formula."""
    if isinstance(value, list):
        return _json(value).decode().rstrip()
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _arrays(rows: list[dict[str, Any]]) -> dict[str, Any]:
    """The numbers as a matrix X with its `columns`, and each column of text under its name."""
    import numpy as np

    columns = {name: [row.get(name) for row in rows] for name in column_names(rows)}
    arrays = {
        _ARRAY_NAMES.get(name, name): np.array([value or "" for value in values], str)
        for name, values in columns.items()
        if any(isinstance(value, str) for value in values)
    }
    if "vector" in columns:
        return arrays | {"X": np.array(columns["vector"])}
    numbers = {
        name: values
        for name, values in columns.items()
        if all(isinstance(value, int | float | None) for value in values)
    }
    matrix = np.array(list(numbers.values()), float).reshape(len(numbers), len(rows)).T
    return arrays | {"X": matrix, "columns": np.array(list(numbers), str)}


def _json(value: Any) -> bytes:
    import orjson

    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)
