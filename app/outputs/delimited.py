"""Results as CSV, in which no text is a formula."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import orjson

from app.outputs.columns import NULL, sheet_blocks, sheet_headings

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+([.,][0-9]+)?([eE][-+]?[0-9]+)?")


def write_csv(lines: Path, target: Path, inputs: Collection[str]) -> None:
    headings = sheet_headings(lines)
    own = [heading[0] in inputs for heading in headings]
    with target.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(_cell(".".join(heading)) for heading in headings) + "\r\n")
        for columns in sheet_blocks(lines, headings):
            cells = map(_cells, columns, own)
            file.write("\r\n".join(map(",".join, zip(*cells, strict=True))) + "\r\n")


def _cells(values: list[Any], is_input: bool) -> list[str]:
    kinds = set(map(type, values))
    if kinds <= {int, float, NULL}:
        # orjson writes floats several times as fast as Python does.
        return orjson.dumps(values).decode()[1:-1].replace("null", '""').split(",")
    if kinds <= {str, NULL}:
        distinct = {value: _cell(value, is_input) for value in set(values)}
        return list(map(distinct.__getitem__, values))
    return list(map(_cell, values))


def _cell(value: object, is_input: bool = False) -> str:
    if isinstance(value, int | float):
        return str(value)
    text = value or "" if isinstance(value, str | None) else orjson.dumps(value).decode()
    # A dataset keeps numbers as text, and they must come back as they went in.
    if text.lstrip().startswith(_FORMULA_STARTS) and not (
        is_input and _NEGATIVE_NUMBER.fullmatch(text)
    ):
        text = f"'{text}"
    # Quoted text stays one cell even where a spreadsheet splits on semicolons.
    return '"' + text.replace('"', '""') + '"'
