"""Ten minutes of requests that arrive twice as fast as they can be answered."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.harness import Connection, resident_megabytes
from models.starters.recipes.common import read_corpus

MINUTES = 10


def measure(bench):
    novel = read_corpus(bench.data, "authorship/en-novels")[0]["text"]
    route, body = "/v1/wiener/features", {"texts": [" ".join(novel.split()[:10_000])]}
    capacity = bench.rate(route, body)
    bench.record("Capacity, for Wiener features of 10,000 words", capacity, "requests/s")
    local, times, memory = threading.local(), {200: [], 503: []}, []

    def ask(due):
        if not hasattr(local, "connection"):
            local.connection = Connection(bench.api.port, bench.key)
        status, _ = local.connection.send(request)
        times[status].append(time.perf_counter() - due)

    request = Connection(bench.api.port, bench.key).prepare(route, body)
    started = time.perf_counter()
    with ThreadPoolExecutor(256) as pool:
        asked = []
        for due in started + np.arange(0, 60 * MINUTES, 1 / (2 * capacity)):
            time.sleep(max(0, due - time.perf_counter()))
            asked.append(pool.submit(ask, due))
            if due - started >= 60 * (len(memory) + 0.99):
                memory.append(resident_megabytes(bench.api.process.popen.pid))
    failures = sum(future.exception() is not None for future in asked)
    bench.record("At twice that, answered", len(times[200]) / (60 * MINUTES), "requests/s")
    bench.record("Refused with a 503", len(times[503]) / (60 * MINUTES), "requests/s")
    bench.record("Neither", failures, "requests")
    for status in times:
        bench.record(
            f"Time to a {status}, 99th percentile", 1000 * np.percentile(times[status], 99), "ms"
        )
    bench.record("Memory after 1 minute", memory[0], "MB")
    bench.record(f"Memory after {len(memory)} minutes", memory[-1], "MB")
