"""The rows of the `informativeness` starter, as it reads them."""

import math
import random
import re
import zlib
from importlib.resources import files
from pathlib import Path
from typing import Any

from models.informativeness.fused.augmentation import (
    lower_case,
    sentence_case,
    start_case,
    title_case,
)
from models.informativeness.limits import as_read, has_words
from models.informativeness.starter.outlets import without_outlets
from models.starters.recipes.common import read_corpus

Row = dict[str, Any]
Corpora = dict[str, list[Row]]

LABELS = ("informative", "uninformative")
ENGLISH = ("en-webis17", "en-headlines", "en-googlenews2025")
# One row in this many of each English corpus is kept from every English model.
_HELD_OUT_EVERY = 7
# Targets stop this short of certainty. Top stories are unlabelled, and some are teasers.
SMOOTHING = 0.02
_TEASING_TOP_STORIES = 0.06
_RECASED_SHARE = 0.3
_CASES = (lower_case, sentence_case, sentence_case, start_case, title_case, title_case, str.upper)
_QUESTION = re.compile(
    r"(?i)(?:which|(?:what|who|how \w+) (?:is|are|do|does|should|would|will)"
    r"|is|are|do|does|did|can|could|should|would|will|have|has) "
)


def read_rows(data: Path, name: str) -> list[Row]:
    return as_seen(read_corpus(data, f"informativeness/{name}"))


def as_seen(rows: list[Row]) -> list[Row]:
    seen = [row | {"text": without_outlets(as_read(row["text"], "drop_links"))[1]} for row in rows]
    return [row for row in seen if has_words(row["text"])]


def is_held_out(row: Row) -> bool:
    """Where rows name their outlet, whole outlets are held out."""
    return zlib.crc32(str(row.get("source", row["text"])).encode()) % _HELD_OUT_EVERY == 0


def split_english(data: Path) -> tuple[Corpora, Corpora]:
    """Give the rows to train on and those held out, as published. No text is in both."""
    corpora = {name: read_corpus(data, f"informativeness/{name}") for name in ENGLISH}
    held = {name: list(filter(is_held_out, rows)) for name, rows in corpora.items()}
    barred = {_letters(row) for rows in held.values() for row in rows}
    kept = {
        name: [row for row in rows if _letters(row) not in barred] for name, rows in corpora.items()
    }
    return kept, held


def given_targets(name: str, row: Row) -> tuple[float, float, float]:
    """Give how people scored a row, its label, and its label if that follows from the outlet."""
    label = abs(LABELS.index(row["label"]) - SMOOTHING)
    if name == "en-webis17":
        return row["score"], label, math.nan
    label = _TEASING_TOP_STORIES if name == "en-googlenews2025" else label
    return math.nan, label, label


def written(language: str, kind: str = "") -> list[Row]:
    """Give model-written, model-labelled headlines, or "articles", which empty lines divide."""
    ending, separator = (f"-{kind}", "\n\n") if kind else ("", "\n")
    return as_seen(
        [
            {"text": text, "label": label}
            for label in LABELS
            for text in _read(f"{language}-{label}{ending}").split(separator)
        ]
    )


def notices(language: str) -> list[Row]:
    """Give model-written error pages, cookie notices, menus and the like."""
    return [{"text": text, "label": LABELS[1]} for text in _read(f"{language}-notices").split("\n")]


def restyle(text: str, chance: random.Random) -> str:
    """Vary what differs between publishers: letter case, and the closing mark."""
    if chance.random() < _RECASED_SHARE:
        text = chance.choice(_CASES)(text)
    if not text[-1].isalnum():
        return text.rstrip(".?") or text if chance.random() < 0.2 else text
    # One corpus lost its clickbait's question marks.
    if _QUESTION.match(text) and chance.random() < 0.6:
        return text + "?"
    return text + "." if chance.random() < 0.1 else text


def _letters(row: Row) -> str:
    return re.sub(r"\W", "", row["text"].lower())


def _read(name: str) -> str:
    return (files(__package__) / "headlines" / f"{name}.txt").read_text("utf-8").strip()
