"""What every command shares: the server, the form of its output, and its exit code."""

import inspect
import re
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import asdict, dataclass, fields
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from lexigraph.cli.output import Rows, check_path, note, print_json, print_table, write_file
from lexigraph.errors import ApiError, LexigraphError, UnreachableError

if TYPE_CHECKING:
    from lexigraph.client import Client

Reply = TypeVar("Reply")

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

# That of the running command, whose server reads the documents among its texts.
SESSION: ContextVar["Session"] = ContextVar("session")

_EXIT_CODES = {400: 2, 413: 2, 422: 2, 401: 4, 403: 4, 404: 5, 409: 6, 429: 7, 503: 7}


@dataclass
class Session:
    """A command's first parameter. Its fields become options of the command."""

    url: Annotated[str | None, typer.Option(help="The server; by default, LEXIGRAPH_URL.")] = None
    key: Annotated[str | None, typer.Option(help="The key; by default, LEXIGRAPH_KEY.")] = None
    json: Annotated[bool | None, typer.Option("--json", help="Print JSON, for programs.")] = None

    @cached_property
    def client(self) -> "Client":
        from lexigraph.client import Client

        return Client(self.url, self.key)

    def show(self, reply: Any, rows: Rows, path: Path | None = None) -> None:
        """Give the reply to a program, or its rows to a person or a file."""
        if path:
            write_file(path, reply, rows)
        elif self.json:
            print_json(reply)
        else:
            print_table(rows)

    def tell(self, reply: Any, message: str) -> None:
        if self.json:
            print_json(reply)
        else:
            print(message)


@dataclass
class Inference(Session):
    """The session of a command that asks a model about its input."""

    model: Model = None
    language: Language = None
    encoding: Encoding = None

    def ask(self, method: Callable[..., Reply], *items: Any, **fields: Any) -> Reply:
        """Call a method of the client with the chosen model and language."""
        return method(*items, **{"model": self.model, "language": self.language, **fields})


@dataclass
class Query(Inference):
    """Of one whose answer is rows, which may go to a file."""

    output: Output = None

    def show(self, reply: Any, rows: Rows, path: Path | None = None) -> None:
        super().show(reply, rows, path or self.output)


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
    """Register a function of a session and its own parameters, adding the session's options."""

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        first, *own = inspect.signature(function).parameters.values()
        session_type = first.annotation
        options = [
            inspect.Parameter(field.name, first.KEYWORD_ONLY, default=None, annotation=field.type)
            for field in fields(session_type)
        ]

        @wraps(function)
        def run(context: typer.Context, **arguments: Any) -> None:
            # Options such as --url count before a command's name as well as after it.
            earlier = asdict(context.obj) if context.obj else {}
            given = {option.name: arguments.pop(option.name) for option in options}
            context.obj = session = session_type(
                **earlier | {name: value for name, value in given.items() if value is not None}
            )
            if context.invoked_subcommand:
                return
            SESSION.set(session)
            try:
                if path := (given | arguments).get("output"):
                    check_path(path)
                function(session, **arguments)
            except BrokenPipeError:
                # As in `| head`: Typer leaves in silence.
                raise
            except (LexigraphError, ValueError, OSError) as error:
                note(f"Error: {_explain(error)}")
                raise typer.Exit(_exit_code(error)) from None

        context = first.replace(name="context", annotation=typer.Context)
        run.__signature__ = inspect.Signature([context, *own, *options])  # type: ignore[attr-defined]
        run.__annotations__ = {}
        register(*names, **settings)(run)
        return function

    return decorate


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f'"{error.filename}": {error.strerror}.'
    if isinstance(error, ApiError) and error.status == 401:
        return f"{error} Give the key with --key or LEXIGRAPH_KEY."
    return with_flags(str(error))


def with_flags(message: str) -> str:
    """Name the command's options where the server names a form's fields."""
    return re.sub(r'[Tt]he "(\w+)" field', lambda name: f"--{name[1].replace('_', '-')}", message)


def _exit_code(error: Exception) -> int:
    if isinstance(error, ApiError):
        return _EXIT_CODES.get(error.status, 1)
    if isinstance(error, UnreachableError):
        return 3
    return 1 if isinstance(error, LexigraphError) else 2
