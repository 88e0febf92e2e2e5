"""Training and prediction against scikit-learn's word and character TF-IDF with a regression."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import httpx

from benchmarks.quality.informativeness import column, peer
from models.informativeness.fused.training import train
from models.informativeness.options import FusedOptions
from models.starters.catalogue import load_starter
from models.starters.recipes.common import read_corpus
from models.training.run import Run

ROUTE, PEER = "/v1/informativeness/classify", "scikit-learn TF-IDF"
HEADLINE = "Regulator approves merger of two regional banks"


def measure(bench: Any) -> None:
    def fit(rows: list[dict[str, str]]) -> None:
        train(rows, FusedOptions(), Run(vectors=load_starter("vectors")))

    peers = {}
    for name in ("ru-articles", "es-teasers", "en-headlines", "pt-articles"):
        rows = read_corpus(bench.data, f"informativeness/{name}")
        if not peers:
            fit(rows)  # Loads the kernels, as the peer's imports are loaded.
        bench.compare(
            f"informativeness, training on {len(rows):,} {name}, in process",
            partial(fit, rows),
            lambda name=name, rows=rows: peers.update({name: peer(rows)}),
            PEER,
            once=True,
        )
        texts = column(rows, "text")[: 1000 if len(rows) < 20_000 else 10_000]
        body: dict[str, Any] = {"texts": texts}
        if name == "pt-articles":
            body["model"] = bench.train("informativeness", rows)["model"]
        for sent in (texts[:1], texts):
            bench.compare(
                f"informativeness/classify, {len(sent):,} of {name}",
                bench.post(ROUTE, body | {"texts": sent}),
                partial(peers[name], sent),
                f"{PEER}, in process",
            )
    explained = bench.post(ROUTE, {"texts": [HEADLINE], "explain": True})
    bench.compare("informativeness/classify, one headline explained", explained)

    body = {"texts": [HEADLINE]}
    ours = bench.rate(ROUTE, body)
    with litserve_peer(bench.data) as url:
        theirs = bench.rate("/predict", body, url)
    name = "informativeness/classify, single headlines at 32 connections"
    bench.record(name, ours, "requests/s", theirs, f"{PEER} behind LitServe")


@contextmanager
def litserve_peer(data: Any) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "benchmarks.litserve_peer", str(data), str(port)]
    url = f"http://127.0.0.1:{port}"
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True)
    try:
        while not _is_healthy(url):
            assert server.poll() is None, "LitServe did not start"
            time.sleep(0.5)
        yield url
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def _is_healthy(url: str) -> bool:
    try:
        return httpx.get(f"{url}/health", trust_env=False).is_success
    except httpx.TransportError:
        return False
