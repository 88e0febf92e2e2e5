import csv
import hashlib

import duckdb
import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from app.outputs.writing import write_output
from app.settings import Settings
from app.store.results import write_results
from app.store.rows import pack_row, unpack_row
from app.store.store import Store
from app.store.upgrade import upgrade_tables
from models.errors import InputError

NOTHING = {"label": None, "scores": None, "parts": [], "exact": False, "count": 0}
FULL = {
    "label": 'a "b",\nc',
    "scores": {"v1.0": 0.25, "b": 1e-9},
    "parts": ["un", "do"],
    "exact": True,
    "count": 2,
}
# The object first appears long after the first block of rows.
RESULTS = [{"error": "Too long."}, *[NOTHING] * 2000, FULL]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    opened = Store(Settings(home=tmp_path_factory.mktemp("outputs")))
    upgrade_tables(opened.database)
    return opened


@pytest.fixture
def output(store, tmp_path):
    """The rows of an output, header first."""

    def read(format, blob):
        write_output(store.blobs, [blob], format, path := tmp_path / f"output.{format}")
        if format == "csv":
            with path.open(newline="") as file:
                return list(csv.reader(file))
        if format == "xlsx":
            rows = list(load_workbook(path).active.rows)
            assert {cell.data_type for row in rows for cell in row} <= set("snb")
            return [[cell.value for cell in row] for row in rows]
        if format == "parquet":
            table = duckdb.read_parquet(str(path))
            return [table.columns, *map(list, table.fetchall())]
        rows = list(map(orjson.loads, path.read_bytes().splitlines()))
        return [list(rows[0]), *(list(row.values()) for row in rows)]

    return read


def saved(store, rows, results):
    return store.datasets.save_results(store.datasets.add("a", [[*enumerate(rows, 2)]]).id, results)


def test_a_sheet_has_a_column_for_whatever_any_row_holds(store, output):
    blob = saved(store, [{"id": "a"}] * len(RESULTS), enumerate(RESULTS))
    header, failed, empty, *_, full = output("csv", blob)
    assert " ".join(header) == "id row label scores.v1.0 scores.b parts exact count error"
    assert failed == ["a", "2", *[""] * 6, "Too long."]
    assert empty == ["a", "3", "", "", "", "[]", "False", "0", ""]
    assert full == ["a", "2003", FULL["label"], "0.25", "1e-9", '["un","do"]', "True", "2", ""]
    sheet = output("xlsx", blob)
    assert sheet[0] == header
    assert sheet[-1] == ["a", 2003, FULL["label"], 0.25, 1e-9, '["un","do"]', True, 2, None]


def test_parquet_has_a_type_for_whatever_any_row_holds(store, output):
    blob = saved(store, [{"id": "a"}] * len(RESULTS), enumerate(RESULTS))
    header, failed, empty, *_, full = output("parquet", blob)
    assert header == ["id", "row", *FULL, "error"]
    assert failed == ["a", 2, *[None] * 5, "Too long."]
    assert empty == ["a", 3, *NOTHING.values(), None]
    assert full == ["a", 2003, *FULL.values(), None]


@pytest.mark.parametrize("format", ["jsonl", "csv", "parquet", "xlsx"])
def test_some_rows_in_any_order_keep_their_columns_whatever_their_names(store, output, format):
    names = ["a", "a.b", "x\"y'/$", "я\0", "label", "input.label", "row", "error", "scores.b"]
    rows = [{name: f"{name[0]}{n}" for name in names} for n in range(3)]
    header, *body = output(format, saved(store, rows, [(2, FULL), (0, FULL)]))
    assert header[:3] == names[:3]
    assert header[4:11] == [*(f"input.{name}" for name in names[4:]), "row", "label"]
    assert [(*row[:9], int(row[9])) for row in body] == [
        (*rows[2].values(), 4),
        (*rows[0].values(), 2),
    ]


def test_text_stays_text_in_a_workbook(store, output):
    texts = ["=1+1", "{=1}", "007", "#N/A", "http://a.b", " a\x0b\r\n", "<r>&</r>", "_x000B_"]
    rows = [{"text": text} for text in [*texts, "😀" * 20_000]]
    *cells, long = [row[0] for row in output("xlsx", saved(store, rows, enumerate([FULL] * 9)))[1:]]
    assert list(map(unescape, cells)) == texts
    assert long.endswith("😀… [cut: 20,000 characters in all]")
    assert 32_700 < len(long.encode("utf-16-le")) / 2 <= 32_767


def test_an_inputs_negative_number_comes_back_as_it_was(store, output):
    rows = [{"change": "-1.5", "note": "-1+1", "=a": "b"}]
    header, row = output("csv", saved(store, rows, [(0, FULL)]))
    assert (header[2], row[:2]) == ("'=a", ["-1.5", "'-1+1"])


def test_more_than_a_sheet_holds_is_refused(store, output):
    scores = {"scores": dict.fromkeys(map(str, range(17_000)), 0.5)}
    with pytest.raises(InputError, match="17,003 columns"):
        output("xlsx", saved(store, [{"id": "a"}], [(0, scores)]))


def test_what_the_first_release_stored_still_opens(store, output, tmp_path):
    result = {"label": "a\tb"}
    assert output("xlsx", store.blobs.put(orjson.dumps(result) + b"\n"))[1] == ["a\tb", None]
    write_results(tmp_path / "new", ["text"], [(b'{"text":"Hi"}\n', result)])
    assert output("jsonl", store.blobs.put((tmp_path / "new").read_bytes())) == [
        ["text", "row", "label"],
        ["Hi", None, "a\tb"],
    ]


def test_a_datasets_hash_depends_on_its_rows_alone(store):
    dataset = store.datasets.add("a", [[(7, {"text": "Hi"})]])
    assert dataset.sha256 == hashlib.sha256(b'{"text":"Hi"}\n').hexdigest()


@settings(derandomize=True)
@given(st.lists(st.sampled_from(["", "", "1", "a\t\n"]), min_size=1, max_size=30))
def test_a_stored_row_comes_back_and_is_no_larger_than_twice_its_csv(cells):
    line = pack_row(5, {f"a long name {n}": cell for n, cell in enumerate(cells)})
    assert unpack_row(line, len(cells)) == [5, *cells]
    assert len(line) <= 2 * len(",".join(cells)) + 12
