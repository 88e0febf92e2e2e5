"""What a row teaches: a label, a score or tags, each named as its column is."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from models.errors import InputError
from models.task import Row
from models.training.labels import label_key, tidy
from models.training.numbers import has_decimal_commas, read_number

Target = Literal["label", "score", "labels"]
# In order of precedence.
TARGETS: tuple[Target, ...] = get_args(Target)
# Past this, a squared error overflows.
_MAX_SCORE = 1e15
_OTHER_SEPARATOR = re.compile(r"[,|]")


def target_of(row: Row) -> Target:
    return next((target for target in TARGETS if target in row), "label")


def is_labelled(row: Row) -> bool:
    """A row with no tags is an example too."""
    target = target_of(row)
    return target == "labels" or bool(row[target].strip())


def require_target(target: Target, row: Row) -> None:
    if target not in row:
        raise InputError(
            f'The model learned from a column "{target}", and this dataset gives none. If it '
            f'has one, name it with the option "columns", as {{"{target}": "your column"}}.'
        )


def read_scores(cells: Sequence[str]) -> list[float]:
    """Read a whole column, since its other cells may settle what "1,250" is."""
    decimal_commas = has_decimal_commas(cells)
    return [_read_score(cell, decimal_commas) for cell in cells]


def _read_score(cell: str, decimal_commas: bool) -> float:
    score = read_number(cell, decimal_commas)
    if score is None and read_number(cell, decimal_commas=True) is not None:
        raise InputError(
            f'Column "score" has "{cell[:50]}", whose comma may mark decimals or thousands. Write '
            "decimals with a point, and thousands without a separator."
        )
    if score is None or abs(score) > _MAX_SCORE:
        raise InputError(
            f'Column "score" has "{cell[:50]}". A score is a number up to {_MAX_SCORE:g}, such as '
            "0.75 or 1200, and a row without one is left empty."
        )
    return score


def read_tags(cell: str) -> dict[str, str]:
    """Read a JSON list, or tags joined by ";". Give each tag by its `label_key`."""
    listed: list[object] = [*cell.split(";")]
    if (text := cell.strip()).startswith("[") and text.endswith("]") and "];" not in text:
        try:
            listed = json.loads(text)
        except (ValueError, RecursionError):
            listed = [None]
    if not all(type(tag) in (str, int) for tag in listed):
        raise InputError(
            f'Column "labels" has {cell[:50]}. Write tags as a JSON list, ["joy", "pride"], or '
            "join them with semicolons."
        )
    return {key: tidy(str(tag)) for tag in listed if (key := label_key(str(tag)))}


def check_tag_separator(cells: Iterable[str], known: Iterable[str] = ()) -> None:
    """Refuse "joy, pride" where both occur apart too, unless the column shows how it joins tags."""
    found, known = dict[str, str](), set(map(label_key, known))
    for cell in dict.fromkeys(cells):
        if ";" in cell or cell.lstrip().startswith("["):
            return
        found[label_key(cell)] = cell
    split = {key: set(map(str.strip, _OTHER_SEPARATOR.split(key))) for key in found.keys() | known}
    uses = Counter(part for parts in split.values() for part in parts)
    for key, cell in found.items():
        if len(split[key]) > 1 and key not in known and min(map(uses.__getitem__, split[key])) > 1:
            raise InputError(
                f'Column "labels" has "{cell[:50]}", which may be one tag or several. Join '
                "tags with semicolons, or write them as a JSON list."
            )
