"""Uploads beside plain readers of the same file; the client and the CLI beside raw HTTP."""

import csv
import tracemalloc
from collections import deque
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import httpx
import numpy as np
import orjson
from openpyxl import Workbook, load_workbook

from app.uploads.reading import read_upload
from app.uploads.source import Source
from lexigraph import Client
from models.starters.recipes.common import read_corpus

HEADLINES = {
    "English": "Central bank raises its rate to {} points, and the markets fall",
    "Russian": "Центральный банк поднял ставку до {} пунктов, и рынки упали",
}
LARGE_ROWS, SHEET_ROWS = 100_000, 10_000


def measure(bench):
    with TemporaryDirectory() as folder, Client(bench.url, bench.key) as client:
        measure_uploads(bench, client, Path(folder))
        measure_client(bench, client)
        measure_background(bench, client)
        measure_commands(bench)


def headlines(language, count):
    return [HEADLINES[language].format(number) for number in range(count)]


def write_table(path, language, count):
    rows = [("text", "label"), *zip(headlines(language, count), cycle(("news", "bait")))]
    if path.suffix == ".xlsx":
        workbook = Workbook(write_only=True)
        deque(map(workbook.create_sheet().append, rows), maxlen=0)
        workbook.save(path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    return path


def read(path):
    deque(read_upload(Source(path, path.name, None, 2**31)), maxlen=0)


def read_plainly(path):
    """The same dicts from a clean file whose form is known, with no checks."""
    if path.suffix == ".parquet":
        rows = duckdb.read_parquet(str(path)).fetchall()
        return [dict(zip(("text", "label"), row, strict=True)) for row in rows]
    if path.suffix == ".xlsx":
        header, *rows = load_workbook(path, read_only=True).active.values
        return [dict(zip(header, row, strict=True)) for row in rows]
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file) if path.suffix == ".csv" else map(orjson.loads, file))


def measure_uploads(bench, client, folder):
    for count in (LARGE_ROWS // 10, LARGE_ROWS):
        for language in HEADLINES:
            table = write_table(folder / "news.csv", language, count)
            bench.compare(f"Upload {count:,} {language} CSV rows", partial(client.upload, table))
        tracemalloc.start()
        read(table)
        bench.record(
            f"Memory to read {count:,} rows", tracemalloc.get_traced_memory()[1] / 1e6, "MB"
        )
        tracemalloc.stop()
    for kind, suffix in (("json", "jsonl"), ("parquet", "parquet")):
        duckdb.sql(f"COPY (FROM '{table}') TO '{folder}/news.{suffix}' (FORMAT {kind})")
    write_table(folder / "news.xlsx", "Russian", SHEET_ROWS)
    floors = {"csv": "csv.DictReader", "jsonl": "orjson", "parquet": "DuckDB", "xlsx": "openpyxl"}
    for suffix, floor in floors.items():
        path, count = folder / f"news.{suffix}", SHEET_ROWS if suffix == "xlsx" else LARGE_ROWS
        bench.compare(
            f"Read {count:,} rows of .{suffix}",
            partial(read, path),
            partial(read_plainly, path),
            f"floor: {floor}, unchecked",
        )


def measure_client(bench, client):
    def post(route, body):
        return bench.api.post(route, json=body).raise_for_status().json()

    def encode_with_httpx(words):
        return np.array(post("/v1/words/encode", {"words": words})["vectors"], np.float32)

    route, peer = "/v1/informativeness/classify", f"httpx {httpx.__version__} and JSON"
    for language in HEADLINES:
        for count in (1, 5_000):
            texts = headlines(language, count)
            name, ours = (
                f"Client: classify {count:,} in {language}",
                partial(client.classify, texts),
            )
            bench.compare(name, ours, partial(post, route, {"texts": texts}), peer)
            if language == "English":
                raw = bench.post(route, {"texts": texts})
                bench.compare(name, ours, raw, "floor: a bare socket, reply not parsed")
    vocabulary = " ".join(HEADLINES.values()).replace("{}", "").replace(",", "").split()
    for count in (1, 5_000):
        words = list(islice(cycle(vocabulary), count))
        ours = partial(client.encode, words)
        bench.compare(
            f"Client: encode {count:,} to NumPy", ours, partial(encode_with_httpx, words), peer
        )


def measure_background(bench, client):
    posts = [row["text"] for row in read_corpus(bench.data, "authorship/en-18f")[:102]]
    pairs, background = [{"known": posts[:1], "questioned": posts[1]}], posts[2:]
    bench.compare(
        "Client: verify, with a background of 100 posts",
        partial(client.verify, pairs, background=background),
        bench.post("/v1/authorship/verify", {"pairs": pairs, "background": background}),
        "floor: a bare socket, reply not parsed",
    )


def measure_commands(bench):
    run = bench.run
    bench.compare(
        "lexigraph --help",
        partial(run, "lexigraph", "--help"),
        partial(run, "python", "-c", "import typer"),
        "floor: Python importing Typer",
    )
    script = (
        "import sys, httpx; body = {'texts': sys.stdin.read().splitlines()}; "
        f"print(httpx.post('{bench.url}/v1/informativeness/classify', json=body).text)"
    )
    for count in (1, 5_000):
        lines = "\n".join(headlines("English", count)).encode()
        bench.compare(
            f"lexigraph classify --json, {count:,} on standard input",
            partial(run, "lexigraph", "classify", "--json", input=lines),
            partial(run, "python", "-c", script, input=lines),
            "a script with httpx",
        )
