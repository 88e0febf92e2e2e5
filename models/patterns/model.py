"""A trained model: the map, what its cells stand for, and the segmenter."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, islice, pairwise
from math import isqrt
from typing import Any

import numpy as np

from models.arrays import Array, pack_strings
from models.patterns.graph import Graph
from models.patterns.letters import Alphabet, code_points, letter_runs
from models.patterns.segmenter import Segmenter
from models.patterns.som import RecursiveMap
from models.patterns.stored import require, stored_array, stored_strings
from models.patterns.survey import Survey
from models.weights import Weights


@dataclass(frozen=True)
class PatternModel:
    map: RecursiveMap
    survey: Survey
    segmenter: Segmenter
    stored: Weights

    @classmethod
    def of(cls, som: RecursiveMap, survey: Survey, segmenter: dict[str, Array]) -> "PatternModel":
        arrays = {
            "alphabet": som.alphabet.points,
            "roots": som.roots,
            "error_weights": np.array([som.alpha, som.beta], np.float64),
            "patterns": pack_strings(survey.patterns),
            "wins": survey.wins,
            "step_cells": survey.steps[:, :2].astype(np.int16),
            "step_counts": survey.steps[:, 2].astype(np.uint32),
        }
        return cls.load(Weights(arrays | segmenter))

    @classmethod
    def load(cls, weights: Weights) -> "PatternModel":
        alphabet = Alphabet(stored_array(weights, "alphabet", np.int32, None, most=0x10FFFF))
        require(len(alphabet.points), "alphabet")
        patterns = stored_strings(weights, "patterns")
        cells = len(patterns)
        require(cells and isqrt(cells) ** 2 == cells, "patterns")
        roots = stored_array(weights, "roots", np.uint8, cells, alphabet.bits + cells, most=255)
        alpha, beta = stored_array(weights, "error_weights", np.float64, 2, most=100).tolist()
        pairs = stored_array(weights, "step_cells", np.int64, None, 2, most=cells - 1)
        steps = np.column_stack([pairs, stored_array(weights, "step_counts", np.int64, len(pairs))])
        return cls(
            RecursiveMap(alphabet, roots, alpha, beta),
            Survey(patterns, stored_array(weights, "wins", np.int64, cells), steps),
            Segmenter.load(weights),
            weights,
        )

    def save(self) -> Weights:
        return self.stored

    @cached_property
    def graph(self) -> Graph:
        return Graph.of(self.survey)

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
            segments.append([word[a:b] for a, b in pairwise(sorted(cuts | {0, len(word)}))])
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
            at = {i: cell for run, ids in runs for i, cell in zip(ids, winners[run], strict=False)}
            traces.append([self._step(letter, at.get(i, -1)) for i, letter in enumerate(word)])
        return traces

    def _step(self, letter: str, cell: int) -> dict[str, Any]:
        if cell < 0:
            return {"letter": letter, "cell": None, "pattern": None}
        pattern = self.survey.patterns[cell] or None
        return {"letter": letter, "cell": list(divmod(cell, self.map.side)), "pattern": pattern}
