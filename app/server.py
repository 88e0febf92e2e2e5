"""Run the API under uvicorn."""

import ipaddress
import os
import signal
import sys
from tempfile import TemporaryDirectory

import uvicorn

_DRAIN_SECONDS = 5


def run_server(host: str, port: int, processes: int) -> None:
    # uvicorn raises the signal again once it has drained; by default that would skip our clean-up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with TemporaryDirectory(prefix="lexigraph-metrics-") as metrics:
        if processes > 1:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = metrics
        uvicorn.run(
            "app.main:create_loopback_app" if is_loopback(host) else "app.main:create_app",
            factory=True,
            host=host,
            port=port,
            workers=processes,
            lifespan="on",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            ws="none",
            # Longer than a load balancer's own idle timeout, which is commonly 60 s.
            timeout_keep_alive=75,
            timeout_graceful_shutdown=_DRAIN_SECONDS,
            # A first start compiles kernels.
            timeout_worker_healthcheck=120,
        )


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
