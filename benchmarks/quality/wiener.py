"""How good the spanning trees are: `python -m benchmarks.quality.wiener DATA`."""

import gzip
import sys
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import igraph
import numpy as np
import orjson

from models.starters.catalogue import load_starter
from models.wiener.features import graph_of, sentence_vectors
from models.wiener.graphs import describe_edges, describe_points
from models.wiener.passage import read_passage

TREES = ("minimum_spanning_tree", "greedy_tree", "best_tree")


def texts_of(data: Path, name: str) -> list[str]:
    with gzip.open(data / f"{name}.jsonl.gz") as lines:
        return [orjson.loads(line)["text"] for line in lines]


def word_edges(text: str) -> list[list[int]]:
    """List the edges of a text's connected word graph, for tools that need them."""
    passage = read_passage(text, None)
    starts, neighbours = graph_of(passage).incidence
    cliques = np.split(neighbours, starts[1:-1])[passage.vertex_count :]
    pairs = {pair for words in cliques for pair in combinations(sorted(words.tolist()), 2)}
    return [list(pair) for pair in sorted(pairs)]


def optimum(count: int, edges: list[list]) -> float:
    """Find the least Wiener index of any spanning tree, by dynamic programming over subsets."""
    weights = np.full((count, count), np.inf)
    for tail, head, weight in edges:
        weights[tail, head] = weights[head, tail] = weight
    # By subset and root: the least cost of a tree's edges, without and with the one above it.
    rooted, hung = np.full((2, 1 << count, count), np.inf)
    subsets = np.arange(1 << count)
    for subset in range(1, 1 << count):
        size = subset.bit_count()
        if size == 1:
            rooted[subset, subset.bit_length() - 1] = 0
        else:
            branches = subsets[1:subset][subsets[1:subset] & ~subset == 0]
            rooted[subset] = (rooted[subset ^ branches] + hung[branches]).min(axis=0)
        if size < count:
            hung[subset] = (rooted[subset] + weights * size * (count - size)).min(axis=1)
    return float(rooted[-1, 0])


def small_graphs(kind: str, number: int = 150) -> Iterator[tuple[int, list[list]]]:
    random = np.random.default_rng(2024)
    for _ in range(number):
        count = int(random.integers(6, 12))
        pairs = list(combinations(range(count), 2))
        if kind == "points in a square":
            points = random.random((count, 2))
            yield count, [[u, v, float(np.linalg.norm(points[u] - points[v]))] for u, v in pairs]
            continue
        if kind == "sparse":
            backbone = {(int(random.integers(v)), v) for v in range(1, count)}
            pairs = [pair for pair in pairs if pair in backbone or random.random() < 0.3]
        yield count, [[u, v, float(random.uniform(1, 10))] for u, v in pairs]


def against_the_optimum() -> None:
    print("| Graphs | Spanning tree | Greedy | Best | Best, worst case | Best is optimal |")
    print("|---|---|---|---|---|---|")
    for kind in ("sparse", "complete", "points in a square"):
        rows = []
        for count, edges in small_graphs(kind):
            result, least = describe_edges(edges, True), optimum(count, edges)
            rows.append([result[name]["wiener_index"] / least - 1 for name in TREES])
        excess = np.array(rows)
        assert excess.min() > -1e-9
        means = " | ".join(f"{abs(mean):.3%}" for mean in excess.mean(axis=0))
        best = excess[:, -1]
        print(f"| {kind} | {means} | {abs(best.max()):.2%} | {np.mean(best < 1e-9):.0%} |")


def on_real_texts(data: Path) -> None:
    vectors = load_starter("vectors")
    print(
        "\n| Texts | Count | Word tree: mean gain | Largest | Sentence tree: mean gain | Largest |"
    )
    print("|---|---|---|---|---|---|")
    checked = 0
    for name, step in (
        ("informativeness/en-articles", 3),
        ("informativeness/ru-articles", 1),
        ("authorship/en-novels", 10),
        ("authorship/ru-prose", 16),
    ):
        gains = []
        for whole in texts_of(data, name)[::step]:
            text = " ".join(whole.split(" ")[:3000])
            passage = read_passage(text, None)
            if len(passage.lengths) < 3:
                continue
            edges = word_edges(text)
            points = sentence_vectors(passage, vectors).tolist()
            results = describe_edges(edges, True), describe_points(points, True)
            assert results[0]["wiener_index"] == np.sum(igraph.Graph(edges).distances()) // 2
            checked += 1
            gains.append(
                [
                    1 - r["best_tree"]["wiener_index"] / r["greedy_tree"]["wiener_index"]
                    for r in results
                ]
            )
        cells = " | ".join(f"{part.mean():.2%} | {part.max():.2%}" for part in np.array(gains).T)
        print(f"| {name.partition('/')[2]} | {len(gains)} | {cells} |")
    print(f"\nThe Wiener index equals igraph's on all {checked} word graphs.")


if __name__ == "__main__":
    against_the_optimum()
    on_real_texts(Path(sys.argv[1]))
