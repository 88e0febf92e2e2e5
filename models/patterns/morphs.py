"""Learn a language's morphs from its distinct words, with no examples.

Every substring is a candidate in every role. A word is read with the counts that the other words
gave, never its own, so a morph lives only if words share it, and stems that take the same
endings support each other.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import FloatArray, IntArray
from models.kernels import kernel
from models.patterns.lattice import ROLES, STEM, add_new_morphs, span_table, weigh_readings
from models.patterns.letters import LONGEST_WORD, lay_out
from models.patterns.trie import build_trie, spell_nodes
from models.training.run import Run

_ROUNDS = 8
_LONGEST_AFFIX, _SHORTEST_STEM = 4, 3
# By role. The weight of the morphs not yet seen: stems are an open class, and affixes are not.
_OPENNESS = np.array([30.0, 30_000, 30, 30])
# A count c weighs c²/(c + doubt), so an affix needs many words behind it.
_DOUBT = np.array([10, 0.3, 10, 10])
# The chance that a new morph stops at each letter.
_STOP = np.array([0.5, 0.2, 0.5, 0.5])
# Where training starts, from and to prefix, stem, suffix, ending and edge. Zeros stay zeros.
_TRANSITIONS = np.array(
    [
        [0.1, 0.9, 0, 0, 0],
        [0.02, 0.03, 0.3, 0.4, 0.25],
        [0.02, 0.03, 0.25, 0.7, 0],
        [0, 0, 0, 0, 1],
        [0.3, 0.7, 0, 0, 0],
    ]
)
# Morphs that weigh less than this many words are not kept.
_FAINTEST = 0.05


@dataclass(frozen=True)
class Morphs:
    spellings: list[str]
    # P(morph | role), less the part that `novelty` gives.
    chances: FloatArray
    # By length and role: the chance of a new morph, before its letters are drawn.
    novelty: FloatArray
    transitions: FloatArray


def learn_morphs(words: Sequence[str], run: Run) -> tuple[Morphs, FloatArray]:
    """Give the morphs, and the chance of a boundary before each letter of the joined words."""
    points, starts = lay_out(words)
    frequencies = (np.bincount(points) / len(points))[points]
    # A substring is a beginning of a tail, so this trie numbers every span of every word.
    trie, spans = build_trie([word[start:] for word in words for start in range(len(word))])
    counts = np.zeros((len(trie), ROLES), np.float32)
    own = np.zeros((len(spans), ROLES), np.float32)
    cuts = np.zeros(len(points))

    lengths = _length_chances()
    transitions, scale = _TRANSITIONS, 1 / _OPENNESS
    for round_ in range(_ROUNDS):
        # In the first round no count is believed, or the first words would decide everything.
        believed = (lengths > 0) * scale * (round_ > 0)
        novelty = lengths * _OPENNESS * scale
        used = _reread(
            starts, frequencies, spans, counts, own, believed, novelty, transitions, cuts
        )
        used += _TRANSITIONS
        transitions = used / used.sum(1, keepdims=True)
        scale = 1 / (used.sum(0)[:ROLES] + _OPENNESS)
        if round_ > 1 and run.expired:
            break

    weights = counts.clip(0) ** 2 / (counts.clip(0) + _DOUBT.astype(np.float32))
    weights[trie.depths < _SHORTEST_STEM, STEM] = 0
    kept = np.flatnonzero(weights.max(1) >= _FAINTEST)
    novelty = lengths * _OPENNESS * scale
    return Morphs(spell_nodes(trie, kept), weights[kept] * scale, novelty, transitions), cuts


def _length_chances() -> FloatArray:
    length = np.arange(LONGEST_WORD + 1)[:, None]
    stem = np.arange(ROLES) == STEM
    shortest = np.where(stem, _SHORTEST_STEM, 1)
    allowed = (length >= shortest) & (stem | (length <= _LONGEST_AFFIX))
    return allowed * _STOP * (1 - _STOP) ** (length - shortest)


@kernel
def _reread(
    starts: IntArray,
    frequencies: FloatArray,
    morphs: IntArray,
    counts: FloatArray,
    own: FloatArray,
    believed: FloatArray,
    novelty: FloatArray,
    transitions: FloatArray,
    cuts: FloatArray,
) -> FloatArray:
    """Replace each word's share of the counts in turn, and give the transitions used.

    `morphs` and `own` have a row for each span, in order of word, start and end.
    """
    spans, used = span_table(), np.zeros_like(transitions)
    first = 0
    for word in range(len(starts) - 1):
        left, right = starts[word], starts[word + 1]
        size = right - left
        add_new_morphs(spans, frequencies[left:right], novelty)
        span = first
        for start in range(size):
            for end in range(start + 1, size + 1):
                for role in range(ROLES):
                    count = max(counts[morphs[span], role] - own[span, role], 0.0)
                    weight = count * count / (count + _DOUBT[role])
                    spans[start, end, role] += weight * believed[end - start, role]
                span += 1
        weigh_readings(spans, size, transitions, cuts[left:right], used)
        for start in range(size):
            for end in range(start + 1, size + 1):
                for role in range(ROLES):
                    counts[morphs[first], role] += spans[start, end, role] - own[first, role]
                    own[first, role] = spans[start, end, role]
                first += 1
    return used
