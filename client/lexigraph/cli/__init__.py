"""The `lexigraph` command."""

import typer

from lexigraph import service

app = typer.Typer(rich_markup_mode=None, pretty_exceptions_enable=False, no_args_is_help=True)
for function in (service.serve, service.worker, service.migrate):
    app.command()(function)


def main() -> None:
    app(prog_name="lexigraph")
