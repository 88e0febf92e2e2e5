"""Read whole texts with a lexicon: which states they hold, how much, and where."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Annotated
from weakref import WeakKeyDictionary, proxy

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from models.arrays import FloatArray
from models.cancellation import cancellation_point
from models.lexicon import context
from models.lexicon.context import Rules, find_spans
from models.lexicon.coverage import refusal
from models.lexicon.cues import HOMOGRAPHS
from models.lexicon.entries import Entries
from models.lexicon.model import Lexicon
from models.lexicon.tokens import token_pattern
from models.text import detect_language, identify_language, pieces
from models.text.layout import PIECE

_RULES = Rules()
# What a negated word gives to the opposite state. "Not bad" says less than "not good".
_NEGATED = 0.8
_NEGATED_NEGATIVE = 0.3
# Added to the weight of both poles, so that one word gives a polarity of about a third.
_POLARITY_PRIOR = 2.0
# Shares of a text's letters in words that the vectors hold. Above the first, the language is not
# looked at; below the second, a text without spans was not understood.
_WELL_HELD = 0.75
_BARELY_HELD = 0.3
_DIGITS = 4
# How far back an opening bracket is looked for, in characters.
_LONGEST_ASIDE = 500

_entries: WeakKeyDictionary[Lexicon, Entries] = WeakKeyDictionary()


class Span(TypedDict):
    start: int
    end: int
    state: Annotated[str, Field(description="The state of the words themselves, even if negated.")]
    weight: Annotated[float, Field(description="Above 0; about 1 for a typical example.")]
    negated: Annotated[
        bool, Field(description="If so, it counts toward the opposite state, or toward none.")
    ]


class Analysis(TypedDict):
    polarity: Annotated[
        float | None,
        Field(description="From -1 to 1. Null for a lexicon without `positive` and `negative`."),
    ]
    states: Annotated[
        dict[str, float] | None, Field(description="Each state's amount: the sum of its weights.")
    ]
    spans: Annotated[list[Span] | None, Field(description="In the order of the text.")]
    reason: Annotated[str | None, Field(description="Why the text was not read.")]


def analyze(
    lexicon: Lexicon, texts: Sequence[str], language: str | None = None, max_spans: int = 10_000
) -> list[Analysis]:
    if lexicon.coverage.covers(language) is False:
        return [_unread(language) for _ in texts]
    amounts = np.zeros((len(texts), len(lexicon.states)))
    letters = np.zeros((2, len(texts)))
    spans: list[list[Span]] = [[] for _ in texts]
    for group in _groups(texts):
        _read(lexicon, group, language, amounts, letters, spans, max_spans)

    polarities = [None] * len(texts)
    if lexicon.poles:
        positive, negative = (amounts[:, column] for column in lexicon.poles)
        balance = (positive - negative) / (positive + negative + _POLARITY_PRIOR)
        polarities = balance.round(_DIGITS).tolist()
    columns = polarities, amounts.round(_DIGITS).tolist(), spans
    states = lexicon.states
    results: list[Analysis] = [
        {"polarity": polarity, "states": dict(zip(states, row)), "spans": found, "reason": None}  # noqa: B905
        for polarity, row, found in zip(*columns, strict=True)
    ]
    total, held = letters
    for row in np.flatnonzero(held < _WELL_HELD * total).tolist():
        cancellation_point()
        guess, is_blank = identify_language(texts[row]), not amounts[row].any()
        code = language or guess.code
        if not lexicon.coverage.covers(code) and (language or guess.clear or is_blank):
            results[row] = _unread(code if language or guess.clear else None)
        elif is_blank and held[row] < _BARELY_HELD * total[row]:
            results[row] = _unread(None)
    return results


def _unread(language: str | None) -> Analysis:
    return {"polarity": None, "states": None, "spans": None, "reason": refusal(language)}


def _groups(texts: Sequence[str]) -> Iterator[list[tuple[int, int, str]]]:
    """Give pieces of the texts, each with its text's row and its offset, a few at a time."""
    group, size = [], 0
    for row, text in enumerate(texts):
        offset = 0
        for piece in (text,) if len(text) <= PIECE else _whole_sentences(text):
            group.append((row, offset, piece))
            offset += len(piece)
            size += len(piece) + 1
            if size >= PIECE:
                yield group
                cancellation_point()
                group, size = [], 0
    if group:
        yield group


