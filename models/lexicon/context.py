"""How negation, degree and contrast change the weight of the words in a sentence."""

from typing import NamedTuple

import numpy as np

from models.arrays import FloatArray, IntArray
from models.kernels import kernel, leaf_kernel
from models.kernels.hash_table import HashTable, position
from models.lexicon.cues import Cue

# An entry is a row of floats that says what a token or a phrase is. Its columns:
CUE = 0
# Its stem's number among those that phrases have, or 0.
STEM = 1
# How many letters it has, and how many of them are in a word that the vectors hold.
LETTERS = 2
HELD_LETTERS = 3
SHOUTED = 4
HOMOGRAPH = 5
COMPARES = 6
# Then the columns of its states, and their weights, which are 0 in spare places.
STATES = 7
MAX_STATES = 3
WEIGHTS = STATES + MAX_STATES
WIDTH = WEIGHTS + MAX_STATES

_NEGATORS = (Cue.NEGATOR.value, Cue.NEVER.value, Cue.NEGATOR_EITHER.value)
# The columns of `positive` and `negative`, or -1 twice.
Poles = tuple[int, int]


class Rules(NamedTuple):
    """Round figures: on rated reviews and tweets, halving or doubling any one changes little."""

    # How many words after a negator it may reach.
    scope: int = 4
    # How many words lie at most between a word and a RELIEF, a LOSS or a negator that follows it.
    short_scope: int = 3
    # The rest are factors of a word's weight.
    booster: float = 1.5
    dampener: float = 0.6
    softened: float = 0.8
    shouted: float = 1.3
    before_contrast: float = 0.4
    after_contrast: float = 1.2
    concession: float = 0.3
    unreal: float = 0.4
    question: float = 0.6
    exclamation: float = 1.4
    # The weight of `negative` for a negator that reaches no word with a state: "does not fit".
    lone_negator: float = 0.5
    excess: float = 0.8
    # A weaker word does not use up a negator, unless it is negative.
    negatable: float = 0.5


class Phrases(NamedTuple):
    """A trie. The edge with the key `node << 32 | stem` leads to its position plus one."""

    edges: HashTable
    # By edge: the phrase that ends there, or -1 in CUE.
    entries: FloatArray


class Spans(NamedTuple):
    # The first token, the last token, the state's column, and 1 if it is negated.
    places: IntArray
    weights: FloatArray


@kernel
def find_spans(
    entries: FloatArray, bounds: IntArray, phrases: Phrases, poles: Poles, rules: Rules
) -> tuple[Spans, IntArray]:
    """Read the texts whose tokens lie between the bounds. Give the spans, and their bounds."""
    room = MAX_STATES * len(entries)
    spans = Spans(np.empty((room, 4), np.int32), np.empty(room))
    counts = np.zeros(len(bounds), np.int64)
    ends = np.arange(len(entries))
    for text in range(len(bounds) - 1):
        at, end, count = bounds[text], bounds[text + 1], counts[text]
        _join_phrases(entries, at, end, phrases, ends)
        while at < end:
            at, count = _read_sentence(entries, ends, at, end, poles, rules, spans, count)
        counts[text + 1] = count
    return Spans(spans.places[: counts[-1]], spans.weights[: counts[-1]]), counts


@leaf_kernel
def _join_phrases(
    entries: FloatArray, first: int, end: int, phrases: Phrases, ends: IntArray
) -> None:
    """Give a phrase's first token the phrase's entry, and its last token in `ends`."""
    while first < end:
        edge = longest = -1
        for last in range(first, end):
            edge = position(phrases.edges, (edge + 1) << 32 | int(entries[last, STEM]))
            if edge < 0:
                break
            if phrases.entries[edge, CUE] >= 0:
                longest, ends[first] = edge, last
        if longest >= 0:
            cue = int(phrases.entries[longest, CUE])
            is_negated = cue == Cue.NONE and int(entries[first, CUE]) in _NEGATORS
            entries[first, CUE] = Cue.NEGATED_PHRASE.value if is_negated else cue
            for column in range(STATES, WIDTH):
                entries[first, column] = phrases.entries[longest, column]
        first = ends[first] + 1


