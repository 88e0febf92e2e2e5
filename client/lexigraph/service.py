"""The commands that run the service. They import it late, and only where it is installed."""

import gc
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from app.store.store import Store

_STANDARD_STREAM = Path("-")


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
    # What start-up makes is all kept, so collecting it often would only cost time.
    gc.set_threshold(1_000_000)
    with _store() as store:
        from app.launch import prepare
        from app.logs import log
        from app.server import run_server
        from workers.embedded import embedded_worker

        prepare(store)
        log.info("starting", url=f"http://{host}:{port}", home=str(store.settings.home))
        with nullcontext() if no_worker or store.settings.broker_url else embedded_worker():
            run_server(host, port, workers)


def worker(device: Annotated[str, typer.Option(help="auto, cpu or cuda:N.")] = "auto") -> None:
    """Run one Celery worker.

    Example: lexigraph worker --device cuda:0
    """
    with _store() as store:
        from app.launch import prepare
        from workers.devices import choose_device
        from workers.worker import run_worker

        prepare(store)
        run_worker(store, choose_device(device))


def migrate() -> None:
    """Bring the database up to date, and register the starter models.

    Example: LEXIGRAPH_DATABASE_URL=postgresql://user:password@host/lexigraph lexigraph migrate
    """
    with _store() as store:
        from app.store.upgrade import upgrade

        upgrade(store)
        typer.echo("The database is up to date.")


def backup(file: Annotated[Path, typer.Argument(help="Or - for standard output.")]) -> None:
    """Write the whole store to one file, while the service and its jobs run.

    Example: lexigraph backup lexigraph.backup
    """
    with _store() as store, store.blobs.scratch_file() as scratch:
        from app.store.backup import back_up

        if file != _STANDARD_STREAM:
            back_up(store, file)
        elif sys.stdout.isatty():
            sys.exit("A backup is not text. Redirect the output to a file.")
        else:
            back_up(store, scratch)
            with scratch.open("rb") as written:
                shutil.copyfileobj(written, sys.stdout.buffer)
        typer.echo("The backup is written. It holds your texts, but not the admin key.", err=True)


def restore(file: Annotated[Path, typer.Argument(help="Or - for standard input.")]) -> None:
    """Fill a new store from a backup. Either may be on SQLite or on Postgres.

    Example: LEXIGRAPH_DATABASE_URL=postgresql://user:password@host/new lexigraph restore FILE
    """
    with _store() as store, store.blobs.scratch_file() as scratch:
        from app.store.backup import restore

        if file == _STANDARD_STREAM:
            with scratch.open("wb") as copy:
                shutil.copyfileobj(sys.stdin.buffer, copy)
        restore(store, scratch if file == _STANDARD_STREAM else file)
        typer.echo("The store is restored, and up to date.")


@contextmanager
def _store() -> Iterator["Store"]:
    from importlib.metadata import distributions

    if not any(distributions(name="lexigraph")):
        sys.exit('This command needs the package "lexigraph"; only its client is installed.')
    if os.name != "posix":
        sys.exit("The service runs on Linux and macOS. On Windows, use WSL or Docker.")
    from app.launch import open_store

    with open_store() as store:
        yield store
