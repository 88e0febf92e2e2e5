"""Training against the literal equations and Morfessor, and the three routes."""

import time
from itertools import cycle, islice

import numpy as np

from benchmarks.quality.patterns import WORDS, english_400_kb, halves, train_morfessor
from models.kernels.code_points import code_points
from models.patterns.letters import Alphabet, count_words, read_words
from models.patterns.training import vocabulary
from models.starters.recipes.patterns import read_text
from models.training.run import Run
from tests.patterns.literal import read_literally


def timed(function, *arguments, **options):
    started = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - started


def ten_literal_passes(rows):
    """Time 400 words and scale up: every letter costs the same, and the whole takes an hour."""
    words = [word for piece in read_words(rows) for word in piece]
    alphabet, random = Alphabet.of(count_words(rows, 10**6, Run())), np.random.default_rng(0)
    sample = [alphabet.codes(code_points(word)) for word in words[:400]]
    wx, wy = random.random((784, alphabet.bits)), random.random((784, 784)) / 784
    steps, seconds = timed(read_literally, wx, wy, sample)
    return 10 * seconds / len(steps) * sum(map(len, words))


def measure(bench):
    rows = english_400_kb(bench.data)
    # A first job compiles the kernels, once for an installation.
    bench.train("patterns", [{"text": rows[0]["text"][:3000]}])
    _, seconds = timed(bench.train, "patterns", rows, size=28)
    peer = "ten literal NumPy passes, scaled from 400 words"
    bench.record("patterns job, 400 KB, 28×28", seconds, "s", ten_literal_passes(rows), peer)

    for language, size in WORDS.items():
        rows = read_text(bench.data, language, size)
        job, seconds = timed(bench.train, "patterns", rows)
        name = f"patterns job, {size:,} words, {language}"
        if language == "en":
            peer, peer_seconds = timed(train_morfessor, vocabulary(rows, Run()))
            bench.record(name, seconds, "s", peer_seconds, "Morfessor Baseline")
        else:
            # All the Russian words take Morfessor minutes; a smaller model segments no slower.
            peer = train_morfessor(list(vocabulary(rows, Run()))[:3000])
            bench.record(name, seconds, "s")

        listed = ["".join(parts) for parts in halves(bench.data, language)[1]]
        for count in (1, 100, 5000):
            words = list(islice(cycle(listed), count))
            bench.compare(
                f"patterns/segment, {count:,} {'word' if count == 1 else 'words'}, {language}",
                bench.post("/v1/patterns/segment", {"words": words, "model": job["model"]}),
                lambda peer=peer, words=words: peer(words),
                "Morfessor Baseline, in process",
            )
        body = {"words": listed[:100], "language": language}
        bench.compare(
            f"patterns/trace, 100 words, {language}", bench.post("/v1/patterns/trace", body)
        )
    bench.compare("patterns/graph, SVG", lambda: bench.api.get("/v1/patterns/graph?format=svg"))
