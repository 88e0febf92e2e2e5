"""What every command shares: the server, the form of its output, and its exit code."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lexigraph.cli import output
from lexigraph.errors import ApiError, LexigraphError, UnreachableError

if TYPE_CHECKING:
    from lexigraph.client import Client

Model = Annotated[
    str | None,
    typer.Option("--model", "-m", help="name, name@3 or name@alias; by default, the starter."),
]
Language = Annotated[str | None, typer.Option(help="A code such as en; by default, detected.")]
Encoding = Annotated[str | None, typer.Option(help="Of input that is not UTF-8, such as cp1251.")]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="Write a .csv, .tsv, .json, .jsonl or .npz file."),
]

_COMMON_OPTIONS = {
    "url": Annotated[str | None, typer.Option(help="The server; by default, LEXIGRAPH_URL.")],
    "key": Annotated[str | None, typer.Option(help="The key; by default, LEXIGRAPH_KEY.")],
    "json": Annotated[bool | None, typer.Option("--json", help="Print JSON, for programs.")],
}
_EXIT_CODES = {400: 2, 413: 2, 422: 2, 401: 4, 403: 4, 404: 5, 409: 6, 429: 7, 503: 7}


@dataclass
class Session:
    url: str | None = None
    key: str | None = None
    json: bool = False

    @cached_property
    def client(self) -> "Client":
        from lexigraph.client import Client

        return Client(self.url, self.key)

    def show(self, reply: Any, rows: output.Rows, path: Path | None = None) -> None:
        """Give the reply to a program, or its rows to a person or a file."""
        if path:
            output.write_file(path, reply, rows)
        elif self.json:
            output.print_json(reply)
        else:
            output.print_table(rows)

    def tell(self, reply: Any, message: str) -> None:
        if self.json:
            output.print_json(reply)
        else:
            print(message)


def group(*, add_completion: bool = False, **settings: Any) -> typer.Typer:
    # Rich would take longer to draw the help than the rest takes to start.
    return typer.Typer(
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        add_completion=add_completion,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        **settings,
    )


def command(register: Callable[..., Any], *names: str, **settings: Any) -> Callable[..., Any]:
    """Register a function of a session and its own parameters, adding the common options."""

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        @wraps(function)
        def run(context: typer.Context, **arguments: Any) -> None:
            # The common options count before a command's name as well as after it.
            session = context.ensure_object(Session)
            for name in _COMMON_OPTIONS:
                setattr(session, name, arguments.pop(name) or getattr(session, name))
            if context.invoked_subcommand:
                return
            try:
                if path := arguments.get("output"):
                    output.check_path(path)
                function(session, **arguments)
            except BrokenPipeError:
                # As in `| head`: Typer leaves in silence.
                raise
            except (LexigraphError, ValueError, OSError) as error:
                output.note(f"Error: {_explain(error)}")
                raise typer.Exit(_exit_code(error)) from None

        run.__signature__ = _with_common_options(function)  # type: ignore[attr-defined]
        run.__annotations__ = {}
        register(*names, **settings)(run)
        return function

    return decorate


def _with_common_options(function: Callable[..., None]) -> inspect.Signature:
    session, *own = inspect.signature(function).parameters.values()
    common = [
        inspect.Parameter(name, session.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in _COMMON_OPTIONS.items()
    ]
    context = session.replace(name="context", annotation=typer.Context)
    return inspect.Signature([context, *own, *common])


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f'"{error.filename}": {error.strerror}.'
    if isinstance(error, ApiError) and error.status == 401:
        return f"{error} Give the key with --key or LEXIGRAPH_KEY."
    return re.sub('[Tt]he "encoding" field', "--encoding", str(error))


def _exit_code(error: Exception) -> int:
    if isinstance(error, ApiError):
        return _EXIT_CODES.get(error.status, 1)
    if isinstance(error, UnreachableError):
        return 3
    return 1 if isinstance(error, LexigraphError) else 2