@leaf_kernel
def _read_sentence(
    entries: FloatArray,
    ends: IntArray,
    at: int,
    end: int,
    poles: Poles,
    rules: Rules,
    spans: Spans,
    count: int,
) -> tuple[int, int]:
    """Add the spans of the sentence that starts at a token; give the next token and the count."""
    positive, negative = poles
    opening, sentence, clause, degree = count, 1.0, 1.0, 1.0
    # The negator that has reached no word yet, and how many more words it may reach.
    negator, reach = -1, 0
    # The clause's first token and first span.
    clause_start, clause_opening = at, count
    # The pole that a RELIEF or a LOSS negates, and up to which token.
    reversed_pole, reversed_until = -1, -1
    while True:
        cue, last = Cue.SENTENCE_END.value, at
        if at < end:
            cue, last = int(entries[at, CUE]), ends[at]
        after = last + 1
        ends_scope = Cue.CONJUNCTION <= cue <= Cue.QUESTION or cue == Cue.CONTRAST
        if negator >= 0 and (ends_scope or reach <= 0):
            # The "no" of "No, it is fine" negates nothing, but "geht nicht" ends in its negator.
            is_last = int(entries[negator, CUE]) == Cue.NEGATOR_EITHER and negator > clause_start
            is_lone = not _negates_earlier(entries, negator, rules, spans, clause_opening, count)
            if is_lone and negative >= 0 and (reach < rules.scope or is_last):
                weight = rules.lone_negator * sentence * clause
                count = _add(spans, count, negator, ends[negator], negative, False, weight)
            negator = -1
        if ends_scope:
            clause_start, clause_opening, reach, reversed_until = after, count, 0, -1
        if at >= end:
            return end, count

        following = int(entries[after, CUE]) if after < end else Cue.SENTENCE_END.value
        is_word_next = following in (Cue.NONE.value, Cue.BOOSTER.value, Cue.DAMPENER.value)
        modifies = is_word_next and entries[after, WEIGHTS] > 0
        has_state = entries[at, WEIGHTS] > 0
        if cue == Cue.EXCESS and (reach > 0 or negative < 0):
            cue = Cue.BOOSTER.value
        compares = entries[at, COMPARES] and (modifies or (cue == Cue.NONE and has_state))
        is_never = negator >= 0 and int(entries[negator, CUE]) == Cue.NEVER
        if compares and is_never:
            negator, reach, degree = -1, 0, rules.booster

        if cue in _NEGATORS:
            # A second negator repeats the first, as in "никогда не".
            negator, reach = negator if is_never else at, rules.scope + 1
        elif cue == Cue.NEGATED_PHRASE:
            cue, negator, reach = Cue.NONE.value, -1, 0
        elif cue == Cue.NEGATOR_AFTER:
            _negate(spans, clause_opening, count, at - 1)
        elif cue in (Cue.RELIEF.value, Cue.LOSS.value):
            if reach <= 0:
                reversed_pole = negative if cue == Cue.RELIEF else positive
                reversed_until = after + rules.short_scope
            # "Never fixed the problem" leaves the problem as it is.
            cue, reach = Cue.NONE.value, min(reach, 1)
        elif cue == Cue.CONTRAST:
            _scale(spans, opening, count, rules.before_contrast / sentence)
            sentence, clause = rules.after_contrast, 1.0
        elif cue == Cue.CONCESSION:
            clause = rules.concession
        elif cue == Cue.UNREAL:
            clause = rules.unreal
        elif cue == Cue.CLAUSE_END:
            clause = 1.0
        elif Cue.SENTENCE_END <= cue <= Cue.QUESTION:
            if cue != Cue.SENTENCE_END:
                factor = rules.question if cue == Cue.QUESTION else rules.exclamation
                _scale(spans, opening, count, factor)
            return after, count
        elif cue == Cue.EXCESS and is_word_next:
            weight = rules.excess * sentence * clause * degree
            if entries[after, STATES] == negative:
                weight = max(weight, rules.booster * sentence * clause * entries[after, WEIGHTS])
            count = _add(spans, count, at, ends[after], negative, False, weight)
            after = ends[after] + 1

        is_degree = cue in (Cue.BOOSTER.value, Cue.DAMPENER.value)
        negated = reach > 0 and (cue == Cue.NONE or (is_degree and not modifies))
        if at <= reversed_until and cue == Cue.NONE and _holds(entries, at, reversed_pole):
            negated, reversed_until = reach <= 0, -1
        factor = 1.0 if cue == Cue.SYMBOL else sentence * clause * (1.0 if is_degree else degree)
        factor *= rules.shouted if entries[at, SHOUTED] else 1.0
        for slot in range(MAX_STATES):
            state, weight = int(entries[at, STATES + slot]), entries[at, WEIGHTS + slot]
            # "Terribly good" holds nothing terrible, and "pretty bad" nothing pretty.
            if weight > 0 and not (is_degree and modifies and state in poles):
                count = _add(spans, count, at, last, state, negated, weight * factor)
        is_fault = has_state and entries[at, STATES] == negative
        if negated and not is_degree and (is_fault or entries[at, WEIGHTS] >= rules.negatable):
            # It may still reach the second word of "not good or cheap".
            negator, reach = -1, min(reach, 3)

        if cue == Cue.BOOSTER:
            # "Not very good" is milder than "not good".
            degree = rules.softened if reach > 0 else min(degree * rules.booster, rules.booster**2)
        elif cue == Cue.DAMPENER:
            degree = rules.dampener
        else:
            degree, reach = 1.0, reach - 1
        at = after


@leaf_kernel
def _holds(entries: FloatArray, at: int, state: int) -> bool:
    for slot in range(MAX_STATES):
        if entries[at, STATES + slot] == state and entries[at, WEIGHTS + slot] > 0:
            return True
    return False


@leaf_kernel
def _negates_earlier(
    entries: FloatArray, negator: int, rules: Rules, spans: Spans, start: int, end: int
) -> bool:
    """Give a negator that has reached no word the last span before it, if it is of that kind.

    One that follows a negated span only repeats its negator: "ничего плохого не скажу".
    """
    span = end - 1
    while span >= start and spans.places[span, 1] > negator:
        span -= 1
    if span < start or negator - spans.places[span, 1] > rules.short_scope + 1:
        return False
    if int(entries[negator, CUE]) == Cue.NEGATOR_EITHER:
        _negate(spans, start, span + 1, spans.places[span, 1])
    return spans.places[span, 3] == 1


@leaf_kernel
def _negate(spans: Spans, start: int, end: int, last: int) -> None:
    """Negate those of the latest spans that end at a token."""
    for span in range(max(start, end - MAX_STATES), end):
        spans.places[span, 3] |= spans.places[span, 1] == last


@leaf_kernel
def _add(
    spans: Spans, count: int, first: int, last: int, state: int, negated: bool, weight: float
) -> int:
    places = spans.places
    places[count, 0], places[count, 1] = first, last
    places[count, 2], places[count, 3] = state, negated
    spans.weights[count] = weight
    return count + 1


@leaf_kernel
def _scale(spans: Spans, start: int, end: int, factor: float) -> None:
    for span in range(start, end):
        spans.weights[span] *= factor
