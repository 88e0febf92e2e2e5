"""Negation within a word or a short phrase, which vectors mostly miss."""

import re
from collections.abc import Sequence

import numpy as np

from models.arrays import IntArray
from models.lexicon.cues import NEGATORS, NEGATORS_AFTER, ROLES, Cue
from models.training.labels import label_key

_PREFIXED = re.compile(
    r"(?:un(?!der)|non-?|dis|in(?!ter)|im(?=[bmp])|il(?=l)|ir(?=r)|des|не|бе[зс]|o(?=.*(?:ig|sam|bar)[at]?$))"
    r"(\w{3,})"
)
# English, Swedish, German, Turkish and Kazakh, each with the endings that may follow.
_SUFFIXED = re.compile(
    r"(\w{3,}?)(?:less(?:ly|ness)?|-free|s?lös(?:a|t|het\w*)?|s?los(?:e[mnrs]?|igkeit)?"
    r"|s[ıiuü]z(?:[lcd]\w+|[ıiuü][mn]|[ıiuüae])?|с[ыі]з(?:[дб]\w+|[ғг][ае])?)"
)
# Rules out most words five times as fast.
_SUFFIX = re.compile("l[eoö]s|-f|s[ıiuü]z|с[ыі]з")
# These only look negated, and mean much the same as what is left of them.
_LOOKALIKES = re.compile(
    r"invaluabl|inflam|impassion|imperil|impoverish|imprison|improv|impress|imprint|intens"
    r"|intoxic|infuriat|indebt|inhabit|insur|inbuilt|incorporat|inlay|innumer|incom[ei]|input"
    r"|inform(?!al)|insight|install|instat|instil|invoic|inborn|infight|irradiat|illumin|dissol|dissever"
    r"|disgrunt|dispos|display|discount|disclos|discuss|dispatch|unloos|unravel|unthaw|priceless"
    r"|shameless|countless|numberless|despedi|desgast"
    r"|disillus|distress|distort|distract|diskrim|destru|бесценн|бесчисл|безмерн|неистов|неимовер"
)
_OPPOSITE_ENDS = (("positive", "negative"), ("up", "down"), ("good", "bad"), ("high", "low"))


def affix_root(key: str) -> str | None:
    """Give what is left of a folded word without its negating affix, if it seems to have one."""
    found = (_SUFFIX.search(key) and _SUFFIXED.fullmatch(key)) or _PREFIXED.fullmatch(key)
    return found[1] if found and not _LOOKALIKES.match(key) else None


def is_suffixed(key: str) -> bool:
    return bool(_SUFFIXED.fullmatch(key))


def negated_phrase(key: str) -> str | None:
    """Give "good" for "not good" and for "not very good"."""
    words = key.split(" ")
    if key in ROLES or len(words) < 2:
        return None
    negators = [is_negator(word) or word in NEGATORS_AFTER for word in words]
    rest = [word for word, negates in zip(words, negators, strict=True) if not negates]
    if sum(negators) % 2 == 0:
        return None
    return " ".join([word for word in rest if ROLES.get(word) != Cue.BOOSTER] or rest)


def is_negator(key: str) -> bool:
    return key in NEGATORS or key.endswith("n't")


def opposites(states: Sequence[str]) -> IntArray:
    """Give the column of each state's opposite, or -1, going by their names."""
    columns = {label_key(state): column for column, state in enumerate(states)}
    found = np.full(len(states), -1)
    for name, column in columns.items():
        others = [
            name.removesuffix(one) + other for one, other in _OPPOSITE_ENDS if name.endswith(one)
        ]
        for other in (*others, affix_root(name)):
            if other in columns:
                found[column], found[columns[other]] = columns[other], column
    return found
