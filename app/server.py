"""Run the API under uvicorn."""

import asyncio
import ipaddress
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from tempfile import TemporaryDirectory
from types import FrameType

import uvicorn

_DRAIN_SECONDS = 5
# Answers under way get this long to finish. Uploads and downloads get the whole drain.
_GRACE_SECONDS = 1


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
            http="app.http.connections:BoundedProtocol",
            ws="none",
            # Longer than a load balancer's own idle timeout, which is commonly 60 s.
            timeout_keep_alive=75,
            timeout_graceful_shutdown=_DRAIN_SECONDS,
            # A first start compiles kernels.
            timeout_worker_healthcheck=120,
        )


def stop_with_supervisor() -> None:
    """One of several API processes must not keep the port after `lexigraph serve` is killed."""
    supervisor = multiprocessing.parent_process()

    def watch() -> None:
        if supervisor:
            supervisor.join()
            os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()


def on_stop_signal(stop: Callable[[], None]) -> None:
    """Call `stop` soon after the signal: uvicorn tells the application only once it has drained."""
    loop = asyncio.get_running_loop()

    def handle(number: int, frame: FrameType | None) -> None:
        loop.call_soon_threadsafe(loop.call_later, _GRACE_SECONDS, stop)
        if callable(handler := previous[number]):
            handler(number, frame)

    previous = {int(each): signal.signal(each, handle) for each in (signal.SIGINT, signal.SIGTERM)}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
