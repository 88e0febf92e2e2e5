"""A job's output in any format: the input's columns, `row`, and the result."""

from itertools import islice
from pathlib import Path
from typing import Literal

from app.outputs.delimited import write_csv
from app.outputs.parquet import write_parquet
from app.outputs.workbook import write_workbook
from app.store.blobs import Blobs
from app.store.results import input_names, read_results

Format = Literal["jsonl", "csv", "parquet", "xlsx"]
MEDIA_TYPES: dict[Format, str] = {
    "jsonl": "application/x-ndjson",
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def write_output(
    blobs: Blobs, shards: list[str], format: Format, target: Path, limit: int | None = None
) -> None:
    paths = list(map(blobs.path, shards))
    inputs = input_names(paths)
    lines = target if format == "jsonl" else target.with_suffix(".jsonl")
    with lines.open("wb") as file:
        file.writelines(islice(read_results(paths, inputs), limit))
    if format == "csv":
        write_csv(lines, target, set(inputs))
    elif format == "parquet":
        write_parquet(lines, target)
    elif format == "xlsx":
        write_workbook(lines, target)
