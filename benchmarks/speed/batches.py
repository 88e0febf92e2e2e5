"""A million headlines through Postgres and Redis, on one single-core worker and on two."""

import os
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.harness import resident_megabytes
from models.starters.recipes.common import read_corpus
from tests.cluster import Cluster, children

ROWS = 1_000_000


def measure(bench):
    bench.api.process.stop()
    corpus = read_corpus(bench.data, "informativeness/en-headlines")
    with TemporaryDirectory() as folder, Cluster(Path(folder), replicas=1) as cluster:
        api, seconds, peak = cluster.api, {}, 0
        dataset = api.upload(islice(cycle({"text": row["text"]} for row in corpus), ROWS))
        body = {"operation": "informativeness/classify", "dataset": dataset}
        for count in (1, 2):
            cluster.keep_workers(count)
            cluster.await_workers()
            for worker, core in zip(cluster.workers, os.sched_getaffinity(0), strict=False):
                for process in (psutil.Process(worker.popen.pid), *children(worker)):
                    for thread in process.threads():
                        os.sched_setaffinity(thread.id, {core})
            time.sleep(3)
            runners = [child.pid for worker in cluster.workers for child in children(worker)]
            started = time.perf_counter()
            job_id = api.ask("POST", "/v1/admin/batches", 202, json=body)["id"]
            while not (job := api.job(job_id))["finished"]:
                if job["progress"] < 0.9:
                    peak = max(peak, *(resident_megabytes(pid, "VmHWM") for pid in runners))
                time.sleep(0.2)
            seconds[count] = time.perf_counter() - started
            assert job["metrics"] == {"rows": ROWS, "errors": 0}, job
        bench.record("A million headlines, two workers", seconds[2], "s", seconds[1], "one worker")
        bench.record("The peak of a worker's process", peak, "MB")
        for kind in ("jsonl", "csv", "parquet"):
            download = partial(api.get, f"/v1/admin/jobs/{job_id}/output?format={kind}")
            bench.compare(f"Its output as {kind}", download, once=True)
        bench.record(
            "The API's peak, with upload and output",
            resident_megabytes(api.process.popen.pid, "VmHWM"),
            "MB",
        )
