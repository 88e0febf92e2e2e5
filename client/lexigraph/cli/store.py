"""Commands for what the server keeps: models, datasets and keys."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from lexigraph.cli.jobs import Id, Limit
from lexigraph.cli.output import note
from lexigraph.cli.session import Session, command, group
from lexigraph.cli.uploads import Upload, note_warnings
from lexigraph.frames import flatten

app = group()
models = group(name="models")
datasets = group(name="datasets")
keys = group(name="keys")
for part in (models, datasets, keys):
    app.add_typer(part)

Reference = Annotated[str, typer.Argument(help="name, name@3 or name@alias.")]

_MAX_METRICS = 6
_PREVIEW_CHARACTERS = 60


@command(models.callback, invoke_without_command=True)
@command(models.command, "list", hidden=True)
def list_models(session: Session) -> None:
    """List, show and delete models.

    \b
    lexigraph models
    lexigraph models show news
    """
    found = session.client.models()
    rows = (
        {
            "name": model["id"],
            "task": model["task"],
            "versions": [version["version"] for version in model["versions"]],
            "aliases": [f"{alias}={version}" for alias, version in model["aliases"].items()],
        }
        for model in found
    )
    session.show(found, rows)


@command(models.command, "show")
def show_model(session: Session, name: str) -> None:
    """Show a model's versions with their metrics and evaluations."""
    model = session.client.model(name.partition("@")[0])
    rows = []
    for version in model["versions"]:
        row: dict[str, Any] = {field: version[field] for field in ("version", "method", "created")}
        aliases = [alias for alias, number in model["aliases"].items() if number == row["version"]]
        row["aliases"] = aliases
        for measured in (version, *version["evaluations"]):
            metrics = flatten(measured["metrics"]).items()
            figures = [(name, value) for name, value in metrics if isinstance(value, float)]
            source = {"measured": measured.get("dataset", "in training")}
            rows.append(row | source | dict(figures[:_MAX_METRICS]))
    session.show(model, rows)


@command(models.command, "delete")
def delete_model(session: Session, reference: Reference) -> None:
    """Delete a version (news@2), an alias (news@staging) or a whole model (news)."""
    session.client.delete_model(reference)
    session.tell({"deleted": reference}, f"Deleted {reference}.")


@command(app.command)
def promote(
    session: Session,
    reference: Annotated[str, typer.Argument(help="name@3 or name@alias.")],
    alias: Annotated[str, typer.Option(help="The alias to move.")] = "default",
) -> None:
    """Serve a version under an alias, or roll back.

    \b
    lexigraph promote news@2
    lexigraph promote news@3 --alias staging
    """
    if "@" not in reference:
        raise ValueError(f"Name the version, as {reference}@2. See `lexigraph models`.")
    model = session.client.promote(reference, alias)
    session.tell(model, f"{model['id']}@{alias} is now {model['id']}@{model['aliases'][alias]}.")


@command(app.command)
def export(
    session: Session,
    reference: Reference,
    path: Annotated[
        Path | None, typer.Option("--output", "-o", help="By default, REFERENCE.lexigraph.")
    ] = None,
) -> None:
    """Save a version as one file.

    \b
    lexigraph export news@2 -o news.lexigraph
    """
    path = session.client.export_model(reference, path or f"{reference}.lexigraph")
    session.tell({"file": str(path)}, f"Saved {reference} as {path}.")


@command(app.command, "import")
def import_model(
    session: Session,
    file: Path,
    name: Annotated[str | None, typer.Option(help="By default, the name it had.")] = None,
) -> None:
    """Add a version that `export` saved.

    \b
    lexigraph import news.lexigraph --name news-copy
    """
    reply = session.client.import_model(file, name=name)
    session.tell(reply, f"Imported {reply['model']}.")


@command(datasets.callback, invoke_without_command=True)
@command(datasets.command, "list", hidden=True)
def list_datasets(session: Session, limit: Limit = 50) -> None:
    """List, upload, show and delete datasets.

    \b
    lexigraph datasets
    lexigraph datasets upload news.csv --encoding cp1251
    """
    found: list[Any] = session.client.datasets(limit)
    fields = ("id", "filename", "rows", "columns", "created")
    session.show(found, ({field: dataset.get(field) for field in fields} for dataset in found))


@command(datasets.command, "upload")
def upload_dataset(
    session: Upload,
    data: Annotated[str, typer.Argument(help="A file, a folder, or - for standard input.")],
) -> None:
    """Store data, and print its id."""
    dataset = session.upload(data)
    session.tell(dataset, dataset["id"])


@command(datasets.command, "show")
def show_dataset(session: Session, dataset: Id) -> None:
    """Show a dataset's first rows."""
    found = session.client.dataset(dataset)
    note_warnings(found)
    preview = found["preview"]
    rows = ({name: cell[:_PREVIEW_CHARACTERS] for name, cell in row.items()} for row in preview)
    session.show(found, rows)


@command(datasets.command, "delete")
def delete_dataset(session: Session, dataset: Id) -> None:
    """Delete a dataset."""
    session.client.delete_dataset(dataset)
    session.tell({"deleted": dataset}, f"Deleted dataset {dataset}.")


@command(keys.callback, invoke_without_command=True)
@command(keys.command, "list", hidden=True)
def list_keys(session: Session) -> None:
    """List, create and delete keys.

    \b
    lexigraph keys create website --model news --requests-per-minute 600
    """
    found = session.client.api_keys()
    session.show(found, found)


@command(keys.command, "create")
def create_key(
    session: Session,
    name: str,
    scope: Annotated[Literal["inference", "admin"], typer.Option()] = "inference",
    requests_per_minute: Annotated[int | None, typer.Option(help="By default, no limit.")] = None,
    model: Annotated[
        list[str] | None, typer.Option(help="A model that it may use; repeat it. By default, all.")
    ] = None,
) -> None:
    """Make a key, and print it."""
    created = session.client.create_key(
        name, scope, requests_per_minute=requests_per_minute, models=model or None
    )
    note(f"Key {created['id']} is shown only this once.")
    session.tell(created, created["key"])


@command(keys.command, "delete")
def delete_key(session: Session, key_id: Id) -> None:
    """Revoke a key."""
    session.client.delete_key(key_id)
    session.tell({"deleted": key_id}, f"Deleted key {key_id}.")


@command(app.command)
def audit(session: Session, limit: Limit = 50) -> None:
    """List what admins have done.

    \b
    lexigraph audit --limit 10
    """
    found = session.client.audit(limit)
    rows = (
        {field: entry[field] for field in ("created", "key_name", "action")}
        | {"subject": [f"{name}={value}" for name, value in entry["subject"].items() if value]}
        for entry in found
    )
    session.show(found, rows)
