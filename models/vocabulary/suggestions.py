"""A lone word's suggestions, headed by the word itself where it is likely right."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from models.arrays import FloatArray, IntArray
from models.cancellation import cancellation_point
from models.kernels.code_points import to_code_points
from models.text import normal_form
from models.vocabulary.candidates import NEAR_WORDS, Kind, Nearest, propose, read
from models.vocabulary.evidence import weigh
from models.vocabulary.search import FEW_CANDIDATES, Matches
from models.vocabulary.tokens import ADDRESS_MARK, read_tokens
from models.vocabulary.word_list import lookup_keys, match_key

if TYPE_CHECKING:
    from models.vocabulary.index import Vocabulary

# A word sent alone is more often a misspelling than one in running text is: by these odds, times
# its best match's score.
_LONE_WORD_ODDS = 60.0
# For a code or an address, of which nothing is known; and the most for any unlisted word.
_MAX_PROBABILITY = 0.99
_WORDS_AT_ONCE = 2000
# Up to this cost, a real word is taken for another spelling of a user's own: "harbor", "harbour".
_VARIANT_NATS = 2.5
# The most that any single edit costs, and the score from which its match is not doubted.
_ONE_EDIT_NATS = 8.0
_CLEAR_SCORE = 0.7
# A starter lists so many words that a lower score means only that several are near.
_CLEAR_STARTER_SCORE = 0.15
_MARKS = re.compile("['’-]")
_DIGITS = re.compile(r"\d+")
_SEPARATORS = re.compile(r"[\W_]+")


class SimilarWord(TypedDict):
    word: str
    score: Annotated[
        float, Field(description="The probability, by the model, that this word was meant.")
    ]
    known: Annotated[
        bool, Field(description="False for the word itself, if it is likely right but not listed.")
    ]


def suggest(vocabulary: Vocabulary, words: Sequence[str], limit: int) -> list[list[SimilarWord]]:
    is_plain = "".join(words).isalpha()
    keys = normal_form("\n".join(words).lower()).split("\n") if is_plain else list(map(_key, words))
    matches = vocabulary.listed.nearest(keys, max(limit, NEAR_WORDS))
    right, joined = _other_readings(vocabulary, keys, matches)
    matches = _first(matches, limit, slice(None))
    filled, right = matches.scores > 0, np.where(right > 0.5, right, 0)
    scores = matches.scores * (1 - np.maximum(right, joined))[:, None]
    known = vocabulary.words
    found = zip(matches.words[filled].tolist(), scores[filled].tolist(), strict=True)
    flat: list[SimilarWord] = [{"word": known[w], "score": s, "known": True} for w, s in found]
    ends = filled.sum(axis=1).cumsum().tolist()
    results = [flat[start:end] for start, end in pairwise([0, *ends])]
    for at in np.flatnonzero(right).tolist():
        itself: SimilarWord = {"word": words[at], "score": float(right[at]), "known": False}
        results[at] = [itself, *results[at][: limit - 1]]
    return results


def _first(matches: Matches, limit: int, rows: IntArray | slice) -> Matches:
    words, scores, nats = matches
    return Matches(words[rows, :limit], scores[rows, :limit], nats[rows, :limit])


def _key(word: str) -> str:
    return match_key(word) if word.isalnum() or any(map(str.isalnum, word)) else ""


def _other_readings(vocabulary: Vocabulary, keys: list[str], matches: Matches) -> FloatArray:
    """Give the probabilities that each word is unlisted but right, and that it is several."""
    nats, scores = matches.nats[:, 0], matches.scores[:, 0]
    is_form = vocabulary.forms.contain(*to_code_points(lookup_keys(keys)))
    # Most misspellings are one plain slip from a listed word, and need no closer look.
    clear = _CLEAR_STARTER_SCORE if vocabulary.offers_forms else _CLEAR_SCORE
    is_doubtful = is_form | (nats > _ONE_EDIT_NATS) | (scores < clear)
    if not vocabulary.offers_forms:
        is_doubtful &= nats > _VARIANT_NATS
    found, doubtful = np.zeros((2, len(keys))), []
    is_plain = np.fromiter((key.isalpha() and "ё" not in key for key in keys), bool, len(keys))
    for at in np.flatnonzero((nats > 0) & (is_doubtful | ~is_plain)).tolist():
        key = keys[at]
        if key.isalpha() or _MARKS.sub("", key).isalpha():
            if is_doubtful[at] or "ё" in key or key.endswith("'s"):
                doubtful.append(at)
        elif _is_another_code(key, vocabulary.words[matches.words[at, 0]].lower()):
            found[0, at] = _MAX_PROBABILITY
    nearest = _reusing(vocabulary, {keys[at]: at for at in doubtful}, matches)
    for start in range(0, len(doubtful), _WORDS_AT_ONCE):
        cancellation_point()
        block = doubtful[start : start + _WORDS_AT_ONCE]
        some = [keys[at] for at in block]
        found[:, block] = _as_corrected(vocabulary, some, scores[block], nearest)
        # Without a dictionary, there is too little to set against a clear match.
        found[0, block] *= bool(vocabulary.forms) | (scores[block] < _CLEAR_SCORE)
    return found.clip(max=_MAX_PROBABILITY).round(6)


def _reusing(vocabulary: Vocabulary, rows: dict[str, int], matches: Matches) -> Nearest:
    """Spare the corrector a second search for the words that have these rows of `matches`."""
    # A longer list was chosen among more candidates, and may begin otherwise.
    if matches.words.shape[1] > FEW_CANDIDATES:
        return vocabulary.listed.nearest

    def nearest(keys: Sequence[str], limit: int) -> Matches:
        places = np.array([rows.get(key, -1) for key in keys], np.int64)
        found = _first(matches, limit, places)
        if new := np.flatnonzero(places < 0).tolist():
            searched = vocabulary.listed.nearest([keys[at] for at in new], limit)
            for column, values in zip(found, searched, strict=True):
                column[new] = values
        return found

    return nearest


def _is_another_code(typed: str, nearest: str) -> bool:
    """Tell "rtx 4080" from "rtx 4070", but not "rtx4070" or "iphnoe 15" from their words."""
    closed = _SEPARATORS.sub("", nearest)
    codes = [part for part in typed.split() if _DIGITS.search(part) or ADDRESS_MARK.search(part)]
    return bool(codes) and (
        _DIGITS.findall(typed) != _DIGITS.findall(nearest)
        or any(_SEPARATORS.sub("", code) not in closed for code in codes)
    )


def _as_corrected(
    vocabulary: Vocabulary, keys: list[str], scores: FloatArray, nearest: Nearest
) -> FloatArray:
    """Give `_other_readings` by the corrector. A hyphenated word is right if its parts are."""
    tokens = read_tokens(vocabulary.listed, "\n".join(keys))
    reading = read(vocabulary, tokens)
    found, _, likeliest = propose(vocabulary, reading, nearest)
    rows, features = weigh(vocabulary, reading, found, likeliest)
    at, count = found.tokens[rows], len(tokens.keys)
    probabilities = vocabulary.ranker.probabilities(features, at)
    wrong = np.bincount(at, probabilities, count)
    joined = np.bincount(at, probabilities * (found.kinds[rows] == Kind.SPLIT), count)
    lines = np.cumsum([len(key) + 1 for key in keys]).searchsorted(tokens.starts, "right")
    is_real = reading.is_form | (tokens.words >= 0)
    right = (1 - wrong) / (1 + ~is_real * _LONE_WORD_ODDS * scores[lines] * wrong)
    # That nothing is near does not make a word of noise, or of what was too short to correct.
    is_plausible = vocabulary.trigrams.plausible(reading.spelling_costs, reading.lengths)
    right *= is_real | (is_plausible & (reading.lengths > 2) & ~reading.is_fixed)
    # A word that is listed but for a dropped ё is better given as it is listed.
    right *= (
        (tokens.words < 0) | tokens.is_part | np.array(["ё" in w for w in tokens.written], bool)
    )
    readings = np.array([[1.0], [0.0]]).repeat(len(keys), axis=1)
    np.minimum.at(readings[0], lines, right)
    np.maximum.at(readings[1], lines, joined * (joined > 0.5))
    return readings
