"""Find the boundaries of morphemes. Three kinds of evidence vote on each gap between letters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from models.arrays import Array, FloatArray, IntArray, pack_strings
from models.kernels import kernel
from models.patterns.automaton import ANY, UNSEEN_LETTER, Automaton, learn_automaton, walk
from models.patterns.lattice import ROLES, add_new_morphs, span_table, weigh_readings
from models.patterns.letters import LONGEST_WORD, lay_out
from models.patterns.morphs import Morphs
from models.patterns.stored import require, stored_array, stored_strings
from models.patterns.trie import build_trie, find_child, spell_nodes
from models.weights import Weights

# The weights of the columns of `Segmenter.evidence`, one set for all languages.
VOTES = np.array([0.4, 0.7, 0.9])
BIAS = 1.5
# An ending that fewer words share says little about what comes before it.
_FEWEST_SHARERS = 2


class Table(NamedTuple):
    """Strings as a trie, with a row of values for each node; zeros between the strings."""

    keys: IntArray
    values: FloatArray

    @classmethod
    def of(cls, strings: list[str], values: FloatArray) -> "Table":
        trie, reached = build_trie(strings)
        rows = np.zeros((len(trie), values.shape[1]), np.float32)
        rows[reached[lay_out(strings)[1][1:] - 1]] = values
        return cls(trie.keys, rows)


def learn_segmenter(
    words: Sequence[str], morphs: Morphs, cuts: FloatArray, winners: IntArray
) -> dict[str, Array]:
    """Give a segmenter's arrays; `cuts` and `winners` are for the letters of the joined words."""
    backward, _ = build_trie([word[::-1] for word in words])
    counts = backward.counts
    below = np.bincount(backward.parents[1:], xlogy(counts, counts)[1:], len(backward))
    entropies = (xlogy(counts, counts) - below) / counts
    shared = 1 + np.flatnonzero(counts[1:] >= _FEWEST_SHARERS)
    automaton = learn_automaton(*lay_out(words), winners, cuts)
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
    morphs: Table
    novelty: FloatArray
    transitions: FloatArray
    # Spelled backwards, with the entropy of the letter that comes before each.
    endings: Table
    automaton: Automaton

    @classmethod
    def load(cls, weights: Weights) -> "Segmenter":
        morphs, endings = stored_strings(weights, "morphs"), stored_strings(weights, "endings")
        require(all(morphs) and all(endings), "morphs")
        roots = stored_array(weights, "morph_roots", np.float32, len(morphs), ROLES, most=1)
        entropies = stored_array(weights, "entropies", np.float32, len(endings), 1, most=20)
        backward = Table.of(endings, entropies)
        backward.values[0] = stored_array(weights, "last_letter_entropy", np.float32, 1, most=20)
        keys = stored_array(weights, "arc_keys", np.int64, None)
        return cls(
            Table.of(morphs, roots**4),
            stored_array(weights, "novelty", np.float64, LONGEST_WORD + 1, ROLES, most=1),
            stored_array(weights, "transitions", np.float64, ROLES + 1, ROLES + 1, most=1),
            backward,
            Automaton(
                keys,
                stored_array(weights, "arc_targets", np.int32, len(keys), most=2**30),
                stored_array(weights, "arc_letter_chances", np.float32, len(keys), most=1),
                stored_array(weights, "arc_cut_chances", np.float32, len(keys), most=1),
            ),
        )

    def evidence(self, runs: Sequence[str]) -> FloatArray:
        """Weigh a boundary before each letter of the joined runs, which are LONGEST_WORD at most.

        The columns are the log-odds by the morphs, the log-odds by the map's cell, and the rise
        in branching entropy when the word is read backwards up to there.
        """
        points, starts = lay_out(runs)
        by_morphs = _read_morphs(
            points, starts, self.morphs, self.novelty, self.transitions, self.automaton
        )
        chances = np.stack([by_morphs, walk(self.automaton, points, starts)[0]], axis=1).clip(0, 1)
        # Bounded, so that no one vote is final.
        odds = np.log((chances + 0.01) / (1.01 - chances))
        return np.column_stack([odds, _entropy_rises(points, starts, self.endings)])

    def boundaries(self, runs: Sequence[str]) -> list[bool]:
        return ((self.evidence(runs) * VOTES).sum(1) + BIAS > 0).tolist()


@kernel
def _read_morphs(
    points: IntArray,
    starts: IntArray,
    morphs: Table,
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
        weigh_readings(spans, right - left, transitions, cuts[left:right], used)
    return cuts


@kernel
def _entropy_rises(points: IntArray, starts: IntArray, endings: Table) -> FloatArray:
    rises = np.zeros(len(points))
    for word in range(len(starts) - 1):
        node, after = 0, endings.values[0, 0]
        for position in range(starts[word + 1] - 1, starts[word] - 1, -1):
            node = find_child(endings.keys, node, points[position])
            entropy = endings.values[node, 0] if node >= 0 else np.float32(0)
            rises[position], after = entropy - after, entropy
    return rises
