"""One pass of vector quantisation, with the late scaling of each position's step."""

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.kernels import vector_kernel

# The rules for a step's size: the plain rate, or one of the late distances.
EARLY = 0
DIVERGENCE = 1
DIVERGENCE_COSINE = 2
L1_COSINE = 3
# As the distance nears zero, a step still goes at most this share of the way to the word.
_LONGEST_STEP = 0.5


@vector_kernel
def late_steps(
    word: FloatArray, prototype: FloatArray, cosine: float, rate: float, rule: int, extent: float
) -> FloatArray:
    """Give each position's rate × (1 - max(div) / 2 - div(i) / 2) / distance.

    div(i) = (u - v) log(u / v), on values mapped from ±`extent` into (0, 1).
    """
    divergences, l1 = np.empty(len(word)), 0.0
    for position in range(len(word)):
        u = min(max(0.5 + word[position] / (2 * extent), 0.01), 0.99)
        v = min(max(0.5 + prototype[position] / (2 * extent), 0.01), 0.99)
        divergences[position] = (u - v) * np.log(u / v)
        l1 += abs(u - v)
    distance = l1 if rule == L1_COSINE else divergences.sum()
    if rule != DIVERGENCE:
        distance /= max(1 + cosine, 1e-9)
    steps = rate * (1 - divergences.max() / 2 - divergences / 2) / max(distance, 1e-9)
    return np.minimum(np.maximum(steps, 0.0), _LONGEST_STEP)


@vector_kernel
def _move(
    word: FloatArray, prototype: FloatArray, cosine: float, rate: float, rule: int, extent: float
) -> None:
    """Pull the prototype, or push it if `rate` is negative."""
    if rule == EARLY:
        steps = np.full(len(word), abs(rate))
    else:
        steps = late_steps(word, prototype, cosine, abs(rate), rule, extent)
    for position in range(len(word)):
        prototype[position] += (
            np.sign(rate) * steps[position] * (word[position] - prototype[position])
        )


@vector_kernel
def run_pass(
    vectors: FloatArray,
    members: Array,
    turns: IntArray,
    prototypes: FloatArray,
    owners: IntArray,
    gates: tuple[float, float],
    rate: float,
    rule: int,
    extent: float,
) -> None:
    """Move `prototypes` in place. Each turn is a word, and one of its states to pull."""
    pull_below, push_above = gates
    cosines = np.empty(len(prototypes))
    for turn in range(len(turns)):
        row, state = turns[turn, 0], turns[turn, 1]
        word, own, rival = vectors[row], -1, -1
        for index in range(len(prototypes)):
            dot, square = 0.0, 1e-18
            for position in range(len(word)):
                dot += word[position] * prototypes[index, position]
                square += prototypes[index, position] ** 2
            cosines[index] = dot / np.sqrt(square)
            if owners[index] == state and (own < 0 or cosines[index] > cosines[own]):
                own = index
            if not members[row, owners[index]] and (rival < 0 or cosines[index] > cosines[rival]):
                rival = index
        if cosines[own] < pull_below:
            _move(word, prototypes[own], cosines[own], rate, rule, extent)
        if rival >= 0 and cosines[rival] > min(push_above, cosines[own]):
            _move(word, prototypes[rival], cosines[rival], -rate, rule, extent)
