"""Commands that follow jobs, and the list of what can be trained."""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from lexigraph.cli.output import is_table, note, print_table, printable, shown
from lexigraph.cli.session import Session, command, group
from lexigraph.cli.summary import has_summary, print_summary
from lexigraph.frames import flatten

app = group()
jobs = group(name="jobs")
app.add_typer(jobs)

Id = Annotated[str, typer.Argument(metavar="ID")]
Limit = Annotated[int, typer.Option(min=1, help="How many to list.")]
Wait = Annotated[bool, typer.Option(help="Follow the job until it ends.")]

_MAX_LISTED_VALUES = 12


@command(app.command)
def tasks(session: Session, task: Annotated[str | None, typer.Argument()] = None) -> None:
    """List what can be trained, or one task's options.

    \b
    lexigraph tasks
    lexigraph tasks informativeness
    """
    found = session.client.tasks()
    if task is None:
        session.show(found, (row for entry in found for row in _method_rows(entry)))
        return
    by_name = {entry["name"]: entry for entry in found}
    if task not in by_name:
        raise ValueError(f'There is no task "{task}". The tasks are: {", ".join(by_name)}.')
    session.show(by_name[task], _option_rows(by_name[task]))


@command(jobs.callback, invoke_without_command=True)
@command(jobs.command, "list", hidden=True)
def list_jobs(session: Session, limit: Limit = 50) -> None:
    """List, follow and cancel jobs.

    \b
    lexigraph jobs
    lexigraph jobs wait ID
    """
    found: list[Any] = session.client.jobs(limit)
    fields = ("id", "kind", "task", "name", "status", "progress", "model", "created", "error")
    session.show(found, ({field: job.get(field) for field in fields} for job in found))


@command(jobs.command)
def show(session: Session, job: Id) -> None:
    """Show a job as it stands."""
    show_job(session, session.client.job(job))


@command(jobs.command)
def wait(session: Session, job: Id) -> None:
    """Follow a job until it ends."""
    show_job(session, follow(session, session.client.job(job)))


@command(jobs.command)
def cancel(session: Session, job: Id) -> None:
    """Stop a job."""
    show_job(session, session.client.cancel(job))


@command(jobs.command)
def delete(session: Session, job: Id) -> None:
    """Forget a job that has ended, and its output."""
    session.client.delete_job(job)
    session.tell({"deleted": job}, f"Deleted job {job}.")


@command(jobs.command)
def output(
    session: Session,
    job: Id,
    path: Annotated[
        Path, typer.Option("--output", "-o", help="A .csv, .xlsx, .jsonl or .parquet file.")
    ],
) -> None:
    """Save a batch's results, or a training's or an evaluation's rows, the mistakes first."""
    session.client.output(job, path)


def follow(session: Session, job: Any) -> Any:
    """Wait for a job, with a progress bar where a person is watching."""
    from rich.console import Console
    from rich.progress import Progress, TextColumn

    columns = (*Progress.get_default_columns(), TextColumn("{task.fields[live]}", markup=False))
    console = Console(stderr=True)
    try:
        with Progress(
            *columns, console=console, transient=True, disable=not sys.stderr.isatty()
        ) as bar:
            line = bar.add_task("queued", total=1, live="")

            def draw(state: Mapping[str, Any]) -> None:
                figures = [
                    f"{name} {shown(value)}" for name, value in (state["live"] or {}).items()
                ]
                live = printable("  ".join([*figures, state["message"] or ""]))
                bar.update(
                    line, completed=state["progress"], description=state["status"], live=live
                )

            return session.client.wait(job, on_progress=draw)
    except KeyboardInterrupt:
        note(f"The job goes on. To stop it: lexigraph jobs cancel {job['id']}")
        raise


def show_job(session: Session, job: Mapping[str, Any]) -> None:
    outcome = job["error"] or job["model"]
    headline = f"Job {job['id']}: {job['status']}" + (f", {outcome}" if outcome else "")
    session.tell(job, printable(headline))
    if session.json or not job["metrics"]:
        return
    if has_summary(job):
        print_summary(session, job)
    else:
        _print_metrics(flatten(job["metrics"]))


def _print_metrics(metrics: dict[str, Any]) -> None:
    lists = {name: value for name, value in metrics.items() if isinstance(value, list)}
    long = {name for name, value in lists.items() if len(value) > _MAX_LISTED_VALUES}
    tables = {name: value for name, value in lists.items() if is_table(value)}
    print_table(
        {"metric": name, "value": f"{len(value)} values, in --json" if name in long else value}
        for name, value in metrics.items()
        if name not in tables
    )
    for name, records in tables.items():
        print(f"\n{printable(name)}" + (", in full in --json:" if name in long else ":"))
        print_table(records[:_MAX_LISTED_VALUES])


def _method_rows(task: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for method in task["methods"]:
        columns = " or ".join(", ".join(names) for names in method["columns"])
        yield {
            "task": task["name"],
            "method": method["name"],
            "columns": columns or None,
            "optional": method["optional_columns"] or None,
        }


def _option_rows(task: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for method in task["methods"]:
        for name, schema in method["options"]["properties"].items():
            allowed = ", ".join(map(str, schema.get("items", schema).get("enum", ())))
            choices = allowed and f" {'Any' if 'items' in schema else 'One'} of: {allowed}."
            yield {
                "method": method["name"],
                "option": name,
                "default": schema.get("default") if schema.get("default") != {} else None,
                "description": schema.get("description", "") + choices,
            }
