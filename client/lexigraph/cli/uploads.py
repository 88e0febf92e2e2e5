"""The options of the commands that upload data, and what they tell of how it was read."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from lexigraph.cli.inputs import STANDARD_INPUT
from lexigraph.cli.output import note
from lexigraph.cli.session import Encoding, Session, with_flags


@dataclass
class Upload(Session):
    encoding: Encoding = None
    sheet: Annotated[str | None, typer.Option(help="Of a workbook; by default, the likeliest.")] = (
        None
    )
    header_row: Annotated[int | None, typer.Option(help="From 1; by default, found.")] = None
    format: Annotated[str | None, typer.Option(help="Of standard input; by default, csv.")] = None

    def upload(self, data: str) -> Any:
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(prefix="lexigraph-") as scratch:
            path = Path(data)
            if data == STANDARD_INPUT:
                path = Path(scratch, f"standard-input.{(self.format or 'csv').lstrip('.')}")
                with path.open("wb") as file:
                    shutil.copyfileobj(sys.stdin.buffer, file)
            dataset = self.client.upload(
                path, encoding=self.encoding, sheet=self.sheet, header_row=self.header_row
            )
        columns = ", ".join(dataset["columns"])
        note(f"Uploaded {dataset['rows']:,} rows ({columns}) as dataset {dataset['id']}.")
        note_warnings(dataset)
        return dataset


def note_warnings(dataset: Any) -> None:
    for warning in dataset["warnings"]:
        note(f"Warning: {with_flags(warning)}")
