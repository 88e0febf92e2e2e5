"""To and from pandas and Polars, neither of which is imported."""

from collections.abc import Iterable, Mapping
from typing import Any

# A reply's parallel lists, and what one entry of each is called.
_SINGULARS = {
    "groups": "group",
    "models": "model",
    "points": "point",
    "reasons": "reason",
    "similarities": "similarity",
    "vectors": "vector",
    "words": "word",
}
# Lists that do not have an entry for each item.
_OF_THE_WHOLE = {"inexact", "linkage"}


def records(reply: Mapping[str, Any]) -> list[dict[str, Any]]:
    """A reply as one flat record an item, in order, each with the same keys.

    An object becomes a key for each of its own, as "probabilities.spam". Lists stay lists.
    """
    lists = {
        name: _vectors(value) if hasattr(value, "shape") else value
        for name, value in reply.items()
        if (isinstance(value, list) or hasattr(value, "shape")) and name not in _OF_THE_WHOLE
    }
    if "edges" in lists:
        lists = {"results": lists["edges"]}
    if not lists:
        return [] if "reason" in reply else [flatten(reply)]
    rows = [flatten(_record(lists, entries)) for entries in zip(*lists.values(), strict=True)]
    if "inexact" in reply:
        inexact = set(reply["inexact"])
        rows = [row | {"exact": position not in inexact} for position, row in enumerate(rows)]
    names = column_names(rows)
    return [{name: row.get(name) for name in names} for row in rows]


def _vectors(array: Any) -> list[list[float] | None]:
    return [None if is_missing(vector[0]) else vector for vector in array.tolist()]


def _record(names: Iterable[str], entries: Iterable[Any]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for name, entry in zip(names, entries, strict=True):
        is_result = name in ("results", "data") and isinstance(entry, dict)
        record.update(entry if is_result else {_SINGULARS.get(name, name): entry})
    return record


def flatten(row: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Turn {"scores": {"joy": 1}} into {"scores.joy": 1}."""
    flat = {}
    for name, value in row.items():
        if isinstance(value, dict):
            flat.update(flatten(value, f"{prefix}{name}."))
        else:
            flat[prefix + name] = value
    return flat


def column_names(rows: list[dict[str, Any]]) -> list[str]:
    names = dict.fromkeys(name for row in rows for name in row)
    # A row with nothing to measure has one null where the others have a column for each label.
    parents = {name.partition(".")[0] for name in names if "." in name}
    return [name for name in names if name not in parents]


def is_frame(data: object) -> bool:
    return hasattr(type(data), "columns")


def frame_rows(frame: Any) -> Iterable[Mapping[str, Any]]:
    if hasattr(frame, "iter_rows"):
        return frame.iter_rows(named=True)
    if not hasattr(frame, "itertuples"):
        raise TypeError("Give a pandas or Polars DataFrame; `collect()` a lazy one first.")
    # An index with a name is the user's own, such as an id.
    if all(frame.index.names) and not frame.columns.isin(frame.index.names).any():
        frame = frame.reset_index()
    if not frame.columns.is_unique:
        raise ValueError("The frame has two columns of one name. Rename one.")
    # One missing value makes floats of whole numbers, and the label 1 would become "1.0".
    cells = frame.convert_dtypes().itertuples(index=False, name=None)
    names = list(map(str, frame.columns))
    return (dict(zip(names, values, strict=True)) for values in cells)


def is_missing(value: object) -> bool:
    """Whether a value is None, NaN, or pandas' NA or NaT."""
    is_nan = isinstance(value, float) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")
