"""The graph of patterns: cells with one pattern are one node, and an edge says what follows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from models.arrays import FloatArray, IntArray
from models.patterns.cells import CellStatistics


@dataclass(frozen=True)
class Graph:
    # Commonest first, with the number of letters that each one's cells win.
    patterns: list[str]
    counts: IntArray
    # Edges, the most travelled first. A weight is the share of the target's letters that
    # follow the source, as a cell's recurrent weights are the mean of what came before it.
    sources: IntArray
    targets: IntArray
    weights: FloatArray

    @classmethod
    def of(cls, statistics: CellStatistics) -> "Graph":
        # Cells without a pattern share the last node, which is then dropped.
        totals: dict[str, int] = {}
        for pattern, wins in zip(statistics.patterns, statistics.wins.tolist(), strict=True):
            if pattern and wins:
                totals[pattern] = totals.get(pattern, 0) + wins
        patterns = sorted(totals, key=lambda pattern: (-totals[pattern], pattern))
        counts = np.array([totals[pattern] for pattern in patterns], np.int64)
        ids, size = {pattern: node for node, pattern in enumerate(patterns)}, len(patterns)
        nodes = np.array([ids.get(pattern, size) for pattern in statistics.patterns])
        ends, uses = nodes[statistics.transitions[:, :2]], statistics.transitions[:, 2]
        kept = (ends < size).all(axis=1) & (uses > 0)
        pairs, pair = np.unique(ends[kept] @ [size, 1], return_inverse=True)
        followed = np.bincount(pair, uses[kept])
        order = np.argsort(-followed, kind="stable")
        sources, targets = np.divmod(pairs[order], max(size, 1))
        return cls(patterns, counts, sources, targets, followed[order] / counts[targets])

    def above(self, threshold: float) -> "Graph":
        kept = self.weights >= threshold
        return replace(
            self, sources=self.sources[kept], targets=self.targets[kept], weights=self.weights[kept]
        )

    def edges(self, limit: int | None = None) -> list[tuple[int, int, float]]:
        columns = self.sources, self.targets, self.weights
        return list(zip(*(column[:limit].tolist() for column in columns), strict=True))

    def to_json(self) -> dict[str, list[dict[str, Any]]]:
        nodes = enumerate(zip(self.patterns, self.counts.tolist(), strict=True))
        return {
            "nodes": [{"id": id_, "pattern": name, "count": count} for id_, (name, count) in nodes],
            "edges": [{"source": u, "target": v, "weight": share} for u, v, share in self.edges()],
        }

    def to_pajek(self) -> str:
        # Patterns are letters and apostrophes, so double quotes need no escape.
        lines = [f"*Vertices {len(self.patterns)}"]
        lines += [f'{node} "{pattern}"' for node, pattern in enumerate(self.patterns, 1)]
        lines += ["*Arcs", *(f"{u + 1} {v + 1} {weight:.6g}" for u, v, weight in self.edges())]
        return "\n".join(lines) + "\n"
