"""The costliest requests that an operation's JSON schema allows, and invalid ones as large."""

import itertools
import string
from contextlib import suppress
from functools import cache, partial

import numpy as np
import orjson
from pydantic import ValidationError

from app.settings import Settings
from models.wiener import edge_lists
from models.wiener.operations import GraphRequest
from tests.request_schemas import example_with, examples, slots

# Leaves room for the other fields of a request.
MAX_BODY_BYTES = Settings.model_fields["max_request_bytes"].default - (1 << 20)
MAX_UNBOUNDED_ITEMS = 250_000
INVALID_ITEMS = 5_000_000
UNKNOWN_KEYS = 1_000_000
PROSE = "The harbour reopened on Monday, and the ferries that had waited outside came in. "


def repeated(unit):
    return lambda length: (unit * (length // len(unit) + 1))[:length]


def random_words(separator):
    def write(length):
        shape = (length // 6 + 1, 6 + len(separator))
        words = np.random.default_rng(0).integers(ord("a"), ord("z") + 1, shape, np.uint8)
        words[:, 6:] = list(separator.encode())
        return words.tobytes()[:length].decode()

    return write


def piled_marks(length):
    """Marks in the reverse of canonical order, which normalisation sorts in quadratic time."""
    half = (length - 1) // 2
    return "a" + "\u0301" * half + "\u0316" * half


TEXTS = {
    "prose": repeated(PROSE),
    "distinct-words": random_words(" "),
    "one-word-paragraphs": random_words("\n\n"),
    "no-spaces": random_words(""),
    "one-letter": repeated("a"),
    "one-letter-words": repeated("a "),
    "joined-sentences": repeated("Word.Next!"),
    "punctuation": repeated('.("!'),
    "white-space": repeated(" \n\u00a0"),
    "piled-marks": piled_marks,
    # U+FF9E is a letter that NFKC turns into a mark.
    "hidden-marks": repeated("\u0301\uff9e"),
    # NFKC turns U+FDFA into 18 characters.
    "expanding-characters": repeated("\ufdfa"),
    "mixed-scripts": repeated("aя中ع😀 "),
}


def _edges(names, count, weights=()):
    """A connected graph. Short names make the body small, and so its allowance of memory."""

    def build(scale):
        size = int(count * scale)
        heads = np.random.default_rng(0).integers(0, len(names), size)
        heads[: len(names) - 1] = range(1, len(names))
        ends = [np.resize(names, size).tolist(), np.array(names)[heads].tolist()]
        lengths = [np.resize(weights, size).tolist()] if weights else []
        return {"edges": list(zip(*ends, *lengths, strict=True))}

    return build


def _points(count):
    def build(scale):
        shape = (int(count * scale), edge_lists.MAX_COORDINATES // count)
        return {"points": np.random.default_rng(0).integers(0, 10, shape).tolist()}

    return build


_SHORT_NAMES = list(map("".join, itertools.product(string.ascii_letters, repeat=2)))
# Their limits are not in the schema.
LARGEST_GRAPHS = {
    "most vertices": _edges(range(edge_lists.MAX_VERTICES), edge_lists.MAX_EDGES),
    "short numbers": _edges(range(300, 1000), edge_lists.MAX_EDGES),
    "short names": _edges(_SHORT_NAMES, edge_lists.MAX_EDGES),
    "equal weights": _edges(_SHORT_NAMES, edge_lists.MAX_EDGES, [0.5]),
    "weights": _edges(_SHORT_NAMES, edge_lists.MAX_WEIGHTED_EDGES, [0.5, 1.5]),
    "most points": _points(edge_lists.MAX_POINTS),
    "most dimensions": _points(2),
}


def worst_cases(request):
    """Yield (shape, field, build). `build(scale)` gives a body, at its largest for a scale of 1."""
    found = slots(request)
    options = [slot for slot in found if len(slot.path) == 1]
    yield "example", "body", lambda scale: _costliest(request, examples(request)[0], options)
    if request is GraphRequest:
        yield from (("largest-graph", name, build) for name, build in LARGEST_GRAPHS.items())
    for slot in found:
        example = _costliest(request, example_with(request, slot), options)
        for shape, build in _shapes(slot):
            yield shape, slot.name, partial(build, slot, example)
            # Another format, such as a picture, is other code.
            if shape in ("prose", "most-items"):
                for option in options:
                    for value in option.schema.get("enum", ())[1:]:
                        field = f"{slot.name}, {option.name}={value}"
                        yield shape, field, partial(build, slot, option.put(example, value))


def _shapes(slot):
    if slot.is_text:
        for shape, write in TEXTS.items():
            yield shape, partial(_longest_text, write)
        if slot.parent.is_list:
            yield "full-body", _full_body
    if slot.is_list:
        yield "most-items", _most_items
        yield "invalid-items", partial(_too_many, {})
        yield "too-many-items", partial(_too_many, "ab")
    if slot.schema.get("type") == "object":
        yield "unknown-keys", _unknown_keys
        if "maxProperties" in slot.schema:
            yield "most-items", _most_keys


def _costliest(request, body, options):
    """Turn every switch on, and every count up to its maximum, where the rest allows it."""
    for option in options:
        value = option.schema.get("type") == "boolean" or option.schema.get("maximum")
        if value and option.schema["type"] != "number":
            with suppress(ValidationError):
                request.model_validate(option.put(body, value))
                body = option.put(body, value)
    return body


def _longest_text(write, slot, example, scale):
    """One text of the greatest length, or where texts are as short as words, a list of them."""
    longest = slot.schema["maxLength"]
    if not slot.parent.is_list:
        return slot.put(example, write(max(1, int(longest * scale))))
    if longest >= slot.parent.schema.get("maxItems", 0):
        others = [_varied(PROSE * 20, n) for n in range(1, slot.parent.schema.get("minItems", 1))]
        return slot.parent.put(example, [write(max(1, int(longest * scale))), *others])
    word = write(longest)
    if slot.name == "labels":
        # A drawing has one for each text.
        return slot.parent.put(example | {"format": "svg"}, [word] * len(example["texts"]))
    return slot.parent.put(example, [word] * _count(slot.parent, word, scale))


def _full_body(slot, example, scale):
    text = repeated(PROSE)(slot.schema["maxLength"])
    return slot.parent.put(example, [text] * _count(slot.parent, text, scale))


def _most_items(slot, example, scale):
    item = (slot.get(example) or ["word"])[0]
    count = _count(slot, _varied(item, MAX_UNBOUNDED_ITEMS), scale)
    return slot.put(example, [_varied(item, position) for position in range(count)])


def _most_keys(slot, example, scale):
    value = next(iter((slot.get(example) or {}).values()), 0)
    count = max(1, int(slot.schema["maxProperties"] * scale))
    return slot.put(example, {f"key{key}": _varied(value, key) for key in range(count)})


def _too_many(item, slot, example, scale):
    written = orjson.dumps(item)
    items = (written + b",") * (INVALID_ITEMS - 1) + written
    return slot.put(example, orjson.Fragment(b"[%b]" % items))


def _unknown_keys(slot, example, scale):
    known = orjson.dumps(slot.get(example) or {"key": 0})
    return slot.put(example, orjson.Fragment(known[:-1] + b"," + _unknown_object()[1:]))


@cache
def _unknown_object():
    return orjson.dumps(dict.fromkeys(map(str, range(UNKNOWN_KEYS)), 0))


def _count(slot, item, scale):
    fitting = MAX_BODY_BYTES // (len(orjson.dumps(item)) + 1)
    return max(1, int(min(slot.schema.get("maxItems", MAX_UNBOUNDED_ITEMS), fitting) * scale))


def _varied(item, position):
    """An item like this one that differs by position. Pairs form a chain: (0, 1), (1, 2)..."""
    if isinstance(item, dict):
        return {key: _varied(value, position) for key, value in item.items()}
    if isinstance(item, list):
        return list(map(_varied, item, itertools.count(position)))
    if isinstance(item, str):
        letters = "".join(string.ascii_lowercase[int(digit)] for digit in str(position))
        return f"{item} {letters}" if " " in item else f"word{letters}"
    return position
