"""One pass over a large JSON body, without the GIL: what it would cost, and where to cut it.

Only strings, brackets and commas are followed. Whether the text is JSON is left to the parser.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import orjson
from numba import types
from numpy.typing import NDArray

from models.kernels import kernel, leaf_kernel

# Near what CPython takes for an item with its pointer, and what a string, list or dict adds.
ITEM_BYTES = 36
_STRING_BYTES = 52
_LIST_BYTES = 88
_DICT_BYTES = 184

_QUOTE, _BACKSLASH, _COMMA, _OPEN_LIST, _CLOSE_LIST, _OPEN_DICT, _CLOSE_DICT = b'"\\,[]{}'
_IS_STRUCTURAL = np.isin(np.arange(256), list(b'",[]{}'))
# A longer key is not worth naming in an error.
_KEY = re.compile(rb'\s{0,999}("(?:[^"\\]|\\.){0,999}")')

# The C library's search for a byte, which crosses a long string many times faster than a loop.
_memchr = types.ExternalFunction("memchr", types.uintp(types.uintp, types.intc, types.uintp))

# The columns of the stack of open containers. The "child" is a cut container in the current item.
_OPENER, _COMMAS, _PIECE_START, _ITEM_START, _CHILD_START, _CHILD_END = range(6)


class Outcome(IntEnum):
    COMPLETE = 0
    MALFORMED = 1
    TOO_DEEP = 2
    TOO_MANY_KEYS = 3


@dataclass(frozen=True)
class Scan:
    outcome: Outcome
    # Where the scan stopped: as an offset, and as keys and indices.
    position: int
    path: list[str | int]
    # How many came before that, and their bytes of memory once parsed.
    values: int
    memory: int
    # The top-level lists and objects, as (name, opener, items, bytes of memory once parsed).
    fields: list[tuple[str, int, int, int]]
    # Runs of items as (depth, opener, start, child start, child end, end), children first.
    # An item with a child is a piece alone. The last piece is the document, at depth 0.
    pieces: list[list[int]]


def scan(data: bytes, piece_bytes: int, max_depth: int, max_keys: int) -> Scan:
    stack = np.zeros((max_depth + 1, 6), np.int64)
    # At each depth, every long run of items can end a short run before it and one after it.
    pieces = np.empty((3 * (len(data) // piece_bytes + 1) * (max_depth + 1), 6), np.int64)
    fields = np.zeros((max_keys, 4), np.int64)
    outcome, position, depth, values, memory, count = _scan(
        np.frombuffer(data, np.uint8), piece_bytes, stack, fields, pieces
    )
    path = [
        commas if data[opener] == _OPEN_LIST else _key_at(data, item_start)
        for opener, commas, _, item_start, *_ in stack[1 : depth + 1].tolist()
    ]
    met = fields[fields[:, 0] > 0].tolist()
    return Scan(
        Outcome(outcome),
        position,
        [step for step in path if step != ""],
        values,
        memory,
        [(_key_at(data, at), opener, items, size) for at, opener, items, size in met],
        pieces[:count].tolist(),
    )


def _key_at(data: bytes, start: int) -> str:
    with suppress(orjson.JSONDecodeError):
        if key := _KEY.match(data, start):
            return str(orjson.loads(key[1]))
    return ""


@kernel
def _scan(
    data: NDArray[np.uint8],
    piece_bytes: int,
    stack: NDArray[np.int64],
    fields: NDArray[np.int64],
    pieces: NDArray[np.int64],
) -> tuple[int, int, int, int, int, int]:
    outcome = Outcome.COMPLETE.value
    depth = values = memory = field_name = memory_before_field = count = 0
    at = _next_structural(data, 0)
    while at < len(data):
        byte = data[at]
        if byte == _QUOTE:
            memory += _STRING_BYTES
            if depth == 1:
                field_name = at
            at = _closing_quote(data, at + 1)
        elif byte in (_OPEN_LIST, _OPEN_DICT):
            if depth + 1 == len(stack):
                outcome = Outcome.TOO_DEEP.value
                break
            if depth == 1:
                memory_before_field = memory
            memory += _LIST_BYTES if byte == _OPEN_LIST else _DICT_BYTES
            depth += 1
            stack[depth, _OPENER] = at
            stack[depth, _COMMAS] = stack[depth, _CHILD_END] = 0
            stack[depth, _PIECE_START] = stack[depth, _ITEM_START] = at + 1
        else:
            opener = stack[depth, _OPENER]
            closer = _CLOSE_LIST if data[opener] == _OPEN_LIST else _CLOSE_DICT
            if depth == 0 or byte not in (_COMMA, closer):
                outcome = Outcome.MALFORMED.value
                break
            values += 1
            if depth == 2 and stack[1, _COMMAS] < len(fields):
                fields[stack[1, _COMMAS]] = (
                    field_name,
                    opener,
                    stack[2, _COMMAS] + 1,
                    memory - memory_before_field,
                )
            if byte == _COMMA:
                memory += ITEM_BYTES
                if at - stack[depth, _PIECE_START] > piece_bytes:
                    count = _cut(stack, depth, at, pieces, count)
                stack[depth, _COMMAS] += 1
                stack[depth, _ITEM_START] = at + 1
                if closer == _CLOSE_DICT and stack[depth, _COMMAS] >= len(fields):
                    outcome, depth = Outcome.TOO_MANY_KEYS.value, depth - 1
                    break
            else:
                if at - opener - 1 > piece_bytes:
                    count = _cut(stack, depth, at, pieces, count)
                    if stack[depth - 1, _CHILD_END]:
                        outcome, at, depth = Outcome.MALFORMED.value, opener, depth - 1
                        break
                    stack[depth - 1, _CHILD_START], stack[depth - 1, _CHILD_END] = opener, at + 1
                depth -= 1
        at = _next_structural(data, at + 1)
    if outcome == Outcome.COMPLETE.value:
        at = len(data)
        if depth:
            outcome = Outcome.MALFORMED.value
        else:
            count = _cut(stack, 0, at, pieces, count)
    return outcome, at, depth, values, memory, count


@kernel
def _cut(
    stack: NDArray[np.int64], depth: int, end: int, pieces: NDArray[np.int64], count: int
) -> int:
    """End the open container's piece at `end`, and give the new count of pieces."""
    opener, _, start, item_start, child_start, child_end = stack[depth]
    if child_end and item_start > start:
        pieces[count] = (depth, opener, start, 0, 0, item_start - 1)
        count, start = count + 1, item_start
    pieces[count] = (depth, opener, start, child_start, child_end, end)
    stack[depth, _PIECE_START], stack[depth, _CHILD_END] = end + 1, 0
    return count + 1


@leaf_kernel
def _next_structural(data: NDArray[np.uint8], at: int) -> int:
    while at < len(data) and not _IS_STRUCTURAL[data[np.uint64(at)]]:
        at += 1
    return at


@leaf_kernel
def _closing_quote(data: NDArray[np.uint8], at: int) -> int:
    while True:
        found = _memchr(data.ctypes.data + np.uintp(at), _QUOTE, len(data) - at)
        if not found:
            return len(data)
        at = before = int(np.int64(found - data.ctypes.data))
        while data[before - 1] == _BACKSLASH:
            before -= 1
        if (at - before) % 2 == 0:
            return at
        at += 1
