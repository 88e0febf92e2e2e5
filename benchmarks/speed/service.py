"""Start-up, memory, and how a small request fares beside heavy work."""

import threading
import time
from pathlib import Path

import numpy as np
import orjson

from benchmarks.harness import Bench, resident_megabytes
from models.starters.recipes.common import read_corpus
from tests.servers import Api, eventually
from tests.service.samples import submit_long

HEADLINE = "The central bank raises rates again. Lenders expect fewer loans."
SHORT = {
    "/v1/words/encode": {"words": ["hello"]},
    "/v1/words/correct": {"texts": ["ice craem near the harbour"]},
    "/v1/lexicon/analyze": {"texts": [HEADLINE]},
    "/v1/wiener/features": {"texts": [HEADLINE]},
    "/v1/informativeness/classify": {"texts": [HEADLINE]},
    "/v1/authorship/verify": orjson.loads(
        (Path(__file__).parents[2] / "examples/verify.json").read_bytes()
    ),
}


def measure(bench):
    bench.api.process.stop()
    started = time.perf_counter()
    with Api(bench.api.process.home) as api:
        bench.record("Second start, until ready", time.perf_counter() - started, "s")
        again = Bench(api, bench.data)
        again.lines = bench.lines
        _measure_running(again)


def _measure_running(bench):
    api = bench.api
    bench.record("API process, after the start", resident_megabytes(api.process.popen.pid), "MB")
    for route, body in SHORT.items():
        bench.compare(f"`{route}`, the first request", bench.post(route, body), once=True)
        bench.compare(f"`{route}`, one short item", bench.post(route, body))
    memory = resident_megabytes(api.process.popen.pid)
    bench.record("API process, after English requests to six routes", memory, "MB")

    word = bench.post("/v1/words/encode", SHORT["/v1/words/encode"])
    novels = read_corpus(bench.data, "authorship/en-novels")
    book = " ".join(" ".join(novel["text"] for novel in novels[:8]).split()[:300_000])
    analyse = bench.post("/v1/wiener/features", {"texts": [book]})
    reader = threading.Thread(target=lambda: [analyse() for _ in range(2)])
    reader.start()
    bench.record(
        "One word while a book is analysed, 99th percentile", _tail(word, reader.is_alive), "ms"
    )

    job = submit_long(api)
    eventually(lambda: api.job(job)["live"])
    until = time.monotonic() + 8
    tail = _tail(word, lambda: time.monotonic() < until)
    bench.record("One word while the embedded worker trains, 99th percentile", tail, "ms")


def _tail(call, going_on):
    """A request is due every 10 ms and is timed from then, so that a stall counts in full."""
    times, due = [], time.perf_counter()
    while going_on():
        time.sleep(max(0, due - time.perf_counter()))
        call()
        times.append(time.perf_counter() - due)
        due += 0.01
    return 1000 * np.percentile(times, 99)
