"""The map as a table: from a cell and a letter to the cell that usually wins next.

A step of the map is a product with all its weights, and a step here is one look-up. Each arc also
carries what the training words say of it: how likely its letter is, and a boundary before it.
"""

from typing import NamedTuple

import numpy as np

from models.arrays import FloatArray, IntArray
from models.kernels import kernel
from models.patterns.trie import find_child

# The back-off state, used where a cell has no arc for a letter.
ANY = 0
START = 1
# Cell i is state FIRST_CELL + i.
FIRST_CELL = 2
# Pseudo-counts that shrink each arc's boundary rate toward the average.
_SMOOTHING = 2
# The back-off weight, by which the probability is multiplied when ANY is used.
_UNSEEN_ARC = 0.02
# The probability of a letter that training never saw.
UNSEEN_LETTER = 1e-6


class Automaton(NamedTuple):
    # state << 32 | letter, ascending
    keys: IntArray
    targets: IntArray
    letter_chances: FloatArray
    cut_chances: FloatArray


def learn_automaton(
    points: IntArray, starts: IntArray, winners: IntArray, cuts: FloatArray
) -> Automaton:
    """Tabulate the winners and boundary chances of the letters of distinct words."""
    targets = winners + FIRST_CELL
    states = np.roll(targets, 1)
    states[starts[:-1]] = START
    inner = np.tile(states != START, 2)
    keys, arcs = np.unique(np.concatenate([states << 32 | points, points]), return_inverse=True)
    uses = np.bincount(arcs)

    pairs, votes = np.unique(arcs << 32 | np.tile(targets, 2), return_counts=True)
    pairs = pairs[np.lexsort((-votes, pairs >> 32))]
    usual = pairs[np.searchsorted(pairs >> 32, np.arange(len(keys)))] & 0xFFFFFFFF

    cut, chances = np.bincount(arcs, np.tile(cuts, 2) * inner), np.bincount(arcs, inner)
    average = cut.sum() / max(chances.sum(), 1)
    return Automaton(
        keys,
        usual.astype(np.int32),
        (uses / np.bincount(keys >> 32, uses)[keys >> 32]).astype(np.float32),
        ((cut + _SMOOTHING * average) / (chances + _SMOOTHING)).astype(np.float32),
    )


@kernel
def walk(automaton: Automaton, points: IntArray, starts: IntArray) -> tuple[FloatArray, FloatArray]:
    """Give the chance of a boundary before each letter, and each word's log-likelihood."""
    cuts, likelihoods = np.zeros(len(points)), np.zeros(len(starts) - 1)
    for word in range(len(starts) - 1):
        state = START
        for position in range(starts[word], starts[word + 1]):
            arc, chance = find_child(automaton.keys, state, points[position]), 1.0
            if arc < 0:
                arc, chance = find_child(automaton.keys, ANY, points[position]), _UNSEEN_ARC
            if arc < 0:
                state, chance = ANY, chance * UNSEEN_LETTER
            else:
                state, chance = automaton.targets[arc], chance * automaton.letter_chances[arc]
                cuts[position] = automaton.cut_chances[arc]
            likelihoods[word] += np.log(chance)
    return cuts, likelihoods
