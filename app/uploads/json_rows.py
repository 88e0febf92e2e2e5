"""JSON Lines, and JSON arrays of objects."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import orjson

from app.uploads.decoding import source_lines, source_pieces
from app.uploads.source import MAX_CELL_CHARACTERS, PlacedRow, Source, too_long
from app.uploads.tables import check_width, column_names
from models.errors import InputError

_Objects = Callable[[Source], Iterator[tuple[int, dict[str, Any]]]]

# Python writes NaN and Infinity, which JSON lacks and orjson refuses.
_LENIENT = json.JSONDecoder(parse_constant=lambda name: None if name == "NaN" else name)
_SPACE = re.compile(r"\s*")
_PIECE_CHARACTERS = 1 << 16


def read_json(source: Source) -> Iterator[PlacedRow]:
    start = next(filter(None, map(str.strip, source_pieces(source, _PIECE_CHARACTERS))), "")
    objects: _Objects = _array_objects if start.startswith("[") else _line_objects
    # Writers leave out empty fields, so the columns are known only after a first pass.
    names = _column_names(source, objects)
    empty = dict.fromkeys(names.values(), "")
    for number, record in objects(source):
        row, is_filled = empty.copy(), ""
        for key, value in record.items():
            row[names[key]] = text = value if type(value) is str else _text(value)
            is_filled = is_filled or text.strip()
        if is_filled:
            yield number, row


def _column_names(source: Source, objects: _Objects) -> dict[str, str]:
    """The column for each key. Every object is checked on the way."""
    names: dict[str, str] = {}
    keys: set[str] = set()
    count = 0
    for number, record in objects(source):
        count += 1
        if not keys.issuperset(record):
            keys.update(record)
            place = f'Row {number} of "{source.name}"'
            names.update(zip(record, column_names(list(record), place), strict=True))
            check_width(len(keys), f'"{source.name}"')
    is_one_object = count == 1 and objects is _line_objects and source.suffix == ".json"
    if is_one_object and any(isinstance(value, dict | list) for value in record.values()):
        raise InputError(
            f'"{source.name}" is one JSON object, with its rows somewhere inside. Save them as an '
            'array of objects; in pandas, with orient="records".'
        )
    return names


def _line_objects(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(source_lines(source), 1):
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError:
            if line.isspace():
                continue
            try:
                record = _whole(_LENIENT.decode(line))
            except (ValueError, RecursionError) as error:
                raise _not_an_object(source, f"line {number}", _cause(error)) from None
        if type(record) is not dict:
            raise _not_an_object(source, f"line {number}", "it is another kind of value")
        yield number, record


def _array_objects(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    text = _Window(source)
    text.take()
    number, mark = 0, text.take() if text.peek() == "]" else ","
    while mark == ",":
        number += 1
        try:
            item = text.value(f'Item {number} of "{source.name}"')
        except (ValueError, RecursionError) as error:
            raise _not_an_object(source, f"item {number}", _cause(error)) from None
        if not isinstance(item, dict | str):
            raise _not_an_object(source, f"item {number}", "it is another kind of value")
        yield number, item if isinstance(item, dict) else {"text": item}
        mark = text.take()
    if mark != "]" or text.peek():
        raise InputError(
            f'"{source.name}" is cut short, or is not one JSON array, after its item {number}.'
        )


class _Window:
    """The unread part of a JSON text, of which only about one value is in memory."""

    def __init__(self, source: Source) -> None:
        self._pieces = source_pieces(source, _PIECE_CHARACTERS)
        self._text, self._start = "", 0

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while True:
            self._start = _SPACE.match(self._text, self._start).end()  # type: ignore[union-attr]
            if self._start < len(self._text) or not self._extend():
                return self._text[self._start : self._start + 1]

    def take(self) -> str:
        character = self.peek()
        self._start += len(character)
        return character

    def value(self, place: str) -> Any:
        self.peek()
        while True:
            try:
                value, self._start = _LENIENT.raw_decode(self._text, self._start)
                return _whole(value)
            except json.JSONDecodeError as error:
                # Only a fault at the end, or within a string, can be where the window was cut.
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 16
                if is_cut and len(self._text) - self._start > MAX_CELL_CHARACTERS:
                    raise too_long(place) from None
                if not (is_cut and self._extend()):
                    raise

    def _extend(self) -> bool:
        """Double what is unread, so that a long value is parsed only a few times."""
        pieces = [self._text[self._start :]]
        wanted = max(_PIECE_CHARACTERS, len(pieces[0]))
        while wanted > 0 and (piece := next(self._pieces, "")):
            pieces.append(piece)
            wanted -= len(piece)
        self._text, self._start = "".join(pieces), 0
        return len(pieces) > 1


def _whole(value: Any) -> Any:
    """Refuse what `json` lets by and cannot be stored, such as half of a surrogate pair."""
    try:
        orjson.dumps(value)
    except orjson.JSONEncodeError as error:
        raise ValueError(error) from None
    return value


def _text(value: object) -> str:
    try:
        return "" if value is None else orjson.dumps(value).decode()
    except orjson.JSONEncodeError:
        raise InputError("A JSON value is nested more than 254 levels deep.") from None


def _cause(error: Exception) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
    found = error.doc[error.pos : error.pos + 20].strip()
    return f"{error.msg.removesuffix(' at')}, at {found!r}" if found else error.msg


def _not_an_object(source: Source, place: str, cause: str) -> InputError:
    return InputError(
        f'"{source.name}" has no JSON object in {place}: {cause}. Each line, or each item of one '
        'array, must be an object, such as {"text": "Rates rise again"}.'
    )
