"""Files as people keep them: each is read right, or the user is told what was done."""

import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.store.rows import match_columns
from app.uploads import decoding, json_rows
from models.errors import InputError
from tests.uploads.samples import (
    BODY,
    FORMATS,
    HEADER,
    ROWS,
    TABLE,
    as_csv,
    as_parquet,
    as_workbook,
    as_zip,
)

STORIES = [[f"Story {n}", ["news", "bait"][n % 2]] for n in range(30)]
SAVERS = {"a.csv": as_csv, "a.xlsx": as_workbook}


def with_sheets(**tables):
    def name(workbook):
        for sheet, title in zip(workbook, tables, strict=True):
            sheet.title = title

    return as_workbook(*tables.values(), edit=name)


@pytest.mark.parametrize("name", FORMATS)
def test_a_clean_file_gets_no_warning(upload, name):
    assert upload(name, FORMATS[name])[1].warnings == []


@pytest.mark.parametrize(
    ("name", "content", "places"),
    [
        ("a.csv", 'Title\n\ntext,label\n"a\nb",x\n\nc,y\n', [4, 7]),
        ("a.xlsx", as_workbook([[], HEADER, ["a\nb", "x"], [], ["c", "y"]]), [3, 5]),
        ("a.txt", "\na\n\nb\n", [2, 4]),
        ("a.jsonl", '\n{"a": 1}\n{}\n{"a": 2}', [2, 4]),
        ("a.json", '[{"a": 1}, {}, {"a": 2}]', [1, 3]),
        ("a.parquet", as_parquet("SELECT unnest(['a', NULL, 'b']) AS word"), [1, 3]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_row_knows_its_place_in_the_file(upload, name, content, places):
    assert list(upload(name, content)[0]) == places


@pytest.mark.parametrize("order", [1, -1])
def test_a_summary_does_not_pass_for_the_data(upload, order):
    summary = [["Verdict", "Count"], ["news", 15], ["bait", 15]]
    sheets = [("Data", [["Headline", "Verdict"], *STORIES]), ("Summary", summary)][::order]
    rows, notes = upload("a.xlsx", with_sheets(**dict(sheets)))
    assert (len(rows), notes.sheet, notes.sheets) == (30, "Data", list(dict(sheets)))


def test_the_sheets_left_out_are_named_and_can_be_chosen(upload):
    content = with_sheets(Jan=TABLE, Feb=[HEADER, *STORIES])
    rows, notes = upload("a.xlsx", content)
    assert list(rows.values()) == ROWS
    assert notes.warnings[0].startswith('The sheet "Jan" was read, and not "Feb".')
    rows, notes = upload("a.xlsx", content, sheet="feb")
    assert (len(rows), notes.sheet, notes.warnings) == (30, "Feb", [])
    with pytest.raises(InputError, match=r'no sheet "Mar"\. It has "Jan", "Feb"'):
        upload("a.xlsx", content, sheet="Mar")


def test_a_merged_label_belongs_to_each_of_its_rows(read):
    def merge(workbook):
        for cells in ("A1:B1", "B3:B5", "A6:A7", "B6:B7"):
            workbook.active.merge_cells(cells)

    table = [["Title"], HEADER, ["a", "x"], ["b"], ["c"], ["d", "y"], [], ["e"]]
    rows = read("a.xlsx", as_workbook(table, edit=merge))
    assert ["".join(row.values()) for row in rows] == ["ax", "bx", "cx", "dy", "e"]


def test_a_workbooks_escapes_give_their_characters(read):
    content = as_workbook([["text"], ["a_x000B_b _xD83D__xDE00_ _xD83D_ _x_"]])
    assert read("a.xlsx", content) == [{"text": "a\vb 😀 \ufffd _x_"}]


@pytest.mark.parametrize("name", SAVERS)
def test_the_header_row_can_be_named(upload, name):
    content = SAVERS[name]([["Exported by", "J. Smith"], ["Headline", "Kind"], *STORIES])
    assert '"header_row" field to 2' in upload(name, content)[1].warnings[0]
    rows, notes = upload(name, content, header_row=2)
    assert (rows[3], len(rows), notes.warnings) == ({"headline": "Story 0", "kind": "news"}, 30, [])
    with pytest.raises(InputError, match=r"header_row: \w+ 99 "):
        upload(name, content, header_row=99)


@pytest.mark.parametrize("fields", [{"sheet": "Jan"}, {"header_row": 1}])
def test_a_field_that_does_not_apply_is_refused(upload, fields):
    with pytest.raises(InputError, match=f"{next(iter(fields))}: "):
        upload("a.jsonl", FORMATS["news.jsonl"], **fields)


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize(
    ("table", "warning"),
    [
        ([["March"], [], *TABLE], "3 was read as the header"),
        ([HEADER, *STORIES, ["Total", "30"]], '32 ("Total, 30") looks like a row of totals'),
        ([HEADER, ["Итого:", ""], *STORIES], '2 ("Итого:") looks like a row of totals'),
        ([["word", "count"], ["total", "5"], ["a", "2"], ["Total", "7"]], '4 ("Total, 7") looks'),
        ([HEADER, ["(free text)", "(class)"], *BODY], '2 ("(free text), (class)") is unlike'),
        ([["word", "count"], ["", "per million"], *[["a", "1"]] * 3], '2 ("per million") is'),
        ([HEADER, *STORIES, HEADER], '32 ("text, label") repeats the header'),
        ([HEADER, *STORIES, ["a", "#N/A"]], '32 ("a, #N/A") holds a formula\'s error'),
        ([["text", "kind"], *STORIES, ["a", "news."]], '"news." in row 32. As a label, it is read'),
    ],
)
def test_a_doubtful_row_is_named(upload, name, table, warning):
    (found,) = upload(name, SAVERS[name](table))[1].warnings
    assert warning in found


def test_warnings_are_limited(upload):
    warnings = upload("a.csv", as_csv([HEADER, *[["Total", "1"]] * 100]))[1].warnings
    assert (len(warnings), warnings[-1]) == (21, "There are more warnings than these.")


def test_stray_quotes_join_no_rows_in_silence(upload):
    content = 'text\tlabel\n"Never again\tbait\nPlain\tnews\nhe said"\tbait\n'
    rows, notes = upload("a.tsv", content)
    assert [row["text"] for row in rows.values()] == ['"Never again', "Plain", 'he said"']
    assert notes.warnings[0].startswith("Lines 2 to 4")
    assert upload("a.csv", content.replace("\t", ","))[1].warnings[0].startswith("Lines 2 to 4")


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_json_as_python_writes_it(read, name):
    rows = [{"text": "NaN", "score": float("nan")}, {"text": "b", "score": float("inf")}]
    expected = [{"text": "NaN", "score": ""}, {"text": "b", "score": "Infinity"}]
    assert read(name, json.dumps(rows)) == read(name, "\n".join(map(json.dumps, rows))) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"a": 1}, {"a": 2}', "cut short"),
        ('[{"a": 1}, {"a": ', "item 2"),
        ('[{"a": 1}, 2]', "item 2"),
        ('[{"a": "\\ud83d"}]', "item 1"),
        ('[{"a": 1}] [{"a": 2}]', "not one JSON array"),
        ('{"text": {"0": "a", "1": "b"}}', "orient"),
        ("[ ]", "no rows"),
    ],
)
def test_a_bad_json_file_is_refused_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read("a.json", content)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text('a"\\]😀\n'), min_size=1), st.integers(1, 9), st.sampled_from([None, 1]))
def test_an_array_may_be_cut_into_pieces_anywhere(read, texts, size, indent):
    rows = [{"text": text, "number": -1.5e-07, "none": None} for text in texts]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_rows, "_PIECE_CHARACTERS", size)
        found = read("a.json", json.dumps(rows, indent=indent))
    assert found == [{"text": text, "number": "-1.5e-7", "none": ""} for text in texts]


