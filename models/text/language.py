"""Which language a text is in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from models.arrays import Array, IntArray
from models.cancellation import cancellation_point
from models.kernels import kernel, leaf_kernel
from models.kernels.code_points import BMP_SIZE, code_points, to_code_points
from models.text.language_model import IGNORED, LETTER, SPACE, STEPS_PER_NAT, language_model
from models.text.normalisation import normal_form

# Links and user names look English in any text.
_ADDRESS = re.compile(r"(?<!\S)\W?(?:@|https?:|www\.|[a-z.]+\.[a-z]{2,3}/)\S*")
# A text is scored in windows of this many characters, which show where its language changes.
_WINDOW = 160
# No window counts against a language by more, or a mixed text would go to a third language.
_MAX_WINDOW_COST = 60 * STEPS_PER_NAT
# The lead that makes a window another language's.
_SWITCH_MARGIN = 30 * STEPS_PER_NAT
# The lead over the runner-up, and the length in UTF-8, that make an answer more than a guess.
_CLEAR_MARGIN = 10 * STEPS_PER_NAT
_CLEAR_BYTES = 40
_MIN_OTHER_SHARE = 0.2
_TEXTS_PER_CALL = 256


@dataclass(frozen=True)
class Language:
    # ISO 639-1, or None where there is nothing to go by.
    code: str | None
    # False for a guess, as on a few words.
    clear: bool = False
    # A second language that holds a fifth of the text or more.
    other: str | None = None


def identify_language(text: str, characters: int = 3000) -> Language:
    """Judge by the text's first characters."""
    return _language(*_identify(code_points(_sample(text, characters)), characters, *_tables()))


def identify_languages(texts: Sequence[str], characters: int = 3000) -> list[Language]:
    """Give `identify_language` of each text, faster."""
    found = []
    for start in range(0, len(texts), _TEXTS_PER_CALL):
        cancellation_point()
        samples = [_sample(text, characters) for text in texts[start : start + _TEXTS_PER_CALL]]
        points, bounds = to_code_points(samples)
        answers = _identify_all(points, bounds, characters, *_tables())
        found += [_language(*answer) for answer in answers.tolist()]
    return found


def detect_language(text: str) -> str | None:
    """Give the likeliest language's ISO 639-1 code, even where it is only a guess."""
    return identify_language(text, 1200).code


def _sample(text: str, characters: int) -> str:
    # The kernel makes the exact cut, so that line ends and decomposed letters do not move it.
    sample = normal_form(text[: 2 * characters], "NFKC").lower()
    return _ADDRESS.sub("", sample) if "/" in sample or "@" in sample else sample


def _tables() -> tuple[Array, ...]:
    return language_model()[1]


@cache
def _language(label: int, clear: int, other: int) -> Language:
    codes = [*language_model()[0], None]
    return Language(codes[label], bool(clear), codes[other])


@kernel
def _identify_all(points: IntArray, bounds: IntArray, characters: int, *tables: Array) -> IntArray:
    answers = np.empty((len(bounds) - 1, 3), np.int64)
    for row in range(len(answers)):
        answers[row] = _identify(points[bounds[row] : bounds[row + 1]], characters, *tables)
    return answers


@kernel
def _identify(
    points: IntArray,
    characters: int,
    kinds: Array,
    transitions: Array,
    rows: Array,
    ngrams: IntArray,
    costs: Array,
    priors: IntArray,
    languages: IntArray,
) -> tuple[int, int, int]:
    """Give the likeliest label, 1 if that is clear, and a second language's label; -1 for none."""
    letters = _letters(points, characters, kinds)
    if not len(letters):
        return -1, 0, -1
    count = max(1, round(len(letters) / _WINDOW))
    windows = np.zeros((count, len(priors)), np.int32)
    totals = priors.copy()
    found = np.empty(3 * len(letters), np.int32)
    state = size = 0
    for at in range(count):
        part = letters[at * len(letters) // count : (at + 1) * len(letters) // count]
        state, length = _walk(part, state, transitions, rows, found)
        size += length
        window = windows[at]
        _add_costs(found[:length], ngrams, costs, window)
        least = window.min()
        for label in range(len(totals)):
            totals[label] += min(window[label] - least, _MAX_WINDOW_COST)
            window[label] += priors[label]
    best = int(totals.argmin())
    other = _second_language(windows, best, languages) if count > 1 else -1
    clear = size >= _CLEAR_BYTES
    for label, language in enumerate(languages):
        if totals[label] - totals[best] < _CLEAR_MARGIN:
            clear &= language == languages[best] or language == other
    return best, int(clear), other


@kernel
def _letters(points: IntArray, limit: int, kinds: Array) -> IntArray:
    """Keep the first words, with one space around each; nothing if they hold no letter."""
    kept = np.full(min(len(points), limit) + 2, ord(" "), np.int32)
    end, has_letter = 1, False
    for point in points:
        kind = kinds[min(point, BMP_SIZE)]
        if kind == SPACE:
            end += kept[end - 1] != ord(" ")
        elif kind != IGNORED:
            kept[end] = point
            end += 1
            has_letter |= kind == LETTER
        if end > limit:
            break
    return kept[: end + (kept[end - 1] != ord(" ")) if has_letter else 0]


@leaf_kernel
def _walk(
    letters: IntArray, state: int, transitions: Array, rows: Array, states: IntArray
) -> tuple[int, int]:
    """Feed letters to the automaton as UTF-8, writing its states; give the last and the count."""
    count = 0
    for point in letters:
        trailing = (point >= 0x80) + (point >= 0x800)
        byte = (0, 0xC0, 0xE0)[trailing] | point >> 6 * trailing
        for left in range(trailing, -1, -1):
            state = transitions[256 * np.int64(rows[state]) + byte]
            states[count] = state
            count += 1
            byte = 0x80 | (point << 6 >> 6 * left) & 0x3F
    return state, count


@leaf_kernel
def _add_costs(states: IntArray, ngrams: IntArray, costs: Array, sums: IntArray) -> None:
    for state in states:
        ngram = ngrams[state]
        if ngram >= 0:
            for label in range(len(sums)):
                sums[label] += costs[ngram, label]


@kernel
def _second_language(windows: IntArray, best: int, languages: IntArray) -> int:
    wins = np.zeros(len(languages), np.int32)
    for window in windows:
        winner = window.argmin()
        if languages[winner] != languages[best] and window[best] - window[winner] > _SWITCH_MARGIN:
            wins[languages[winner]] += 1
    other = int(wins.argmax())
    return other if wins[other] >= _MIN_OTHER_SHARE * len(windows) else -1
