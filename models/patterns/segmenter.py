"""Find the boundaries of morphemes. A linear model weighs three features of each gap."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from models.arrays import Array, FloatArray, IntArray, pack_strings
from models.cancellation import cancellation_point
from models.kernels import kernel
from models.kernels.code_points import to_code_points
from models.patterns.automaton import ANY, UNSEEN_LETTER, Automaton, learn_automaton, walk
from models.patterns.lattice import ROLES, add_new_morphs, forward_backward, span_table
from models.patterns.letters import LONGEST_WORD
from models.patterns.morphs import Morphs
from models.patterns.trie import build_trie, find_child, spell_nodes
from models.weights import Weights, require

# The weights of the columns of `Segmenter.evidence`, one set for all languages.
VOTES = np.array([0.4, 0.7, 0.9])
BIAS = 1.5
# An ending that fewer words share says little about what comes before it.
_MIN_ENDING_COUNT = 2
# In nats; above the logarithm of any alphabet's size.
_MAX_ENTROPY = 20
# Runs of letters weighed between two cancellation points.
_CHUNK_RUNS = 2000


class PrefixTable(NamedTuple):
    """Strings as a trie, with a row of values for each node; zeros between the strings."""

    keys: IntArray
    values: FloatArray

    @classmethod
    def of(cls, strings: list[str], values: FloatArray) -> "PrefixTable":
        trie, reached = build_trie(strings)
        rows = np.zeros((len(trie), values.shape[1]), np.float32)
        rows[reached[to_code_points(strings)[1][1:] - 1]] = values
        return cls(trie.keys, rows)


def learn_segmenter(
    words: Sequence[str], morphs: Morphs, cuts: FloatArray, winners: IntArray
) -> dict[str, Array]:
    """Give a segmenter's arrays; `cuts` and `winners` are for the letters of the joined words."""
    backward, _ = build_trie([word[::-1] for word in words])
    counts = backward.counts
    below = np.bincount(backward.parents[1:], xlogy(counts, counts)[1:], len(backward))
    entropies = (xlogy(counts, counts) - below) / counts
    shared = 1 + np.flatnonzero(counts[1:] >= _MIN_ENDING_COUNT)
    automaton = learn_automaton(*to_code_points(words), winners, cuts)
    return {
        "morphs": pack_strings(morphs.spellings),
        # Fourth roots, since most chances are too small for float16.
        "morph_roots": (morphs.chances**0.25).astype(np.float16),
        "novelty": morphs.novelty,
        "transitions": morphs.transitions,
        "endings": pack_strings(spell_nodes(backward, shared)),
        "entropies": entropies[shared, None].clip(0).astype(np.float16),
        "last_letter_entropy": entropies[:1].clip(0),
        **{f"arc_{name}": array for name, array in automaton._asdict().items()},
    }


@dataclass(frozen=True)
class Segmenter:
    morphs: PrefixTable
    novelty: FloatArray
    transitions: FloatArray
    # Spelled backwards, with the entropy of the letter that comes before each.
    endings: PrefixTable
    automaton: Automaton

    @classmethod
    def load(cls, weights: Weights) -> "Segmenter":
        read = partial(weights.array, dtype=np.float32, low=0, high=1)
        morphs = weights.strings("morphs", LONGEST_WORD)
        endings = weights.strings("endings", LONGEST_WORD)
        require(all(morphs) and all(endings), "morphs")
        backward = PrefixTable.of(endings, read("entropies", len(endings), 1, high=_MAX_ENTROPY))
        backward.values[0] = read("last_letter_entropy", 1, high=_MAX_ENTROPY)
        keys = weights.array("arc_keys", None, dtype=np.int64, low=0)
        return cls(
            PrefixTable.of(morphs, read("morph_roots", len(morphs), ROLES) ** 4),
            read("novelty", LONGEST_WORD + 1, ROLES, dtype=np.float64),
            read("transitions", ROLES + 1, ROLES + 1, dtype=np.float64),
            backward,
            Automaton(
                keys,
                read("arc_targets", len(keys), dtype=np.int32, high=2**30),
                read("arc_letter_chances", len(keys)),
                read("arc_cut_chances", len(keys)),
            ),
        )

    def evidence(self, runs: Sequence[str]) -> FloatArray:
        """Weigh a boundary before each letter of the joined runs, which are LONGEST_WORD at most.

        The columns are the log-odds by the morphs, the log-odds by the map's cell, and the rise
        in branching entropy when the word is read backwards up to there.
        """
        points, starts = to_code_points(runs)
        by_morphs = _read_morphs(
            points, starts, self.morphs, self.novelty, self.transitions, self.automaton
        )
        chances = np.stack([by_morphs, walk(self.automaton, points, starts)[0]], axis=1).clip(0, 1)
        # Smoothed, so that no one kind of evidence can outvote the other two.
        odds = np.log((chances + 0.01) / (1.01 - chances))
        return np.column_stack([odds, _entropy_rises(points, starts, self.endings)])

    def boundaries(self, runs: Sequence[str]) -> list[bool]:
        found: list[bool] = []
        for start in range(0, len(runs), _CHUNK_RUNS):
            cancellation_point()
            evidence = self.evidence(runs[start : start + _CHUNK_RUNS])
            found += ((evidence * VOTES).sum(1) + BIAS > 0).tolist()
        return found


@kernel
def _read_morphs(
    points: IntArray,
    starts: IntArray,
    morphs: PrefixTable,
    novelty: FloatArray,
    transitions: FloatArray,
    automaton: Automaton,
) -> FloatArray:
    cuts, frequencies = np.zeros(len(points)), np.zeros(len(points))
    for position in range(len(points)):
        arc = find_child(automaton.keys, ANY, points[position])
        frequencies[position] = automaton.letter_chances[arc] if arc >= 0 else UNSEEN_LETTER
    spans, used = span_table(), np.zeros_like(transitions)
    for word in range(len(starts) - 1):
        left, right = starts[word], starts[word + 1]
        add_new_morphs(spans, frequencies[left:right], novelty)
        for start in range(right - left):
            node = 0
            for end in range(start + 1, right - left + 1):
                node = find_child(morphs.keys, node, points[left + end - 1])
                if node < 0:
                    break
                for role in range(ROLES):
                    spans[start, end, role] += morphs.values[node, role]
        forward_backward(spans, right - left, transitions, cuts[left:right], used)
    return cuts


@kernel
def _entropy_rises(points: IntArray, starts: IntArray, endings: PrefixTable) -> FloatArray:
    rises = np.zeros(len(points))
    for word in range(len(starts) - 1):
        node, after = 0, endings.values[0, 0]
        for position in range(starts[word + 1] - 1, starts[word] - 1, -1):
            node = find_child(endings.keys, node, points[position])
            entropy = endings.values[node, 0] if node >= 0 else np.float32(0)
            rises[position], after = entropy - after, entropy
    return rises
