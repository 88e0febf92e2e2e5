"""Learn a language's morphs from its distinct words, with no examples.

This is incremental EM with leave-one-out counts. Every substring is a candidate in every role. A
word is segmented with the counts of the other words, never its own, so only shared morphs survive.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import FloatArray, IntArray
from models.kernels import kernel
from models.kernels.code_points import to_code_points
from models.patterns.lattice import ROLES, STEM, add_new_morphs, forward_backward, span_table
from models.patterns.letters import LONGEST_WORD
from models.patterns.trie import build_trie, spell_nodes
from models.training.run import Run

_ROUNDS = 8
_LONGEST_AFFIX = 4
_SHORTEST_STEM = 3
# By role, the Dirichlet process's weight of unseen morphs: only stems are an open class.
_CONCENTRATION = np.array([30.0, 30_000, 30, 30])
# By role, d in the discounted count c²/(c + d), so that an affix needs many words behind it.
_DISCOUNT = np.array([10, 0.3, 10, 10])
# By role, the parameter of a new morph's geometric length.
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
# Morphs with a lower discounted count are not kept.
_MIN_COUNT = 0.05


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
    points, starts = to_code_points(words)
    frequencies = (np.bincount(points) / len(points))[points]
    # A substring is a prefix of a suffix, so this trie numbers every span of every word.
    trie, spans = build_trie([word[start:] for word in words for start in range(len(word))])
    counts = np.zeros((len(trie), ROLES), np.float32)
    own = np.zeros((len(spans), ROLES), np.float32)
    cuts = np.zeros(len(points))

    lengths = _length_chances()
    transitions, scale = _TRANSITIONS, 1 / _CONCENTRATION
    for round_ in range(_ROUNDS):
        # In the first round the counts are ignored, or the first words would decide everything.
        count_scales = (lengths > 0) * scale * (round_ > 0)
        novelty = lengths * _CONCENTRATION * scale
        used = _update_counts(
            starts, frequencies, spans, counts, own, count_scales, novelty, transitions, cuts
        )
        used += _TRANSITIONS
        transitions = used / used.sum(1, keepdims=True)
        scale = 1 / (used.sum(0)[:ROLES] + _CONCENTRATION)
        if round_ > 1 and run.expired:
            break

    weights = counts.clip(0) ** 2 / (counts.clip(0) + _DISCOUNT.astype(np.float32))
    weights[trie.depths < _SHORTEST_STEM, STEM] = 0
    kept = np.flatnonzero(weights.max(1) >= _MIN_COUNT)
    novelty = lengths * _CONCENTRATION * scale
    return Morphs(spell_nodes(trie, kept), weights[kept] * scale, novelty, transitions), cuts


def _length_chances() -> FloatArray:
    length = np.arange(LONGEST_WORD + 1)[:, None]
    stem = np.arange(ROLES) == STEM
    shortest = np.where(stem, _SHORTEST_STEM, 1)
    allowed = (length >= shortest) & (stem | (length <= _LONGEST_AFFIX))
    return allowed * _STOP * (1 - _STOP) ** (length - shortest)


@kernel
def _update_counts(
    starts: IntArray,
    frequencies: FloatArray,
    morphs: IntArray,
    counts: FloatArray,
    own: FloatArray,
    count_scales: FloatArray,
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
                    weight = count * count / (count + _DISCOUNT[role])
                    spans[start, end, role] += weight * count_scales[end - start, role]
                span += 1
        forward_backward(spans, size, transitions, cuts[left:right], used)
        for start in range(size):
            for end in range(start + 1, size + 1):
                for role in range(ROLES):
                    counts[morphs[first], role] += spans[start, end, role] - own[first, role]
                    own[first, role] = spans[start, end, role]
                first += 1
    return used
