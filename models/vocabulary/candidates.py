"""What each word of a text may stand for: a near word, several words, or one with the next."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from enum import IntEnum
from typing import TYPE_CHECKING, Any

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.kernels.code_points import from_code_points, to_code_points
from models.vocabulary.lookup import MAX_SPLIT_LETTERS, joined_hashes, splits, unshared_ends
from models.vocabulary.search import Matches, pair_costs
from models.vocabulary.tokens import Tokens
from models.vocabulary.word_list import with_umlauts

if TYPE_CHECKING:
    from models.vocabulary.index import Vocabulary

# As `WordList.nearest`.
Nearest = Callable[[Sequence[str], int], Matches]

NEAR_WORDS = 6
_MAX_NATS = 22.0
# A shorter word is too near to too many others.
_MIN_LETTERS = 3
# A word in capitals is taken for an abbreviation, up to this length.
_LONGEST_ABBREVIATION = 5
_DIGIT = re.compile(r"\d")


class Kind(IntEnum):
    NEAR = 0
    # A dictionary's form that is too rare to be listed.
    FORM = 1
    SPLIT = 2
    JOIN = 3
    HYPHENATE = 4


@dataclass(frozen=True)
class Reading:
    """What the vocabulary makes of each token as it stands."""

    tokens: Tokens
    lengths: IntArray
    is_form: Array
    # -log P by letter trigrams, and by the list where it has the word.
    spelling_costs: FloatArray
    costs: FloatArray
    is_title: Array
    is_upper: Array
    has_digit: Array
    # Never changed: an address, another script, "n't", "iPhone", "NASA".
    is_fixed: Array


@dataclass(frozen=True)
class Candidates:
    tokens: IntArray
    kinds: IntArray
    # The numbers of its first and last word, which are equal but for a split. -1 for a form.
    firsts: IntArray
    lasts: IntArray
    # -log P of its words, and of the slip.
    costs: FloatArray
    nats: FloatArray
    # Of a split, its cuts as bits; of a form, its position in `forms`.
    details: IntArray
    parts: IntArray
    shortest: IntArray
    # Typed letters after the common beginning: few suggest an ending that the list lacks.
    tails: IntArray
    # It is the typed word but for accents or umlauts.
    is_accented: IntArray


def _candidates(kind: Any, tokens: IntArray, **columns: Any) -> Array:
    """Give the fields of `Candidates` as the rows of a matrix, which holds 53-bit integers."""
    columns = {"tokens": tokens, "kinds": kind, "lasts": columns["firsts"], "parts": 1} | columns
    matrix = np.zeros((len(_FIELDS), len(tokens)))
    for name, column in columns.items() if len(tokens) else ():
        matrix[_FIELDS[name]] = column
    return matrix


_FIELDS = {field.name: row for row, field in enumerate(fields(Candidates))}


def read(vocabulary: Vocabulary, tokens: Tokens) -> Reading:
    count, written, keys = len(tokens.keys), tokens.written, tokens.keys
    lengths = np.diff(tokens.bounds)
    is_title = np.fromiter((word[0].isupper() for word in written), np.bool_, count)
    is_upper = np.fromiter(map(str.isupper, written), np.bool_, count) & (lengths > 1)
    has_digit = np.zeros(count, np.bool_)
    is_fixed = tokens.in_address | (lengths > MAX_SPLIT_LETTERS)
    is_plain = np.fromiter(map(str.isalpha, keys), np.bool_, count)
    is_plain &= np.fromiter(map(str.islower, written), np.bool_, count)
    for at in np.flatnonzero(~is_plain | (tokens.words < 0)).tolist():
        has_digit[at] = bool(_DIGIT.search(keys[at]))
        rest = written[at][1:]
        if rest != rest.lower() and not is_upper[at]:
            is_fixed[at] = True
        if tokens.words[at] < 0 and vocabulary.foreign_letter.search(keys[at]):
            is_fixed[at] = True
        # As in "ca n't", where a tokeniser has cut a word.
        if keys[at] == "n't":
            is_fixed[max(at - 1, 0) : at + 1] = True
    is_fixed |= is_upper & (lengths <= _LONGEST_ABBREVIATION)
    spelling_costs = vocabulary.trigrams.costs(tokens.points, tokens.bounds)
    return Reading(
        tokens,
        lengths,
        vocabulary.forms.contain(tokens.points, tokens.bounds),
        spelling_costs,
        vocabulary.listed.cost_of(tokens.words, spelling_costs),
        is_title,
        is_upper,
        has_digit,
        is_fixed,
    )


def propose(
    vocabulary: Vocabulary, reading: Reading, nearest: Nearest | None = None
) -> tuple[Candidates, list[str], IntArray]:
    """Give the candidates by token, the forms among them, and each token's likeliest word."""
    tokens, listed = reading.tokens, vocabulary.listed
    is_free, is_listed = ~reading.is_fixed, tokens.words >= 0
    unlisted = np.flatnonzero(is_free & ~is_listed & (reading.lengths >= _MIN_LETTERS))
    is_free &= ~reading.has_digit
    likeliest, forms = tokens.words.copy(), list[str]()
    found = [_rivals(vocabulary, tokens, np.flatnonzero(is_free & is_listed))]
    found.append(_joins(vocabulary, tokens, is_free & ~tokens.is_part))
    if len(unlisted):
        keys = [tokens.keys[at] for at in unlisted.tolist()]
        rows, costs = splits(*to_code_points(keys), listed.table.table, listed.costs)
        at, cuts, firsts, lasts, parts, shortest = rows.T
        columns = {"firsts": firsts, "lasts": lasts, "parts": parts, "shortest": shortest}
        found.append(_candidates(Kind.SPLIT, unlisted[at], costs=costs, details=cuts, **columns))
        unlisted = unlisted[is_free[unlisted]]
        nearest = nearest or listed.nearest
        found.append(_near_words(vocabulary, reading, unlisted, likeliest, nearest))
        if vocabulary.offers_forms and len(unknown := unlisted[~reading.is_form[unlisted]]):
            near_forms, forms = _near_forms(vocabulary, tokens, unknown)
            found.append(near_forms)
    matrix = np.concatenate(found, axis=1)
    matrix = matrix[:, matrix[0].argsort(kind="stable")]
    by_name = dict(zip(_FIELDS, matrix.astype(np.int64), strict=True))
    by_name |= {name: matrix[_FIELDS[name]] for name in ("costs", "nats")}
    return Candidates(**by_name), forms, likeliest


