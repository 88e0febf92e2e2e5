"""Correct texts: choose each word's candidate, and write it in the typed word's letter case."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Annotated

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from models.arrays import Array, FloatArray, IntArray
from models.cancellation import cancellation_point
from models.errors import TooLargeError
from models.text import pieces
from models.vocabulary.candidates import Candidates, Kind, Reading, propose, read
from models.vocabulary.evidence import weigh
from models.vocabulary.index import Vocabulary
from models.vocabulary.keyboards import ByScript, layout_edits
from models.vocabulary.tokens import read_tokens

# Texts are read together, or in pieces, this many characters at a time. Short slips have a dozen
# candidates each, and a block of them takes some 30 MB.
_BLOCK = 8_000
# Of one text: three times what the longest has if a learner wrote it. Edits take far more memory
# than the words that they mend.
MAX_EDITS = 120_000
# Below this, a word is left as it is even though it is surely wrong.
_MIN_PROBABILITY = 0.4
# Two forms of one word differ in so many last letters, after a stem of at least so many.
_ENDING = 2
_MIN_STEM = 6
_MIN_NATS_SAVED = 2.0
# start, end, replacement, probability
_Found = tuple[int, int, str, float]


class Edit(TypedDict):
    start: int
    end: int
    original: str
    replacement: str
    probability: Annotated[float, Field(description="That the replacement is what was meant.")]


class Correction(TypedDict):
    text: str
    edits: Annotated[list[Edit], Field(description="In order. Offsets are into the text as sent.")]


def correct(
    vocabulary: Vocabulary, texts: Sequence[str], by_script: ByScript | None = None
) -> list[Correction]:
    """`by_script` gives the vocabularies in which to look up words typed in the wrong layout."""
    edits: list[list[Edit]] = [[] for _ in texts]
    for block in _blocks(texts):
        cancellation_point()
        joined = "\n".join(piece for _, _, piece in block)
        starts = [0, *accumulate(len(piece) + 1 for _, _, piece in block)]
        found = _edits(vocabulary, joined, by_script or (lambda _: vocabulary))
        for start, end, replacement, probability in found:
            at = bisect_right(starts, start) - 1
            number, offset, _ = block[at]
            edits[number].append(
                {
                    "start": start - starts[at] + offset,
                    "end": end - starts[at] + offset,
                    "original": joined[start:end],
                    "replacement": replacement,
                    "probability": round(probability, 4),
                }
            )
            if len(edits[number]) > MAX_EDITS:
                raise TooLargeError(
                    f"texts: one has more than {MAX_EDITS:,} misspellings. Send it in parts."
                )
    return [
        {"text": _apply(text, own), "edits": own} for text, own in zip(texts, edits, strict=True)
    ]


def _blocks(texts: Sequence[str]) -> Iterator[list[tuple[int, int, str]]]:
    """Group pieces, each with its text's number and its offset in that text."""
    block, size = [], 0
    for number, text in enumerate(texts):
        offset = 0
        for piece in pieces(text, _BLOCK):
            block.append((number, offset, piece))
            offset += len(piece)
            size += len(piece) + 1
            if size >= _BLOCK:
                yield block
                block, size = [], 0
    if block:
        yield block


def _apply(text: str, edits: list[Edit]) -> str:
    parts, done = list[str](), 0
    for edit in edits:
        parts += text[done : edit["start"]], edit["replacement"]
        done = edit["end"]
    return "".join([*parts, text[done:]])


