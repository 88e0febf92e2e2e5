"""What a row teaches: a label, a score or tags, each named as its column is."""

import json
from typing import Literal, get_args

from models.errors import InputError
from models.task import Row
from models.training.labels import label_key, tidy
from models.training.numbers import read_number

Target = Literal["label", "score", "labels"]
# In order of precedence.
TARGETS: tuple[Target, ...] = get_args(Target)
# Past this, a squared error overflows.
_MAX_SCORE = 1e15


def target_of(row: Row) -> Target:
    return next((target for target in TARGETS if target in row), "label")


def read_score(cell: str) -> float | None:
    """Give None for an empty cell."""
    if not cell.strip():
        return None
    score = read_number(cell)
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
