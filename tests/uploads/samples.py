"""One small table, and the ways of saving it."""

import csv
import gzip
import io
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import duckdb
from openpyxl import Workbook

HEADER = ["text", "label"]
BODY = [
    ["Rates rise again, says the bank", "news"],
    ['She said "never"; then left', "bait"],
    ["Банк поднял ставку", "news"],
    ["Two lines\nin one cell", "bait"],
    ["NA", "news"],
    ["null", "bait"],
    ["true", "news"],
    ["007", "bait"],
]
TABLE = [HEADER, *BODY]
ROWS = [dict(zip(HEADER, cells, strict=True)) for cells in BODY]


def as_csv(table=TABLE, separator=",", line_break="\n", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(table)
    return text.getvalue().replace("\r\n", line_break)


def as_json_lines(rows=ROWS):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def as_workbook(*tables, edit=None):
    workbook = Workbook()
    workbook.remove(workbook.active)
    for table in tables:
        sheet = workbook.create_sheet()
        for cells in table:
            sheet.append(cells)
    if edit:
        edit(workbook)
    workbook.save(content := io.BytesIO())
    return content.getvalue()


def as_parquet(query, parameters=(), options=""):
    with TemporaryDirectory() as folder, duckdb.connect() as database:
        path = Path(folder, "table.parquet")
        database.execute(f"CREATE TABLE saved AS {query}", parameters)
        database.execute(f"COPY saved TO '{path}' (FORMAT parquet {options})")
        return path.read_bytes()


def as_zip(files, compression=ZIP_DEFLATED):
    with ZipFile(content := io.BytesIO(), "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def unzipped(content):
    with ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


FORMATS = {
    "news.csv": as_csv().encode(),
    "news.tsv": as_csv(separator="\t").encode(),
    "news.jsonl": as_json_lines().encode(),
    "news.json": json.dumps(ROWS, indent=1).encode(),
    "news.xlsx": as_workbook(TABLE),
    "news.parquet": as_parquet(
        'SELECT unnest(?) AS "text", unnest(?) AS "label"', list(map(list, zip(*BODY, strict=True)))
    ),
    "news.zip": as_zip({"download/news.csv": as_csv()}),
}
FORMATS |= {f"{name}.gz": gzip.compress(content) for name, content in FORMATS.items()}
