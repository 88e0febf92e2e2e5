"""Whole requests over HTTP, against igraph's `average_path_length` on a ready-made graph."""

import random
import re
from functools import partial
from typing import Any

import igraph

from benchmarks.harness import resident_megabytes
from benchmarks.quality.wiener import texts_of, word_edges

PEER = "igraph average_path_length"


def first_words(text: str, count: int) -> str:
    return " ".join(text.split(" ")[:count])


def measure(bench: Any) -> None:
    def features(text: str) -> Any:
        return bench.post("/v1/wiener/features", {"texts": [text]})

    for language, news, prose in (
        ("English", "en-articles", "en-novels"),
        ("Russian", "ru-articles", "ru-prose"),
    ):
        item = first_words(max(texts_of(bench.data, f"informativeness/{news}"), key=len), 300)
        bench.compare(f"wiener/features, 300 words of {language} news", features(item))
        works = sorted(texts_of(bench.data, f"authorship/{prose}"), key=len, reverse=True)[:12]
        for count in (3_000, 30_000):
            text = first_words(works[-1], count)
            peer = igraph.Graph(word_edges(text)).average_path_length
            name = f"wiener/features, {count:,} words of {language}"
            bench.compare(name, features(text), peer, PEER)
        book = first_words("\n\n".join(works), 300_000)
        name = f"wiener/features, 300,000 words of {language}"
        bench.compare(name, features(book), once=True)
        bench.compare(f"{name}, no full stops", features(re.sub("[.!?…]", "", book)), once=True)
    peak = resident_megabytes(bench.api.process.popen.pid, "VmHWM")
    bench.record("wiener/features, the API's peak memory after these books", peak, "MB")

    random.seed(0)
    graphs = {
        "word graph": igraph.Graph(word_edges(first_words(works[-1], 3_000))),
        "scale-free graph": igraph.Graph.Barabasi(2_000, 3),
        "grid": igraph.Graph.Lattice([45, 45], circular=False),
        "ring": igraph.Graph.Ring(2_000),
        "path": igraph.Graph.Ring(2_000, circular=False),
    }
    for kind, graph in graphs.items():
        pairs = graph.get_edgelist()
        weights = [round(random.uniform(0.1, 10), 3) for _ in pairs]
        weighted = [(*pair, weight) for pair, weight in zip(pairs, weights, strict=True)]
        for label, edges, given in (("unweighted", pairs, None), ("weighted", weighted, weights)):
            bench.compare(
                f"wiener/graph, {label} {kind}, {graph.vcount():,} vertices",
                bench.post("/v1/wiener/graph", {"edges": edges, "trees": False}),
                partial(graph.average_path_length, weights=given),
                PEER,
            )
