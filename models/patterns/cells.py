"""What the cells of a trained map stand for, and which follows which."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Array, IntArray
from models.patterns.trie import Trie


@dataclass(frozen=True)
class CellStatistics:
    # For each cell; "" where it wins nothing, or no ending has a majority.
    patterns: list[str]
    # How many letters of the text each cell wins.
    wins: IntArray
    # Rows of a cell, the cell that won the next letter, and how often.
    transitions: IntArray

    @classmethod
    def of(cls, trie: Trie, winners: IntArray, cells: int) -> "CellStatistics":
        wins = np.bincount(winners[1:], trie.counts[1:], cells)
        inner = trie.depths > 1
        pairs, pair = np.unique(
            winners[trie.parents[inner]] * cells + winners[inner], return_inverse=True
        )
        steps = np.stack([*np.divmod(pairs, cells), np.bincount(pair, trie.counts[inner])], axis=1)
        return cls(
            find_patterns(trie, winners, wins), wins.astype(np.int64), steps.astype(np.int64)
        )

    def measure(self) -> dict[str, float]:
        cells = len(self.patterns)
        lengths = [len(pattern) for pattern in self.patterns]
        return {
            "cells": cells,
            "dead_cells": float(np.mean(self.wins == 0)),
            # As the paper counts them: the share of cells that merging removes.
            "duplicates": 1 - len(set(self.patterns) - {""}) / cells,
            "pattern_length": float(np.average(lengths, weights=self.wins)),
        }


def find_patterns(trie: Trie, winners: IntArray, wins: Array) -> list[str]:
    """Give each cell the longest suffix shared by most of the word prefixes that it wins."""
    patterns = [""] * len(wins)
    # The prefixes that still agree with their cell's pattern, read backwards.
    nodes, cells, counts = np.arange(1, len(trie)), winners[1:], trie.counts[1:]
    while len(nodes):
        keys, key = np.unique(cells << 32 | trie.letters[nodes], return_inverse=True)
        majority = 2 * np.bincount(key, counts) > wins[keys >> 32]
        for found in keys[majority].tolist():
            patterns[found >> 32] = chr(found & 0xFFFFFFFF) + patterns[found >> 32]
        going = majority[key] & (trie.depths[nodes] > 1)
        nodes, cells, counts = trie.parents[nodes[going]], cells[going], counts[going]
    return patterns
