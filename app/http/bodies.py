"""A JSON body to a route's schema, or to an error that names the item at fault.

orjson and pydantic hold the GIL for a whole call. So a large body is measured first and parsed
in pieces, and validation stops at the first bad item of every list.
"""

from collections.abc import Collection
from functools import cache
from operator import itemgetter
from typing import Any, TypeVar, get_args

import orjson
from pydantic import BaseModel, SkipValidation, ValidationError
from pydantic_core import SchemaValidator

from app.http.problems import invalid, locate
from app.http.scanning import ITEM_BYTES, Outcome, Scan, scan
from app.settings import settings
from models.cancellation import cancellation_point
from models.errors import InputError, TooLargeError
from models.schemas import Schema

Body = TypeVar("Body", bound=BaseModel)

# JSON of this size is parsed, walked or refused within milliseconds, whatever its shape.
_PIECE_BYTES = 1 << 18
# pydantic reports every unknown key of an object, and has no option to stop at the first.
_MAX_KEYS = 20_000
# A parsed body may take this much memory for each of its bytes, and the allowance besides.
_MEMORY_PER_BYTE = 8
_MEMORY_ALLOWANCE = 100_000_000
# Freeing more would hold the GIL too long. Ten million numbers fit.
_MAX_MEMORY = 375_000_000
# Of one field that pydantic checks, and so copies, in one call.
_MAX_VALIDATED_MEMORY = 80_000_000
# Windows editors and PowerShell put a byte order mark before a saved request.
_BOM = b"\xef\xbb\xbf"
_COLLECTIONS = ("list", "tuple", "set", "frozenset", "dict")


def read_body(data: bytes, schema: type[Body]) -> Body:
    small, data = len(data) <= _PIECE_BYTES, data.removeprefix(_BOM)
    parsed = _parse_small(data) if small else _parse_large(data, schema)
    try:
        body: Body = _validator(schema).validate_python(parsed)
    except ValidationError as error:
        # No schema is deep, so only a body that fails one can be past the limit.
        if small and _scan(data).outcome is Outcome.TOO_DEEP:
            raise _too_deep() from None
        raise invalid(error.errors(include_url=False, include_input=False)) from None
    return body


def parse_small_json(data: bytes) -> Any:
    """For a body of a few settings, part of which no schema bounds."""
    if len(data) > _PIECE_BYTES:
        raise TooLargeError(f"body: this route takes at most {_PIECE_BYTES:,} bytes.")
    data = data.removeprefix(_BOM)
    _check(_scan(data), Schema)
    return _parse_small(data)


@cache
def _validator(schema: type[BaseModel]) -> SchemaValidator:
    # A model's prebuilt validator would be used in place of its changed schema.
    return SchemaValidator(_failing_fast(schema.__pydantic_core_schema__), _use_prebuilt=False)


def _failing_fast(node: Any) -> Any:
    """Copy a core schema, with `fail_fast` on every collection."""
    if type(node) in (list, tuple):
        return type(node)(map(_failing_fast, node))
    if type(node) is not dict:
        return node
    copy = {
        key: value if key == "default" and node.get("type") == key else _failing_fast(value)
        for key, value in node.items()
    }
    return copy | {"fail_fast": True} if node.get("type") in _COLLECTIONS else copy


def _parse_small(data: bytes) -> Any:
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError as error:
        raise _malformed(data, _byte_offset(error), error.msg) from None