def _rivals(vocabulary: Vocabulary, tokens: Tokens, chosen: IntArray) -> Array:
    rows, words, nats = vocabulary.rivals.of(tokens.words[chosen])
    return _listed_words(vocabulary, tokens, chosen[rows], words, nats, np.zeros(len(rows)))


def _near_words(
    vocabulary: Vocabulary,
    reading: Reading,
    chosen: IntArray,
    likeliest: IntArray,
    nearest: Nearest,
) -> Array:
    tokens = reading.tokens
    keys = [tokens.keys[at] for at in chosen.tolist()]
    words, scores, nats = nearest(keys, NEAR_WORDS)
    sure = (scores[:, 0] > 0.5) & ~reading.is_form[chosen]
    likeliest[chosen[sure]] = words[sure, 0]
    kept = (scores > 0) & (nats < _MAX_NATS) & vocabulary.listed.is_usual[words]
    is_accented = words == vocabulary.listed.find_accented(keys)[:, None]
    # "Tuer" is "Tür", although "teuer" is as near.
    kept &= is_accented | ~is_accented[:, :1]
    columns = chosen[kept.nonzero()[0]], words[kept], nats[kept], is_accented[kept]
    return _listed_words(vocabulary, tokens, *columns)


def _listed_words(
    vocabulary: Vocabulary, tokens: Tokens, chosen: IntArray, words: IntArray, nats: FloatArray,
    is_accented: Array,
) -> Array:  # fmt: skip
    listed = vocabulary.listed
    kept = vocabulary.is_offered[words]
    chosen, words, index = chosen[kept], words[kept], listed.index
    tails = unshared_ends(tokens.points, tokens.bounds, chosen, index.points, index.bounds, words)
    return _candidates(
        Kind.NEAR, chosen, firsts=words, costs=listed.costs[words], nats=nats[kept],
        shortest=listed.lengths[words], tails=tails, is_accented=is_accented[kept],
    )  # fmt: skip


def _near_forms(
    vocabulary: Vocabulary, tokens: Tokens, chosen: IntArray
) -> tuple[Array, list[str]]:
    keys = [tokens.keys[at] for at in chosen.tolist()]
    typed = to_code_points(keys)
    which, *near = vocabulary.forms.neighbours(*typed)
    respelt = [at for at, key in enumerate(keys) if with_umlauts(key) != key]
    forms = from_code_points(*near) + [with_umlauts(keys[at]) for at in respelt]
    which, (points, bounds) = np.append(which, np.array(respelt, np.int64)), to_code_points(forms)
    is_form = vocabulary.forms.contain(points, bounds)
    rare = np.flatnonzero(is_form & (vocabulary.listed.find(points, bounds) < 0))
    found = _candidates(
        Kind.FORM, chosen[which[rare]], firsts=-1, details=rare, shortest=np.diff(bounds)[rare],
        costs=vocabulary.trigrams.costs(points, bounds)[rare],
        nats=pair_costs(*typed, which, points, bounds, vocabulary.listed.channel)[rare],
        tails=unshared_ends(*typed, which[rare], points, bounds, rare),
        is_accented=rare >= len(forms) - len(respelt),
    )  # fmt: skip
    return found, forms


def _joins(vocabulary: Vocabulary, tokens: Tokens, is_free: Array) -> Array:
    listed, lengths = vocabulary.listed, np.diff(tokens.bounds)
    firsts = np.flatnonzero(tokens.linked[:-1] & is_free[:-1] & is_free[1:])
    joined = listed.find_hashes(joined_hashes(tokens.points, tokens.bounds, firsts).ravel())
    rows = np.flatnonzero(joined >= 0)
    chosen, words = firsts[rows // 2], joined[rows]
    return _candidates(
        Kind.JOIN + rows % 2, chosen, firsts=words, costs=listed.costs[words],
        shortest=np.minimum(lengths[chosen], lengths[chosen + 1]),
    )  # fmt: skip