def test_parquet_loses_only_its_binary_columns(upload):
    query = r"""SELECT '\xFF'::BLOB AS picture, 'a' AS "text", {'bytes': '\x01'::BLOB} AS image,
        ['x', 'y, z'] AS labels, 'nan'::DOUBLE AS score"""
    rows, notes = upload("a.parquet", as_parquet(query))
    assert rows == {1: {"text": "a", "labels": '["x","y, z"]', "score": ""}}
    assert [warning.split('"')[1] for warning in notes.warnings] == ["picture", "image"]


@pytest.mark.parametrize(
    ("author", "codec", "encoding"),
    [("Чехов", "cp866", None), ("Чехов", "cp866", "cp1251"), ("Böll", "cp850", None)],
)
def test_a_zips_names_and_texts_may_differ_in_encoding(read, author, codec, encoding):
    blank = "Q" * len(author)
    content = as_zip({f"{blank}/a.txt": "Привет"}).replace(blank.encode(), author.encode(codec))
    (row,) = read("a.zip", content, encoding)
    assert (row["author"], row["text"]) == (author, "Привет")


def test_an_optional_column_can_serve_as_another_or_be_switched_off():
    def match(present, **renames):
        return match_columns(present, (("text", "label"),), ("group",), renames)

    assert match(["text", "group"], label="Group") == {"text": "text", "label": "group"}
    assert match([*HEADER, "group"], group=None) == {"text": "text", "label": "label"}
    with pytest.raises(InputError, match=r'it needs the columns.*{"label": "your column"}'):
        match(HEADER, label=None)


@given(st.text("aя😀\r\n\u2028"), st.integers(1, 9), st.sampled_from(["utf-8", "utf-16", "utf-32"]))
def test_lines_are_the_same_wherever_a_block_of_bytes_ends(text, size, encoding):
    content = text.encode(encoding)
    pieces = decoding.decode_pieces(io.BytesIO(content), "a.txt", None, size)
    lines = [line for block in decoding._whole_lines(pieces, "a.txt") for line in block]
    assert lines == list(io.TextIOWrapper(io.BytesIO(content), encoding))