def _parse_large(data: bytes, schema: type[BaseModel]) -> Any:
    found = _scan(data)
    _check(found, schema)
    if found.outcome is Outcome.MALFORMED:
        cause = "character" if found.position < len(data) else "end of data"
        raise _malformed(data, found.position, f"unexpected {cause}")
    declared = getattr(schema, "containers", {})
    # The containers that are being put together, by the offset of their opening bracket.
    containers: dict[int, Any] = {
        opener: declared[name]()
        for name, opener, items, _ in found.fields
        if name in declared and items > 1 and data[opener] == ord("[")
    }
    _check_memory(found, containers.keys(), len(data))
    for depth, opener, start, child_start, child_end, end in found.pieces:
        cancellation_point()
        opening, closing = (b"{", b"}") if depth and data[opener] == ord("{") else (b"[", b"]")
        # The child is parsed already: an empty list stands in for it.
        spans = [(start, child_start), (child_end, end)] if child_end else [(start, end)]
        text = b"[]".join(data[first:last] for first, last in spans)
        try:
            items = orjson.loads(b"".join((opening, text, closing)))
        except orjson.JSONDecodeError as error:
            offset = start + max(_byte_offset(error) - 1, 0)
            if child_end and offset > child_start:
                offset += child_end - child_start - len(b"[]")
            raise _malformed(data, offset, error.msg) from None
        is_whole = depth and start == opener + 1 and data[end] != ord(",")
        if not items and not is_whole:
            raise _malformed(data, end, "a value is missing")
        if child_end:
            items[0 if opening == b"[" else next(iter(items))] = containers.pop(child_start)
        if depth and opening == b"[":
            containers.setdefault(opener, []).extend(items)
        elif depth:
            containers.setdefault(opener, {}).update(items)
    # The last piece is the document itself, in a list.
    return items[0]


def _scan(data: bytes) -> Scan:
    return scan(data, _PIECE_BYTES, settings().max_nesting, _MAX_KEYS)


def _check(found: Scan, schema: type[BaseModel]) -> None:
    """Refuse what no route takes, before it is parsed."""
    for name, _, items, memory in found.fields:
        if field := schema.model_fields.get(name):
            for constraint in field.metadata:
                if items > (limit := getattr(constraint, "max_length", None) or items):
                    raise TooLargeError(f"{name}: it should have at most {limit} items.")
            if memory > _MAX_VALIDATED_MEMORY and not _skips_validation(field.rebuild_annotation()):
                raise TooLargeError(
                    f"{name}: it has too many values. The limit is about "
                    f"{_MAX_VALIDATED_MEMORY // ITEM_BYTES:,} numbers, or fewer strings and lists."
                )
    if found.outcome is Outcome.TOO_DEEP:
        raise _too_deep()
    if found.outcome is Outcome.TOO_MANY_KEYS:
        raise TooLargeError(f"{locate(found.path)}: it has more than {_MAX_KEYS:,} fields.")


def _check_memory(found: Scan, gathered: Collection[int], size: int) -> None:
    """A list that opens at one of `gathered` is held a piece at a time, if its items are small."""
    memory = found.memory
    if all(depth <= 2 for depth, *_ in found.pieces):
        memory -= sum(own for _, opener, _, own in found.fields if opener in gathered)
    allowed = min(_MEMORY_PER_BYTE * size + _MEMORY_ALLOWANCE, _MAX_MEMORY)
    if memory > allowed:
        largest = [name for name, *_ in sorted(found.fields, key=itemgetter(3))[-1:]]
        raise TooLargeError(
            f"{locate(largest)}: it has too many values. "
            f"A body of this size and shape may hold {found.values * allowed // memory:,}."
        )


def _skips_validation(annotation: object) -> bool:
    return type(annotation) is SkipValidation or any(map(_skips_validation, get_args(annotation)))


def _byte_offset(error: orjson.JSONDecodeError) -> int:
    return len(error.doc[: error.pos].encode())


def _malformed(data: bytes, offset: int, cause: str) -> InputError:
    if "depth" in cause:
        return _too_deep()
    if "UTF-8" in cause:
        return InputError("body: it is not text in UTF-8.")
    path = _scan(data[:offset]).path
    if "infinity" in cause or data.startswith((b"NaN", b"Infinity", b"-Infinity"), offset):
        return InputError(f"{locate(path)}: it is not a finite number.")
    line = data.count(b"\n", 0, offset) + 1
    column = len(data[data.rfind(b"\n", 0, offset) + 1 : offset].decode(errors="replace")) + 1
    return InputError(f"{locate(path)}: not valid JSON, at line {line} column {column}: {cause}.")


def _too_deep() -> InputError:
    return InputError(f"body: the nesting is deeper than {settings().max_nesting} levels.")
