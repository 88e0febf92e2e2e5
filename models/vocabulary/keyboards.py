"""Words typed in the wrong one of the English and Russian keyboard layouts."""

import math
import re
import string
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np

from models.arrays import FloatArray
from models.choice import language_by_script
from models.kernels.code_points import to_code_points
from models.vocabulary.index import Vocabulary
from models.vocabulary.word_list import lookup_keys

# Gives the vocabulary for "en" or "ru".
ByScript = Callable[[str], Vocabulary]

_ENGLISH = """qwertyuiop[]asdfghjkl;'zxcvbnm,.`QWERTYUIOP{}ASDFGHJKL:"ZXCVBNM<>~"""
_RUSSIAN = "йцукенгшщзхъфывапролджэячсмитьбюёЙЦУКЕНГШЩЗХЪФЫВАПРОЛДЖЭЯЧСМИТЬБЮЁ"
_SWAP = str.maketrans(_ENGLISH + _RUSSIAN, _RUSSIAN + _ENGLISH)
_CHUNK = re.compile(r"\S+")
_LONGEST_CHUNK = 40
_PUNCTUATION = string.punctuation + "«»“”…"
# -log P of the wrong layout, and of each switch to or from it within a line.
_WRONG_LAYOUT_NATS = 8.0
_SWITCH_NATS = 4.0
# -log P of a mark beside a word, and of an unknown word: a constant and a cost for each letter.
_MARK_NATS = 2.5
_UNKNOWN_WORD_NATS = 7.0
_UNKNOWN_LETTER_NATS = 3.6


def other_layout(text: str) -> str:
    return text.translate(_SWAP)


def layout_edits(
    text: str, lines: Sequence[tuple[int, int]], by_script: ByScript
) -> Iterator[tuple[int, int, str, float]]:
    """Find in these lines the runs of words that read far better in the other layout."""
    chunks = [
        (line, *chunk.span())
        for line, span in enumerate(lines)
        for chunk in _CHUNK.finditer(text, *span)
    ]
    options = [
        (at, *span)
        for at, (_, start, end) in enumerate(chunks)
        for span in _readings(text, start, end)
    ]
    typed = [text[start:end] for _, start, end in options]
    owners = np.array([at for at, _, _ in options], np.int64)
    marks = [chunks[at][2] - chunks[at][1] - (end - start) for at, start, end in options]
    mark_costs = _MARK_NATS * np.array(marks)
    unknown = _UNKNOWN_WORD_NATS + _UNKNOWN_LETTER_NATS * np.array([len(word) for word in typed])
    as_typed = np.full(len(chunks), np.inf)
    np.minimum.at(as_typed, owners, np.minimum(_costs(typed, by_script), unknown) + mark_costs)
    gains = as_typed[owners] - _costs(list(map(other_layout, typed)), by_script) - mark_costs
    best = {int(owners[option]): option for option in gains.argsort() if gains[option] > 0}

    for _, line in groupby(range(len(chunks)), key=lambda at: chunks[at][0]):
        runs = [(is_wrong, list(run)) for is_wrong, run in groupby(line, key=best.__contains__)]
        for number, (is_wrong, run) in enumerate(runs):
            if not is_wrong:
                continue
            switches = (number > 0) + (number < len(runs) - 1)
            gain = sum(gains[best[at]] for at in run)
            log_odds = gain - _WRONG_LAYOUT_NATS - _SWITCH_NATS * switches
            for at in run if log_odds > 0 else ():
                _, start, end = options[best[at]]
                yield start, end, other_layout(text[start:end]), 1 / (1 + math.exp(-log_odds))


def _readings(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """A mark at either end may be a Russian letter, or itself."""
    chunk = text[start:end]
    core = chunk.strip(_PUNCTUATION)
    # Capitals are an abbreviation, unless the word is long.
    if not core or len(chunk) > _LONGEST_CHUNK or (core.isupper() and 1 < len(core) < 6):
        return []
    first = start + chunk.index(core)
    last = first + len(core)
    starts, ends = range(max(start, first - 2), first + 1), range(last, min(end, last + 2) + 1)
    return [(a, b) for a in starts for b in ends]


def _costs(words: list[str], by_script: ByScript) -> FloatArray:
    keys, costs = lookup_keys(words), np.empty(len(words))
    scripts = np.array(list(map(language_by_script, keys)))
    for script in set(scripts.tolist()):
        places = np.flatnonzero(scripts == script)
        costs[places] = by_script(script).word_costs(*to_code_points([keys[at] for at in places]))
    return costs
