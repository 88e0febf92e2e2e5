"""200 jobs on two replicas and two workers, under seeded random faults."""

import random
import signal
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from app.store.leases import MAX_LOST_LEASES
from tests.cluster import Cluster, children, gone
from tests.servers import eventually, signal_all
from tests.service.samples import answering, submit_brief, submit_quick

JOBS = 200
FAULTS = {
    "Workers killed": 5,
    "Workers stopped": 2,
    "Workers paused past the lease": 1,
    "Redis restarted empty": 1,
    "Postgres crashed": 1,
}


def measure(bench):
    bench.api.process.stop()
    chance, struck, started = random.Random(0), Counter(), []
    deck = []
    with TemporaryDirectory() as folder, Cluster(Path(folder), lease_seconds=2) as cluster:
        api = cluster.api
        ids = [
            submit_brief(replica) if n % 25 == 0 else submit_quick(replica, n, name=f"n{n % 8}")
            for n, replica in enumerate(chance.choices(cluster.replicas, k=JOBS))
        ]
        while (counts := cluster.store.jobs.counts()).keys() & {"queued", "running"}:
            cluster.keep_workers(2)
            time.sleep(chance.uniform(3, 9))
            deck = deck or chance.sample(list(FAULTS), sum(FAULTS.values()), counts=FAULTS.values())
            fault = deck.pop()
            worker = chance.choice(cluster.workers)
            started += children(worker)
            _strike(fault, cluster, worker)
            struck[fault] += 1
        jobs = list(map(api.job, ids))
        given_up = sum(cluster.row(job).lost_leases >= MAX_LOST_LEASES for job in ids)
        models = [model for model in api.ask("GET", "/v1/models")["data"] if not model["starter"]]
        stored = {f"{m['id']}@{v['version']}" for m in models for v in m["versions"]}
        for version in stored:
            api.ask("POST", "/v1/embeddings", json={"model": version, "input": "abc"})
        cluster.keep_workers(0)
        bench.record("Another replica follows an alias, at the slowest", _alias_delay(cluster), "s")
        time.sleep(3)
        rows = {fault: struck[fault] for fault in FAULTS} | {
            "Jobs accepted": len(ids),
            "Jobs that succeeded": counts.get("succeeded", 0),
            "Jobs given up after three lost leases": given_up,
            "Jobs that failed otherwise": counts.get("failed", 0) - given_up,
            "Jobs started more than once": sum(job["attempts"] > 1 for job in jobs),
            "Versions, each of which answers": len(stored),
            "Versions that no job names": len(stored - {job["model"] for job in jobs}),
            "Processes left behind": sum(not gone([process]) for process in started),
        }
    for name, count in rows.items():
        bench.record(name, count, "")


def _alias_delay(cluster):
    mover, follower = cluster.replicas
    delays = []
    for number in (2, 1) * 5:
        answering(follower, "n0")
        mover.ask("PUT", "/v1/admin/models/n0/aliases/default", json={"version": number})
        moved = time.perf_counter()
        eventually(lambda number=number: answering(follower, "n0") == f"n0@{number}")
        delays.append(time.perf_counter() - moved)
    return max(delays)


def _strike(fault, cluster, worker):
    if fault == "Workers killed":
        worker.stop(signal.SIGKILL)
    elif fault == "Workers stopped":
        worker.stop()
    elif fault == "Workers paused past the lease":
        paused = [*children(worker), worker.popen]
        for how, seconds in ((signal.SIGSTOP, 4), (signal.SIGCONT, 0)):
            signal_all(paused, how)
            time.sleep(seconds)
    else:
        server = cluster.redis if fault.startswith("Redis") else cluster.postgres
        server.stop()
        time.sleep(2)
        server.start()
