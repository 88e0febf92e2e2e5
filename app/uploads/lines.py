"""Formats with one row a line: plain text and JSON Lines."""

from collections.abc import Iterator
from typing import Any

import orjson

from app.uploads.decoding import source_lines
from app.uploads.source import Source
from app.uploads.tables import column_names, is_blank
from models.errors import InputError
from models.task import Row


def read_lines(source: Source) -> Iterator[Row]:
    for line in source_lines(source):
        if text := line.rstrip():
            yield {"text": text}


def read_json_lines(source: Source) -> Iterator[Row]:
    # Writers leave out empty fields, so the columns are known only after a first pass.
    names: dict[str, str] = {}
    for number, record in _objects(source):
        if not record.keys() <= names.keys():
            place = f'Line {number} of "{source.name}"'
            names.update(zip(record, column_names(list(record), place), strict=True))
            column_names(list(set(names.values())), f'"{source.name}"')
    empty = dict.fromkeys(names.values(), "")
    for _, record in _objects(source):
        row = empty.copy()
        for key, value in record.items():
            row[names[key]] = value if isinstance(value, str) else _text(value)
        if not is_blank(row.values()):
            yield row


def _objects(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(source_lines(source), 1):
        if line.isspace():
            continue
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            raise _not_an_object(source, number, error.msg) from None
        if not isinstance(record, dict):
            raise _not_an_object(source, number, "it is another kind of value")
        yield number, record


def _text(value: object) -> str:
    try:
        return "" if value is None else orjson.dumps(value).decode()
    except orjson.JSONEncodeError:
        raise InputError("A JSON value is nested more than 254 levels deep.") from None


def _not_an_object(source: Source, line: int, cause: str) -> InputError:
    return InputError(
        f'"{source.name}" has no JSON object in line {line}: {cause}. Each line must be one '
        'object, such as {"text": "Rates rise again"}.'
    )
