"""Send a list of any length as several requests, and join their replies into one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from lexigraph.errors import ApiError

# JSON takes at most six bytes a character, so this stays under the server's 64 MiB.
MAX_CHARACTERS = 8_000_000

Reply = dict[str, Any]


def ask_in_batches(
    ask: Callable[[Sequence[Any], str | None], Reply],
    items: Sequence[Any],
    model: str | None,
    max_items: int,
) -> Reply:
    """Call `ask(batch, model)` until every item is answered."""
    whole: Reply = {}
    start = 0
    while start < len(items) or not whole:
        batch = list(_within_size_limit(items[start : start + max_items]))
        try:
            reply = ask(batch, model)
        except ApiError as error:
            # The server's limits may be lower than ours.
            if error.status == 413 and len(batch) > 1:
                max_items = len(batch) // 2
                continue
            if start:
                error.detail += f" (Item 0 of that request is item {start:,} of the input.)"
            raise
        # An alias may move between two batches, and vectors of two versions do not mix.
        if model and reply["model"].partition("@")[0] == model.partition("@")[0]:
            model = reply["model"]
        _extend(whole, reply, start)
        start += len(batch)
    return whole


def _within_size_limit(items: Sequence[Any]) -> Iterator[Any]:
    total = 0
    for position, item in enumerate(items):
        total += len(item) if isinstance(item, str) else _characters(item)
        if position and total > MAX_CHARACTERS:
            return
        yield item


def _characters(item: Any) -> int:
    if isinstance(item, Mapping):
        item = list(item.values())
    if isinstance(item, list | tuple):
        return sum(map(_characters, item))
    return len(item) if isinstance(item, str) else 1


def _extend(whole: Reply, reply: Reply, start: int) -> None:
    for field, value in reply.items():
        if field == "inexact":
            value = [start + position for position in value]
        if isinstance(value, list):
            whole.setdefault(field, []).extend(value)
        elif whole.get(field) is None:
            whole[field] = value
