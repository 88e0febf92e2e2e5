"""A trained model: the map, what its cells stand for, and the segmenter."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress, islice, pairwise
from math import isqrt
from typing import Any

import numpy as np

from models.arrays import Array, pack_strings
from models.cancellation import cancellation_point
from models.kernels.code_points import code_points
from models.patterns.cells import CellStatistics
from models.patterns.graph import Graph
from models.patterns.letters import LONGEST_WORD, Alphabet, between_graphemes, letter_runs
from models.patterns.segmenter import Segmenter
from models.patterns.som import RecursiveMap
from models.patterns.supervised import PREFIX, SupervisedSegmenter
from models.weights import Weights, require


@dataclass(frozen=True)
class PatternModel:
    map: RecursiveMap
    statistics: CellStatistics
    segmenter: Segmenter | SupervisedSegmenter
    stored: Weights

    @classmethod
    def of(
        cls, som: RecursiveMap, statistics: CellStatistics, segmenter: dict[str, Array]
    ) -> "PatternModel":
        arrays = {
            "alphabet": som.alphabet.points,
            "roots": som.roots,
            "error_weights": np.array([som.alpha, som.beta], np.float64),
            "patterns": pack_strings(statistics.patterns),
            "wins": statistics.wins,
            "step_cells": statistics.transitions[:, :2].astype(np.int16),
            "step_counts": statistics.transitions[:, 2].astype(np.uint32),
        }
        return cls.load(Weights(arrays | segmenter))

    @classmethod
    def load(cls, weights: Weights) -> "PatternModel":
        read = partial(weights.array, low=0)
        alphabet = Alphabet(read("alphabet", None, dtype=np.int32, high=sys.maxunicode))
        require(len(alphabet.points), "alphabet")
        patterns = weights.strings("patterns", LONGEST_WORD)
        cells = len(patterns)
        require(cells and isqrt(cells) ** 2 == cells, "patterns")
        roots = read("roots", cells, alphabet.bits + cells, dtype=np.uint8)
        alpha, beta = read("error_weights", 2, dtype=np.float64, high=100).tolist()
        pairs = read("step_cells", None, 2, dtype=np.int64, high=cells - 1)
        transitions = np.column_stack([pairs, read("step_counts", len(pairs), dtype=np.int64)])
        segmenter = Segmenter.load(weights)
        is_supervised = bool(weights.arrays_under(PREFIX))
        return cls(
            RecursiveMap(alphabet, roots, alpha, beta),
            CellStatistics(patterns, read("wins", cells, dtype=np.int64), transitions),
            SupervisedSegmenter.load(weights, segmenter) if is_supervised else segmenter,
            weights,
        )

    def save(self) -> Weights:
        return self.stored

    @cached_property
    def graph(self) -> Graph:
        return Graph.of(self.statistics)

    def segment(self, words: Sequence[str]) -> list[list[str]]:
        """Cut words into parts that join to them. What is not a letter is a part of its own."""
        found = [letter_runs(word) for word in words]
        boundaries = iter(self.segmenter.boundaries([run for runs in found for run, _ in runs]))
        segments = []
        for word, runs in zip(words, found, strict=True):
            cuts: set[int] = set()
            for run, origins in runs:
                # Where a long run is read in pieces, their shared edge cancels.
                cuts ^= {origins[0], origins[-1]}
                next(boundaries)
                cuts.update(compress(origins[1:-1], list(islice(boundaries, len(run) - 1))))
            edges = sorted(between_graphemes(word, cuts) | {0, len(word)})
            segments.append([word[start:end] for start, end in pairwise(edges)])
        return segments

    def trace(self, words: Sequence[str]) -> list[list[dict[str, Any]]]:
        """Give each character's winning cell and its pattern; nulls outside the alphabet."""
        found = [letter_runs(word) for word in words]
        distinct = sorted({run for runs in found for run, _ in runs})
        known = self.map.alphabet.places(code_points("".join(distinct))) >= 0
        cells = iter(np.where(known, self.map.read(distinct)[0], -1).tolist())
        winners = {run: list(islice(cells, len(run))) for run in distinct}
        traces = []
        for word, runs in zip(words, found, strict=True):
            cancellation_point()
            at = {i: cell for run, ids in runs for i, cell in zip(ids, winners[run], strict=False)}
            traces.append([self._step(letter, at.get(i, -1)) for i, letter in enumerate(word)])
        return traces

    def _step(self, letter: str, cell: int) -> dict[str, Any]:
        if cell < 0:
            return {"letter": letter, "cell": None, "pattern": None}
        pattern = self.statistics.patterns[cell] or None
        return {"letter": letter, "cell": list(divmod(cell, self.map.side)), "pattern": pattern}
