"""Commands that start a job on a dataset."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from lexigraph.cli.authorship import Candidates, Collection
from lexigraph.cli.inputs import read_candidates
from lexigraph.cli.jobs import Wait, follow, show_job
from lexigraph.cli.output import check_path, note
from lexigraph.cli.session import Language, Model, Session, command, group
from lexigraph.cli.uploads import Upload
from lexigraph.errors import ApiError, LexigraphError

app = group()

_DATA_HELP = "A file, a folder of texts, a dataset's id, or - for standard input."
_LIKE_AN_ID = re.compile(r"[\w-]*\d[\w-]*")

Data = Annotated[str, typer.Argument(help=_DATA_HELP)]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column", help="Your name for a column, as text=headline; group= is off. Repeatable."
    ),
]


@command(app.command)
def train(
    session: Upload,
    task: Annotated[str, typer.Argument(help="See `lexigraph tasks`.")],
    name: Annotated[str, typer.Option(help="The model's name; a used one gets a new version.")],
    data: Annotated[str | None, typer.Argument(help=_DATA_HELP)] = None,
    method: Annotated[str | None, typer.Option(help="By default, the task's first.")] = None,
    options: Annotated[
        list[str] | None,
        typer.Option("--option", help="One of `lexigraph tasks TASK`, as epochs=5. Repeatable."),
    ] = None,
    columns: Columns = None,
    validation: Annotated[str | None, typer.Option(help="Data to measure it on.")] = None,
    validation_sheet: Annotated[str | None, typer.Option(help="Its sheet, in a workbook.")] = None,
    alias: Annotated[str | None, typer.Option(help="Serve the version under this alias.")] = None,
    max_seconds: Annotated[float | None, typer.Option(help="Then keep the best so far.")] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same model.")] = None,
    wait: Wait = True,
) -> None:
    """Upload data, train a model on it, and print its metrics.

    \b
    lexigraph train informativeness news.xlsx --name news
    lexigraph train authorship letters/ --name letters --max-seconds 60
    lexigraph train informativeness news.csv --name news --column text=headline --alias default
    """
    chosen = _typed(session, task, method, _pairs("--option", options)) if options else {}
    flags = {
        "columns": _renames(columns),
        "max_seconds": max_seconds,
        "seed": seed,
    }
    chosen |= {name: value for name, value in flags.items() if value is not None}
    with (
        _dataset(session, data) as dataset,
        _dataset(replace(session, sheet=validation_sheet), validation) as held_out,
    ):
        job = session.client.train(
            task,
            dataset,
            name=name,
            method=method,
            options=chosen,
            validation_dataset=held_out,
            alias=alias,
        )
    job = follow(session, job) if wait else job
    show_job(session, job)
    if job["model"] and not alias and not job["model"].endswith("@1"):
        note(f"To serve it as {name}: lexigraph promote {job['model']}")


@command(app.command)
def evaluate(
    session: Upload,
    model: Annotated[str, typer.Argument(help="name, name@3 or name@alias.")],
    data: Data,
    columns: Columns = None,
    wait: Wait = True,
) -> None:
    """Measure a version on data with known answers.

    \b
    lexigraph evaluate news@2 held-out.csv
    """
    mapped = _renames(columns)
    with _dataset(session, data) as dataset:
        job = session.client.evaluate(model, dataset, columns=mapped)
    show_job(session, follow(session, job) if wait else job)


@command(app.command)
def batch(
    session: Upload,
    operation: Annotated[str, typer.Argument(help="A route, such as informativeness/classify.")],
    data: Data,
    path: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write a .csv, .xlsx, .jsonl or .parquet file."),
    ] = None,
    model: Model = None,
    language: Language = None,
    options: Annotated[
        list[str] | None,
        typer.Option("--option", help="Another field of the route, as explain=true. Repeatable."),
    ] = None,
    candidates: Candidates = None,
    collection: Collection = None,
    columns: Columns = None,
    wait: Wait = True,
) -> None:
    """Run a route on every row of a dataset, on the workers.

    \b
    lexigraph batch informativeness/classify news.xlsx -o labels.csv
    lexigraph batch authorship/attribute letters.csv --candidates authors/ -o authors.xlsx
    """
    from lexigraph.admin import OUTPUT_FORMATS

    if path:
        check_path(path, tuple(f".{name}" for name in OUTPUT_FORMATS))
        if not wait:
            raise ValueError("There is no output to write with --no-wait. Leave out one of them.")
    mapped = _renames(columns)
    chosen = {name: _value(value, None) for name, value in _pairs("--option", options).items()}
    if candidates:
        chosen["candidates"] = read_candidates(candidates, session.encoding)
    if collection:
        chosen["collection"] = collection
    with _dataset(session, data) as dataset:
        job = session.client.batch(
            operation,
            dataset,
            model=model,
            language=language,
            columns=mapped,
            options=chosen or None,
        )
    job = follow(session, job) if wait else job
    show_job(session, job)
    if path:
        session.client.output(job, path)
    else:
        note(f"To save the results: lexigraph jobs output {job['id']} -o results.csv")


@contextmanager
def _dataset(session: Upload, data: str | None) -> Iterator[Any]:
    """The id of the data. If the job is refused, an upload made for it is not left behind."""
    if data is None or (_LIKE_AN_ID.fullmatch(data) and not Path(data).exists()):
        yield data
        return
    dataset = session.upload(data)
    try:
        yield dataset["id"]
    except (ApiError, ValueError, OSError):
        with suppress(LexigraphError):
            session.client.delete_dataset(dataset["id"])
        raise


def _renames(columns: list[str] | None) -> dict[str, str | None] | None:
    pairs = _pairs("--column", columns).items()
    return {name: None if column in ("", "null") else column for name, column in pairs} or None


def _pairs(flag: str, given: list[str] | None) -> dict[str, str]:
    for pair in given or []:
        if "=" not in pair:
            raise ValueError(f'{flag} takes name=value, not "{pair}".')
    return dict(pair.split("=", 1) for pair in given or [])


def _typed(
    session: Session, task: str, method: str | None, given: dict[str, str]
) -> dict[str, Any]:
    """Read each option as its schema says. The server reports an unknown task, method or name."""
    schemas = [
        entry["options"]["properties"]
        for known in session.client.tasks()
        for entry in known["methods"]
        if known["name"] == task and method in (None, entry["name"])
    ]
    kinds = {name: schema.get("type") for name, schema in next(iter(schemas), {}).items()}
    return {name: _value(value, kinds.get(name)) for name, value in given.items()}


def _value(value: str, kind: str | None) -> Any:
    if kind == "string":
        return value
    if kind == "array" and not value.startswith("["):
        return [_value(item.strip(), None) for item in value.split(",")]
    try:
        return json.loads(value, parse_constant=str)
    except ValueError:
        return value