def _edits(vocabulary: Vocabulary, text: str, by_script: ByScript) -> Iterator[_Found]:
    tokens = read_tokens(vocabulary.listed, text)
    if not tokens.keys:
        return
    reading = read(vocabulary, tokens)
    lines = _unreadable_lines(vocabulary, reading, text)
    layouts = list(layout_edits(text, lines, by_script)) if lines else []
    for start, end, _, _ in layouts:
        reading.is_fixed[slice(*tokens.starts.searchsorted([start, end]))] = True
    found, forms, likeliest = propose(vocabulary, reading)
    rows, features = weigh(vocabulary, reading, found, likeliest)
    probabilities = vocabulary.ranker.probabilities(features, found.tokens[rows])
    chosen = _chosen(probabilities, found.tokens[rows])
    picked = [_same_ending(vocabulary, found, forms, row) for row in rows[chosen].tolist()]
    spellings = [
        (*written_out(vocabulary, reading, found, forms, row), probability)
        for row, probability in zip(picked, probabilities[chosen].tolist(), strict=True)
    ]
    done = 0
    # A join takes the next word, whose own edit then lapses.
    for edit in sorted(layouts + spellings):
        if edit[0] >= done and edit[2] != text[edit[0] : edit[1]]:
            done = edit[1]
            yield edit


def _chosen(probabilities: FloatArray, tokens: IntArray) -> Array:
    """Mark each token's likeliest candidate, if it is likelier than the word as typed."""
    best = np.zeros(tokens.max(initial=0) + 1)
    np.maximum.at(best, tokens, probabilities)
    as_typed = 1 - np.bincount(tokens, probabilities, len(best))
    return (probabilities == best[tokens]) & (best > np.maximum(as_typed, _MIN_PROBABILITY))[tokens]


def _same_ending(vocabulary: Vocabulary, found: Candidates, forms: list[str], row: int) -> int:
    """Prefer a rare form of the chosen word, if it is nearer to the typed one."""
    if not forms or found.kinds[row] != Kind.NEAR:
        return row
    word, most = vocabulary.words[found.firsts[row]].lower(), found.nats[row] - _MIN_NATS_SAVED
    for other in range(*found.tokens.searchsorted([found.tokens[row], found.tokens[row] + 1])):
        if found.kinds[other] == Kind.FORM and found.nats[other] < most:
            stem = forms[found.details[other]][:-_ENDING]
            if len(stem) >= _MIN_STEM and word.startswith(stem):
                return other
    return row


def _unreadable_lines(vocabulary: Vocabulary, reading: Reading, text: str) -> list[tuple[int, int]]:
    tokens = reading.tokens
    is_word = (tokens.words >= 0) | reading.is_form | reading.has_digit
    is_word |= vocabulary.trigrams.plausible(reading.spelling_costs, reading.lengths)
    lines, end = [], -1
    for start in tokens.starts[np.flatnonzero(~is_word)].tolist():
        if start > end:
            end = text.find("\n", start) % (len(text) + 1)
            lines.append((text.rfind("\n", 0, start) + 1, end))
    return lines


def written_out(
    vocabulary: Vocabulary, reading: Reading, found: Candidates, forms: list[str], row: int
) -> tuple[int, int, str]:
    tokens, at, kind = reading.tokens, int(found.tokens[row]), int(found.kinds[row])
    typed, detail = tokens.written[at], int(found.details[row])
    start, end = int(tokens.starts[at]), int(tokens.ends[at])
    if kind >= Kind.JOIN:
        link = "-" if kind == Kind.HYPHENATE else ""
        second = tokens.written[at + 1]
        second = second if link or (typed.isupper() and second.isupper()) else second.lower()
        return start, int(tokens.ends[at + 1]), typed + link + second
    if kind == Kind.SPLIT:
        # The cuts count the key's letters, which are fewer where accents were typed apart.
        key = tokens.keys[at]
        letters = typed if len(typed) == len(key) else _in_case_of(typed, key)
        cuts = [place for place in range(len(key)) if detail >> place & 1]
        return start, end, " ".join(letters[a:b] for a, b in pairwise([0, *cuts, len(letters)]))
    word = forms[detail] if kind == Kind.FORM else vocabulary.words[found.firsts[row]]
    # A German noun's capital is part of its spelling.
    return start, end, _in_case_of(typed, word if vocabulary.capitalises_nouns else word.lower())


def _in_case_of(typed: str, word: str) -> str:
    if len(typed) > 1 and typed.isupper():
        return word.upper()
    return word[0].title() + word[1:] if typed[0].isupper() else word
