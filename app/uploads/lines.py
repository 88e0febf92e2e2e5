"""Formats with one row a line: plain text and JSON Lines."""

from collections.abc import Iterator

import orjson

from app.uploads.decoding import source_lines
from app.uploads.source import PlacedRow, Source
from app.uploads.tables import check_width, column_names, is_blank
from models.errors import InputError


def read_lines(source: Source) -> Iterator[PlacedRow]:
    for number, line in enumerate(source_lines(source), 1):
        if text := line.rstrip():
            yield number, {"text": text}


def read_json_lines(source: Source) -> Iterator[PlacedRow]:
    # Writers leave out empty fields, so the columns are known only after a first pass.
    names = _column_names(source)
    empty = dict.fromkeys(names.values(), "")
    for number, line in enumerate(source_lines(source), 1):
        if line.isspace():
            continue
        row = empty.copy()
        for key, value in orjson.loads(line).items():
            row[names[key]] = value if type(value) is str else _text(value)
        if not is_blank(row.values()):
            yield number, row


def _column_names(source: Source) -> dict[str, str]:
    """The column for each key. Every line is checked on the way."""
    names: dict[str, str] = {}
    keys: set[str] = set()
    for number, line in enumerate(source_lines(source), 1):
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            if line.isspace():
                continue
            found = line[error.pos : error.pos + 20].strip()
            cause = f"{error.msg}, at {found!r}" if found else error.msg
            raise _not_an_object(source, number, cause) from None
        if type(record) is not dict:
            raise _not_an_object(source, number, "it is another kind of value")
        if not keys.issuperset(record):
            keys.update(record)
            place = f'Line {number} of "{source.name}"'
            names.update(zip(record, column_names(list(record), place), strict=True))
            check_width(len(keys), f'"{source.name}"')
    return names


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
