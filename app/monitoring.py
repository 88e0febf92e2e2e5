"""Prometheus metrics. No label holds a user's text or the name of a model."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from app.store.database import OUTAGES
from app.store.jobs import STATUSES, Jobs

_REQUESTS = Counter("lexigraph_requests", "Requests answered.", ["method", "route", "status"])
_REQUEST_SECONDS = Histogram(
    "lexigraph_request_seconds",
    "Time to answer a request.",
    ["route"],
    buckets=(0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30),
)
MODEL_LOADS = Counter("lexigraph_model_loads", "Model versions loaded into memory.")


def count_request(method: str, route: str, status: int, seconds: float) -> None:
    requests, durations = _series(method, route, status)
    requests.inc()
    durations.observe(seconds)


@cache
def _series(method: str, route: str, status: int) -> tuple[Counter, Histogram]:
    return _REQUESTS.labels(method, route, status), _REQUEST_SECONDS.labels(route)


class _JobCounts(Collector):
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs

    def collect(self) -> Iterator[GaugeMetricFamily]:
        reachable = False
        with suppress(*OUTAGES):
            counts = self._jobs.counts()
            reachable = True
            family = GaugeMetricFamily("lexigraph_jobs", "Jobs in the store.", labels=["status"])
            for status in STATUSES:
                family.add_metric([status], counts.get(status, 0))
            yield family
        yield GaugeMetricFamily("lexigraph_database_up", "1 if it answers.", value=reachable)


def exposition(jobs: Jobs) -> bytes:
    registry = CollectorRegistry()
    registry.register(_JobCounts(jobs))
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)
    else:
        registry.register(REGISTRY)
    return generate_latest(registry)
