"""Results as an Excel workbook, in which text is never a formula, a number or a link."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import orjson

from app.outputs.columns import sheet_blocks, sheet_headings
from models.errors import InputError

# Excel's own limits. It counts characters in UTF-16.
_MAX_ROWS = 1_048_576
_MAX_COLUMNS = 16_384
_MAX_CELL_CHARACTERS = 32_767


def write_workbook(lines: Path, target: Path) -> None:
    from xlsxwriter import Workbook

    headings = sheet_headings(lines)
    with lines.open("rb") as file:
        count = sum(1 for _ in file)
    if count >= _MAX_ROWS or len(headings) > _MAX_COLUMNS:
        raise InputError(
            f"format: the output has {count:,} rows and {len(headings):,} columns, and a sheet "
            f"holds {_MAX_ROWS - 1:,} and {_MAX_COLUMNS:,}. Ask for csv, jsonl or parquet."
        )
    rows = chain.from_iterable(zip(*block, strict=True) for block in sheet_blocks(lines, headings))
    options = {"constant_memory": True, "tmpdir": str(target.parent), "use_zip64": True}
    with Workbook(target, options) as workbook:
        sheet = workbook.add_worksheet("Results")
        sheet.freeze_panes(1, 0)
        _write_row(sheet, 0, list(map(".".join, headings)))
        for number, values in enumerate(rows, 1):
            _write_row(sheet, number, values)


def _write_row(sheet: Any, row: int, values: Sequence[Any]) -> None:
    for column, value in enumerate(values):
        if value is None or value == "":
            continue
        if isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif isinstance(value, int | float):
            sheet.write_number(row, column, value)
        else:
            text = _fitted(value if isinstance(value, str) else orjson.dumps(value).decode())
            # XlsxWriter takes such a string for its own markup, and would not escape it.
            if text.startswith("<r>") and text.endswith("</r>"):
                sheet.write_rich_string(row, column, "<", "r", text[2:])
            else:
                sheet.write_string(row, column, text)


def _fitted(text: str) -> str:
    if len(text) <= _MAX_CELL_CHARACTERS // 2:
        return text
    units = text.encode("utf-16-le")
    if len(units) <= 2 * _MAX_CELL_CHARACTERS:
        return text
    mark = f"… [cut: {len(text):,} characters in all]"
    return units[: 2 * (_MAX_CELL_CHARACTERS - len(mark))].decode("utf-16-le", "ignore") + mark
