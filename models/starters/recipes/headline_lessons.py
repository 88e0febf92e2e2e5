"""The texts that the English members train on, each with what they should answer."""

import math
import random
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from models.arrays import FloatArray
from models.informativeness.starter.outlets import without_outlets
from models.informativeness.starter.word_ids import vocabulary_keys
from models.starters.recipes.common import commonest_words
from models.starters.recipes.headline_rows import (
    SMOOTHING,
    Corpora,
    Row,
    as_seen,
    notices,
    restyle,
    written,
)
from models.starters.recipes.headline_teacher import teachers_grades
from models.starters.recipes.headline_variations import variations

# How much each output counts: the teacher's three, and then whether the text is a notice. Only the
# first and the last are kept; the others help to shape the layers.
OUTPUT_WEIGHTS = (10.0, 1.0, 1.0, 1.0)
# How often the network sees a row.
_PASSES = {
    "en-webis17": 12,
    "en-headlines": 4,
    "en-googlenews2025": 4,
    "variations": 8,
    "written": 40,
    "notices": 40,
}
# How far a score moves from the teacher's to the row's own. The network keeps to the teacher, and
# the linear model also learns which outlets write what.
_NETWORK_SHARES = {"en-webis17": 0.3}
_LINEAR_SHARES = _NETWORK_SHARES | {"en-headlines": 1, "en-googlenews2025": 0.5}
# The scores that stand for a row's label, where people gave none.
_SCORES = {"informative": 0.05, "uninformative": 0.85}
_VARIATIONS = 55_000
# With these the linear model has as many rows as `fused` takes word vectors for.
_LINEAR_VARIATIONS = 14_000
_LINEAR_COPIES = {"en-webis17": 2, "written": 3}
# Posts are the fewest rows and the hardest to judge, so each is varied more often.
_VARIED = {"en-webis17": 4, "en-headlines": 1, "en-googlenews2025": 1}
# This share of the texts gets an outlet's name and a colon, and keeps its targets.
_NAMED_SHARE = 0.15
_SPELLED_NUMBER = re.compile(
    r"(?i)^(?:(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty"
    r"|dozens|hundreds|thousands)(?: of)?|(?:at least|over|more than|nearly) \d+) "
)
_COMMON_WORDS = 24_000
_MIN_WORD_COUNT = 4
_GIBBERISH_ROWS = 60
_KEYBOARD = "qwertyuiopasdfghjklzxcvbnm"


class Lessons(NamedTuple):
    texts: list[str]
    targets: FloatArray
    # The network's vocabulary, the commonest first.
    words: list[str]


def graded_corpora(corpora: Corpora, teacher_folder: Path) -> Corpora:
    """Add variations and the written rows, and give each row its `grades`, as probabilities."""
    sources = [row["text"] for name, rows in corpora.items() for row in rows * _VARIED[name]]
    varied = [{"text": text} for text in islice(variations(sources), _VARIATIONS)]
    graded = corpora | {"variations": varied}
    texts = [row["text"] for rows in graded.values() for row in rows]
    grades = iter(expit(teachers_grades(corpora, texts, teacher_folder)).tolist())
    return {
        name: as_seen([row | {"grades": next(grades)} for row in rows])
        for name, rows in graded.items()
    } | {"written": [row | {"grades": [_SCORES[row["label"]]] * 3} for row in written("en")]}


def network_lessons(graded: Corpora) -> Lessons:
    chance = random.Random(0)
    taught: Corpora = {
        name: [
            row | {"targets": (_score(row, _NETWORK_SHARES.get(name, 0)), *row["grades"][1:], 0)}
            for row in rows
        ]
        for name, rows in graded.items()
    } | {"notices": _notices(chance)}
    seen = [row for name, rows in taught.items() for row in rows * _PASSES[name]]
    real = [row["text"] for name, rows in taught.items() if name != "variations" for row in rows]
    targets = np.array([row["targets"] for row in seen], np.float32)
    return Lessons(_restyled(seen, graded, chance), targets, _vocabulary(real))


def linear_lessons(graded: Corpora) -> list[Row]:
    """Give rows of a text and a score."""
    chosen = graded | {"variations": graded["variations"][:_LINEAR_VARIATIONS]}
    scored = [
        row | {"score": _score(row, _LINEAR_SHARES.get(name, 0))}
        for name, rows in chosen.items()
        for row in rows * _LINEAR_COPIES.get(name, 1)
    ]
    chance = random.Random(0)
    texts = _restyled([_in_digits(row, chance) for row in scored], graded, chance)
    return [row | {"text": text} for row, text in zip(scored, texts, strict=True)]


def _in_digits(row: Row, chance: random.Random) -> Row:
    """Some outlets spell out a number that opens a headline, which would leave digits to lists."""
    return row | {"text": _SPELLED_NUMBER.sub(f"{chance.randint(2, 40)} ", row["text"])}


def _score(row: Row, own_share: float) -> float:
    score: float = row["grades"][0]
    if own_share:
        score += own_share * (row.get("score", _SCORES[row["label"]]) - score)
    return score


def _restyled(rows: list[Row], graded: Corpora, chance: random.Random) -> list[str]:
    outlets = sorted({row["source"] for row in graded["en-googlenews2025"]})
    return [
        without_outlets(f"{chance.choice(outlets)}: {text}")[1]
        if chance.random() < _NAMED_SHARE
        else text
        for text in (restyle(row["text"], chance) for row in rows)
    ]


def _vocabulary(texts: list[str]) -> list[str]:
    counts = Counter(word for text in texts for word in re.findall(r"\w+|\S", text.lower()))
    words = [word for word, count in counts.most_common() if count >= _MIN_WORD_COUNT]
    words += commonest_words("en", _COMMON_WORDS)
    return [words[at] for at in np.sort(vocabulary_keys(words)[1])]


def _notices(chance: random.Random) -> list[Row]:
    """Give the written notices, alone and strung together, and gibberish."""
    lines = [row["text"] for row in notices("en")]
    pages = [
        chance.choice([". ", " ", "\n"]).join(chance.sample(lines, chance.randint(2, 5)))
        for _ in lines
    ]
    gibberish = [_gibberish(chance) for _ in range(_GIBBERISH_ROWS)]
    targets = math.nan, math.nan, math.nan, 1 - SMOOTHING
    return [{"text": text, "targets": targets} for text in lines + pages + gibberish]


def _gibberish(chance: random.Random) -> str:
    def word() -> str:
        start, length = chance.randrange(len(_KEYBOARD) - 2), chance.randint(2, 8)
        along_the_keys = _KEYBOARD[start : start + length]
        return chance.choice([along_the_keys, "".join(chance.choices(_KEYBOARD, k=length))])

    return " ".join(word() for _ in range(chance.randint(1, 8)))
