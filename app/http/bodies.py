"""A JSON body to a route's schema, or to an error that names the item at fault."""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeVar

import orjson
from pydantic import BaseModel, ValidationError

from app.http.problems import invalid, locate
from app.settings import settings
from models.errors import InputError, TooLargeError

Body = TypeVar("Body", bound=BaseModel)
Path = tuple[str | int, ...]

# Each costs some twenty times its two bytes in memory. The largest graph has fewer.
_MAX_CONTAINERS = 6_000_000
_MAX_UNKNOWN_FIELDS = 1000


def read_body(data: bytes, schema: type[Body]) -> Body:
    parsed = parse_json(data)
    if isinstance(parsed, dict) and len(parsed) > _MAX_UNKNOWN_FIELDS:
        raise InputError(f"body: it has {len(parsed):,} fields, which no route takes.")
    try:
        return schema.model_validate(parsed)
    except ValidationError as error:
        # No schema is deep, so only a body that fails one can be past the limit.
        _check_nesting(parsed)
        raise invalid(error.errors(include_url=False, include_input=False)) from None


def parse_json(data: bytes) -> Any:
    if len(data) > _MAX_CONTAINERS and data.count(b"[") + data.count(b"{") > _MAX_CONTAINERS:
        raise TooLargeError(f"body: it has more than {_MAX_CONTAINERS:,} lists and objects.")
    # Windows editors and PowerShell put a byte order mark before a saved request.
    data = data.removeprefix(b"\xef\xbb\xbf")
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError as error:
        refusal = f"body: not valid JSON in UTF-8, at line {error.lineno} column {error.colno}"
        refusal += f": {error.msg}."
    # The standard parser accepts what orjson refuses, which lets us say which item it is.
    try:
        with suppress(ValueError):
            lenient = json.loads(data, parse_int=float)
            _check_nesting(lenient)
            refusal = next(_faults(lenient, ()), refusal)
    except RecursionError:
        raise _too_deep() from None
    raise InputError(refusal)


def _check_nesting(value: object) -> None:
    level = [value]
    for _ in range(settings().max_nesting):
        level = [
            child
            for parent in level
            if isinstance(parent, list | dict)
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, list | dict)
        ]
    if level:
        raise _too_deep()


def _too_deep() -> InputError:
    return InputError(f"body: the nesting is deeper than {settings().max_nesting} levels.")


def _faults(value: object, path: Path) -> Iterator[str]:
    if isinstance(value, float) and not math.isfinite(value):
        yield f"{locate(path)}: {value} is not a finite number."
    elif isinstance(value, str) and value.encode(errors="ignore").decode() != value:
        yield f"{locate(path)}: it holds half of a surrogate pair, which is not text."
    elif isinstance(value, list | dict):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _faults(child, (*path, key))
