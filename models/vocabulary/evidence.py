"""The figures by which a candidate is weighed against leaving its word as it is."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.vocabulary.candidates import Candidates, Kind, Reading

if TYPE_CHECKING:
    from models.vocabulary.index import Vocabulary

FEATURES = 39
_LONGEST_QUERY = 6
# A word this short beside a number is likely a model's name or a unit, as in "rtx 4080".
_LONGEST_UNIT = 4
# A capitalised word that is further from any other is likely a name, also where a sentence begins.
_MAX_TITLE_NATS = 10.0


def weigh(
    vocabulary: Vocabulary, reading: Reading, found: Candidates, likeliest: IntArray
) -> tuple[IntArray, FloatArray]:
    """Give the candidates that may be chosen, and a row of features for each."""
    tokens, at, kinds = reading.tokens, found.tokens, found.kinds
    is_join, is_split = kinds >= Kind.JOIN, kinds == Kind.SPLIT
    last = at + is_join
    before = np.where(tokens.linked[at - 1], likeliest[at - 1], -1)
    after = np.where(tokens.linked[last], likeliest.take(last + 1, mode="clip"), -1)
    own, own_last = tokens.words[at], tokens.words[last]
    # Within the two typed words of a join, or the two words of a split.
    inner = np.where(is_join, own, np.where(found.parts == 2, found.firsts, -1))
    lifts, seen = vocabulary.pairs.lifts(
        np.concatenate([before, found.lasts, before, own_last, inner]),
        np.concatenate([found.firsts, after, own, after, np.where(is_join, own_last, found.lasts)]),
    )
    lifts, seen = lifts.reshape(5, -1), seen.reshape(5, -1)
    own_costs = reading.costs[at] + is_join * reading.costs[last]
    gains = np.minimum(np.maximum(own_costs - found.costs - found.nats, -20), 30)
    context = lifts[0] + lifts[1] - lifts[2] - lifts[3] + np.where(is_join, -1, 1) * lifts[4]
    is_listed = (own >= 0) & (own_last >= 0)

    # The text itself must speak for changing a real word or a name, and a code is only ever cut.
    is_supported = seen[0] | seen[1] | (is_split & seen[4])
    is_real = is_listed & ~is_join
    allowed = is_supported | ~(is_real | _may_be_name(vocabulary, reading)[at])
    allowed &= ~is_real | (context > 0)
    # "Jon Smyth" is no slip for "John Smith".
    is_name = vocabulary.is_name[found.firsts] & (found.is_accented == 0)
    is_name |= (found.nats > _MAX_TITLE_NATS) & (not vocabulary.capitalises_nouns)
    allowed &= ~(reading.is_title[at] & is_name)
    is_compound = vocabulary.opens_compound[found.firsts] & vocabulary.closes_compound[found.lasts]
    allowed &= ~(reading.has_digit[at] | is_split & is_compound) | seen[4]

    lengths = reading.lengths[at]
    columns = [
        gains, context, np.minimum(found.costs, 45), found.nats, np.minimum(own_costs, 60),
        reading.spelling_costs[at] / (lengths + 1), np.log(lengths), np.log(found.shortest),
        np.minimum(found.parts, 5), np.minimum(found.tails, 4), own >= 0, own_last >= 0,
        reading.is_form[at] & reading.is_form[last], reading.is_title[at], reading.is_title[last],
        tokens.opens_sentence[at], tokens.is_part[at], before >= 0, after >= 0,
        kinds == Kind.FORM, is_split, is_join, kinds == Kind.HYPHENATE, found.is_accented,
        np.minimum(tokens.sentence_lengths[at], _LONGEST_QUERY + 1), *lifts, *seen,
    ]  # fmt: skip
    rows = np.flatnonzero(allowed)
    size = np.log(len(vocabulary.listed))
    traits = size, bool(vocabulary.forms), bool(vocabulary.pairs), vocabulary.capitalises_nouns
    features = np.empty((len(rows), FEATURES))
    features[:, : len(columns)] = np.array(columns, float).T[rows]
    features[:, len(columns) :] = traits
    return rows, features


def _may_be_name(vocabulary: Vocabulary, reading: Reading) -> Array:
    def beside(marked: Array) -> Array:
        found = np.zeros_like(marked)
        found[:-1] = linked & marked[1:]
        found[1:] |= linked & marked[:-1]
        return found

    linked = reading.tokens.linked[:-1]
    is_unit = beside(reading.has_digit) & (reading.lengths <= _LONGEST_UNIT)
    if vocabulary.capitalises_nouns:
        return is_unit
    is_title = reading.is_title & ~(reading.is_upper & beside(reading.is_upper))
    return is_unit | is_title & (~reading.tokens.opens_sentence | beside(is_title))
