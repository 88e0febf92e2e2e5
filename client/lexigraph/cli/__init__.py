"""The `lexigraph` command."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from lexigraph import service
from lexigraph.cli import authorship, graphs, jobs, store, texts, training, words
from lexigraph.cli.session import Session, command, group

app = group(add_completion=True, no_args_is_help=True)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import distributions

        names = ("lexigraph", "lexigraph-client")
        print(next(found.version for name in names for found in distributions(name=name)))
        raise typer.Exit


@command(app.callback)
def lexigraph(
    session: Session,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Ask a Lexigraph server about text, and train it on your own data.

    \b
    lexigraph serve
    lexigraph classify "Central bank raises rates to 5%"
    lexigraph train informativeness news.xlsx --name news

    Exit codes: 0 done, 1 a job or the server failed, 2 bad input, 3 no server, 4 key refused,
    5 not found, 6 conflict, 7 server busy, 130 interrupted.
    """


for function in (service.serve, service.worker, service.migrate, service.backup, service.restore):
    app.command()(function)
for part in (words, texts, authorship, graphs, training, jobs, store):
    app.add_typer(part.app)


def main() -> None:
    # Windows would write to a pipe in a code page that cannot hold most words.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    # Collecting every module's objects on the way out would be a fifth of a command's time.
    atexit.register(gc.freeze)
    app(prog_name="lexigraph")
