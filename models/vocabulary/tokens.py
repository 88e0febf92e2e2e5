"""A text's words as arrays, with what a corrector must leave alone."""

import re
from dataclasses import dataclass

import numpy as np

from models.arrays import Array, IntArray
from models.kernels.code_points import code_points, to_code_points
from models.text import word_spans
from models.vocabulary.word_list import WordList, lookup_keys

# Marks of a link, an address, a path, a tag or an identifier, which protect all up to the spaces.
ADDRESS_MARK = re.compile(r"[@#/\\_=<>{}$%^|~+`]|&\w|[.:](?<=\w[.:])[a-zA-Z0-9]|\((?<=\w\()\)")
_PART = re.compile(r"[^-‐‑]+")
_POSSESSIVE = ("'s", "’s", "'S", "’S")
_SPACES = code_points(" \xa0")
_WHITE_SPACE = code_points(" \xa0\t\r\n")
_SENTENCE_ENDS = code_points(".!?…:\n")


@dataclass(frozen=True)
class Tokens:
    starts: IntArray
    ends: IntArray
    written: list[str]
    keys: list[str]
    points: IntArray
    bounds: IntArray
    # Each one's number in the list, or -1.
    words: IntArray
    # One space parts it from the next.
    linked: Array
    # It is part of a hyphenated word, or the stem of a possessive, that is not listed whole.
    is_part: Array
    in_address: Array
    opens_sentence: Array
    # In words. A short one is likely a query.
    sentence_lengths: IntArray


def read_tokens(listed: WordList, text: str) -> Tokens:
    spans = word_spans(text)
    written = [text[start:end] for start, end in spans]
    keys = lookup_keys(written)
    points, bounds = to_code_points(keys)
    words = listed.find(points, bounds)
    is_part = np.zeros(len(keys), np.bool_)
    compounds = [at for at in np.flatnonzero(words < 0).tolist() if _is_compound(keys[at])]
    if compounds:
        spans, is_part = _with_parts(text, spans, compounds)
        written = [text[start:end] for start, end in spans]
        keys = lookup_keys(written)
        points, bounds = to_code_points(keys)
        words = listed.find(points, bounds)

    starts, ends = np.array(spans, np.int64).reshape(-1, 2).T
    characters = code_points(text + "\n")
    linked = (np.append(starts[1:], -1) == ends + 1) & _among(characters[ends], _SPACES)
    blanks = np.flatnonzero(_among(characters, _WHITE_SPACE))
    addresses = np.zeros(len(blanks), np.bool_)
    addresses[blanks.searchsorted([mark.start() for mark in ADDRESS_MARK.finditer(text)])] = True
    sentence = np.flatnonzero(_among(characters, _SENTENCE_ENDS)).searchsorted(starts)
    return Tokens(
        starts, ends, written, keys, points, bounds, words, linked, is_part,
        in_address=addresses[blanks.searchsorted(starts)],
        opens_sentence=sentence != np.append(-1, sentence[:-1]),
        sentence_lengths=np.bincount(sentence)[sentence],
    )  # fmt: skip


def _among(points: IntArray, few: IntArray) -> Array:
    return (few[:, None] == points).any(axis=0)


def _is_compound(key: str) -> bool:
    return ("-" in key or key.endswith("'s")) and key.replace("-", "").replace("'", "").isalpha()


def _with_parts(
    text: str, spans: list[tuple[int, int]], compounds: list[int]
) -> tuple[list[tuple[int, int]], Array]:
    found: list[tuple[int, int]] = []
    parts: list[int] = []
    done = 0
    for at in compounds:
        found += spans[done:at]
        start, end = spans[at]
        for part in _PART.finditer(text, start, end - 2 * text.endswith(_POSSESSIVE, start, end)):
            parts.append(len(found))
            found.append(part.span())
        done = at + 1
    found += spans[done:]
    is_part = np.zeros(len(found), np.bool_)
    is_part[parts] = True
    return found, is_part
