"""The commands that run the service. They import it late, and only where it is installed."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from app.store.store import Store


def serve(
    host: Annotated[
        str, typer.Option(help="Off loopback, every request needs a key.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="API processes.")] = 1,
    no_worker: Annotated[bool, typer.Option("--no-worker", help="Run no training worker.")] = False,
) -> None:
    """Start the API; with no broker set, a training worker too.

    Example: lexigraph serve --port 8080
    """
    with _store() as store:
        from app.logs import log
        from app.server import run_server
        from workers.embedded import embedded_worker

        log.info("starting", url=f"http://{host}:{port}", home=str(store.settings.home))
        with nullcontext() if no_worker or store.settings.broker_url else embedded_worker():
            run_server(host, port, workers)


def worker(device: Annotated[str, typer.Option(help="auto, cpu or cuda:N.")] = "auto") -> None:
    """Run one Celery worker.

    Example: lexigraph worker --device cuda:0
    """
    with _store() as store:
        from workers.devices import choose_device
        from workers.worker import run_worker

        run_worker(store, choose_device(device))


def migrate() -> None:
    """Bring the database up to date, and register the starter models.

    Example: LEXIGRAPH_DATABASE_URL=postgresql://user:password@host/lexigraph lexigraph migrate
    """
    with _store(migrating=True):
        typer.echo("The database is up to date.")


@contextmanager
def _store(migrating: bool = False) -> Iterator["Store"]:
    from importlib.metadata import distributions

    if not any(distributions(name="lexigraph")):
        sys.exit('This command needs the package "lexigraph"; only its client is installed.')
    from app.launch import open_store

    with open_store(migrating) as store:
        yield store