def _whole_sentences(text: str) -> Iterator[str]:
    """Move each cut back to a full stop, so that it parts no negator from its word."""
    rest = ""
    for piece in pieces(text):
        end = piece.rfind(". ") + 1 or len(piece)
        yield rest + piece[:end]
        rest = piece[end:]
    yield rest


def _closes_brackets(run: str, text: str, start: int) -> bool:
    """Tell the end of "(see f(x))" from the smile of "спасибо))"."""
    reach = max(start - _LONGEST_ASIDE, 0), start
    return text.count("(", *reach) - text.count(")", *reach) >= len(run)


def _read(
    lexicon: Lexicon,
    group: list[tuple[int, int, str]],
    language: str | None,
    amounts: FloatArray,
    letters: FloatArray,
    spans: list[list[Span]],
    max_spans: int,
) -> None:
    """Add what the pieces hold to their texts' rows of `amounts`, `letters` and `spans`."""
    if (described := _entries.get(lexicon)) is None:
        described = _entries[lexicon] = Entries(proxy(lexicon))
    rows, offsets, texts = zip(*group, strict=True)
    # No token reaches across this separator.
    parts = token_pattern().split(" \0 ".join(texts))
    edges = np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()
    starts, ends = edges[:-1:2], edges[1::2]
    origins = np.array([0, *(len(text) + 3 for text in texts)]).cumsum()
    bounds = starts.searchsorted(origins)
    entries = described(parts[1::2])
    if len(doubted := entries[:, context.HOMOGRAPH].nonzero()[0]):
        held_in = (bounds.searchsorted(doubted, "right") - 1).tolist()
        code = cache(lambda piece: language or detect_language(texts[piece]) or "")
        for token, piece in zip(doubted.tolist(), held_in, strict=True):
            word = parts[2 * token + 1]
            if word[0] == ")":
                is_plain = _closes_brackets(word, texts[piece], starts[token] - origins[piece])
            else:
                is_plain = not {word, word.lower()}.isdisjoint(HOMOGRAPHS.get(code(piece), ()))
            if is_plain:
                entries[token, context.CUE] = entries[token, context.WEIGHTS :] = 0
    _, negative = poles = lexicon.poles or (-1, -1)
    (places, weights), counts = find_spans(entries, bounds, described.phrases, poles, _RULES)

    owners = np.array(rows)
    readers = owners.repeat(bounds[1:] - bounds[:-1])
    for sums, column in zip(letters, (context.LETTERS, context.HELD_LETTERS), strict=True):
        sums += np.bincount(readers, entries[:, column], len(sums))
    sizes = counts[1:] - counts[:-1]
    order = places[:, 0].argsort(kind="stable")
    (first, last, states, negated), weights = places[order].T, weights[order]
    targets = np.where(negated, lexicon.opposites[states], states)
    shares = np.where(negated, np.where(states == negative, _NEGATED_NEGATIVE, _NEGATED), 1)
    np.add.at(amounts, (owners.repeat(sizes), targets), weights * shares * (targets >= 0))

    shifts, names = (np.array(offsets) - origins[:-1]).repeat(sizes), lexicon.states
    columns = starts[first] + shifts, ends[last] + shifts, states, weights.round(_DIGITS), negated
    found: list[Span] = [
        {"start": start, "end": end, "state": names[state], "weight": weight, "negated": flag == 1}
        for start, end, state, weight, flag in zip(*(c.tolist() for c in columns), strict=True)
    ]
    for row, start, size in zip(rows, counts.tolist(), sizes.tolist(), strict=False):
        spans[row] += found[start : start + min(size, max_spans - len(spans[row]))]
