import csv
from types import SimpleNamespace

import duckdb
import orjson

from app.outputs import write_output

NOTHING = {"label": None, "scores": None, "parts": [], "exact": False, "count": 0}
FULL = {
    "label": 'a "b",\nc',
    "scores": {"v1.0": 0.25, "b": 1e-9},
    "parts": ["un", "do"],
    "exact": True,
    "count": 2,
}
# The object and the error first appear long after the first block of rows.
RESULTS = [*[NOTHING] * 5000, FULL, {"error": "Too long."}]


def written(format, folder):
    blobs = SimpleNamespace(read_range=lambda _: (orjson.dumps(row) + b"\n" for row in RESULTS))
    write_output(blobs, ["shard"], format, folder / "output")
    return folder / "output"


def test_csv_has_a_column_for_whatever_any_row_holds(tmp_path):
    with written("csv", tmp_path).open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["label", "scores.v1.0", "scores.b", "parts", "exact", "count", "error"]
    assert rows == [
        *[["", "", "", "[]", "False", "0", ""]] * 5000,
        [FULL["label"], "0.25", "1e-9", '["un","do"]', "True", "2", ""],
        [*[""] * 6, "Too long."],
    ]


def test_parquet_has_a_type_for_whatever_any_row_holds(tmp_path):
    assert duckdb.read_parquet(str(written("parquet", tmp_path))).fetchall() == [
        *[(*NOTHING.values(), None)] * 5000,
        (*FULL.values(), None),
        (*[None] * 5, "Too long."),
    ]
