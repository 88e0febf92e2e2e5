"""A JSON body to a route's schema, or to an error that names the item at fault."""

from contextlib import suppress
from typing import Any, TypeVar

import orjson
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from app.http.problems import invalid, locate
from app.settings import settings
from models.errors import InputError, TooLargeError

Body = TypeVar("Body", bound=BaseModel)

# Each costs some twenty times its two bytes in memory. The largest graph has fewer.
_MAX_CONTAINERS = 6_000_000
_MAX_UNKNOWN_FIELDS = 1000
# Walking a larger body only to word its refusal better would hold up other requests.
_WALKED_BYTES = 1 << 18


def read_body(data: bytes, schema: type[Body]) -> Body:
    parsed = _parse_json(data)
    if isinstance(parsed, dict) and len(parsed) > _MAX_UNKNOWN_FIELDS:
        raise InputError(f"body: it has {len(parsed):,} fields, which no route takes.")
    try:
        return schema.model_validate(parsed)
    except ValidationError as error:
        # No schema is deep, so only a body that fails one can be past the limit.
        if len(data) <= _WALKED_BYTES and _nests_too_deep(parsed):
            raise _too_deep() from None
        raise invalid(error.errors(include_url=False, include_input=False)) from None


def parse_small_json(data: bytes) -> Any:
    """For a body of a few settings, part of which no schema bounds."""
    if len(data) > _WALKED_BYTES:
        raise TooLargeError(f"body: this route takes at most {_WALKED_BYTES:,} bytes.")
    parsed = _parse_json(data)
    if _nests_too_deep(parsed):
        raise _too_deep()
    return parsed


def _parse_json(data: bytes) -> Any:
    if len(data) > _MAX_CONTAINERS and data.count(b"[") + data.count(b"{") > _MAX_CONTAINERS:
        raise TooLargeError(f"body: it has more than {_MAX_CONTAINERS:,} lists and objects.")
    try:
        # Windows editors and PowerShell put a byte order mark before a saved request.
        return orjson.loads(data.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise _explain(error) from None


def _explain(error: orjson.JSONDecodeError) -> InputError:
    if "depth" in error.msg:
        return _too_deep()
    if "UTF-8" in error.msg:
        return InputError("body: it is not text in UTF-8.")
    path: list[str | int] = []
    with suppress(ValueError):
        # What precedes the fault, with a stand-in for it, ends in the item that holds it.
        value = from_json(error.doc[: error.pos] + "0", allow_partial="trailing-strings")
        while value and isinstance(value, list | dict):
            path.append(len(value) - 1 if isinstance(value, list) else next(reversed(value)))
            value = value[path[-1]]  # type: ignore[index]
    if "infinity" in error.msg or error.doc.startswith(("NaN", "Infinity", "-Infinity"), error.pos):
        return InputError(f"{locate(path)}: it is not a finite number.")
    return InputError(
        f"{locate(path)}: not valid JSON, at line {error.lineno} column {error.colno}: {error.msg}."
    )


def _nests_too_deep(value: object) -> bool:
    level = [value] if isinstance(value, list | dict) else []
    for _ in range(settings().max_nesting):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, list | dict)
        ]
    return bool(level)


def _too_deep() -> InputError:
    return InputError(f"body: the nesting is deeper than {settings().max_nesting} levels.")
