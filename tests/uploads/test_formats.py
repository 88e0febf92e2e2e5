import gzip
import re
import tracemalloc
from contextlib import suppress
from datetime import datetime
from random import Random
from zipfile import ZIP_BZIP2

import pytest

from app.uploads.reading import read_upload
from app.uploads.source import MAX_CELL_CHARACTERS, Source
from models.errors import InputError, TooLargeError
from tests.damage import ROUNDS, damaged
from tests.uploads.samples import (
    FORMATS,
    ROWS,
    TABLE,
    as_csv,
    as_parquet,
    as_workbook,
    as_zip,
    unzipped,
)


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_rows(read, name):
    assert read(name, FORMATS[name]) == ROWS


@pytest.mark.parametrize("name", ["news.dat", "news", "news.gz", "news.tar.gz"])
def test_an_unknown_format_is_told_the_known_ones(read, name):
    with pytest.raises(InputError, match=r"\.csv, \.tsv"):
        read(name, gzip.compress(b"Hello") if name.endswith(".gz") else "Hello")


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_outranks_the_encoding_field(read, codec):
    assert read("news.csv", f"\ufeff{as_csv()}".encode(codec), "cp1251") == ROWS


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("line", [2, 700, 5000])
def test_bytes_that_are_not_text_name_the_line_and_the_fix(read, line, line_break):
    lines = ["text,label", *["Plain words,a"] * (line - 2), "Привет,b", "More,a"]
    content = line_break.join(lines).encode("cp1251")
    with pytest.raises(InputError, match=rf'line {line} .*"encoding" field .* cp1251'):
        read("news.csv", content)
    assert read("news.csv", content, "cp1251")[-2] == {"text": "Привет", "label": "b"}


def test_utf16_with_no_mark_is_not_read_as_utf8(read):
    content = "text\nHello there\n".encode("utf-16-le")
    with pytest.raises(InputError, match="utf-16-le"):
        read("news.csv", content)
    assert read("news.csv", content, "utf-16-le") == [{"text": "Hello there"}]


@pytest.mark.parametrize("encoding", ["klingon", "base64", "unicode_escape", "a\0"])
def test_an_unknown_encoding_is_refused(read, encoding):
    with pytest.raises(InputError, match="not an encoding"):
        read("a.txt", "Hello", encoding)


def test_json_values_become_text_and_missing_ones_are_empty(read):
    content = '{"Text": "a", "label": 1}\n\n{"text": "b", "label": null, "tags": [true]}\n'
    assert read("a.jsonl", content) == [
        {"text": "a", "label": "1", "tags": ""},
        {"text": "b", "label": "", "tags": "[true]"},
    ]


@pytest.mark.parametrize("line", ["[1]", '{"text": ', '{"text": "\\ud83d"}', "[" * 5000])
def test_a_bad_json_line_is_named(read, line):
    with pytest.raises(InputError, match="line 2"):
        read("a.jsonl", f'{{"text": "a"}}\n{line}\n')


def test_sheet_values_read_as_they_are_shown(read):
    def pad(workbook):
        workbook.active["A2"].number_format = "000"

    values = [7, 12.0, 1.5, True, datetime(2020, 3, 1), "one_x000D_\ntwo"]
    rows = read("a.xlsx", as_workbook([["word"], *zip(values)], edit=pad))
    assert [row["word"] for row in rows] == ["007", "12", "1.5", "true", "2020-03-01", "one\ntwo"]


def test_text_that_a_library_saved_as_a_formula_stays_as_written(read):
    table = [["text", "label"], ["Plain", "a"], ["=) so happy", None], [None, "=1+1"]]
    rows = read("a.xlsx", as_workbook(table))
    assert [list(row.values()) for row in rows[1:]] == [["=) so happy", ""], ["", "=1+1"]]


def test_a_formula_gives_its_saved_value(read):
    parts = unzipped(as_workbook([["count"], ["=1+1"]]))
    saved = {name: re.sub(rb"<v ?/>|<v></v>", b"<v>2</v>", part) for name, part in parts.items()}
    assert read("a.xlsx", as_zip(saved)) == [{"count": "2"}]


def test_the_sheet_with_the_data_is_found(read):
    def hide_first(workbook):
        workbook.worksheets[0].sheet_state = "hidden"

    old, notes = [["text", "label"], ["Old", "a"]], [["About this file"], ["Made in March"]]
    assert read("a.xlsx", as_workbook(old, [], notes, TABLE, edit=hide_first)) == ROWS


@pytest.mark.parametrize(
    ("cover", "table"),
    [
        ([["About this file"], ["Made in March"]], [["headline", "kind"], ["Rates rise", "a"]]),
        ([["Made", "March"], ["By", "Ann"]], [["headline"], *[["Rates rise"]] * 30]),
    ],
)
def test_a_cover_sheet_is_passed_over_whatever_the_columns_are_called(read, cover, table):
    assert read("a.xlsx", as_workbook(cover, table))[0]["headline"] == "Rates rise"


def test_a_story_with_a_tab_in_its_first_line_is_not_a_table(read):
    lines = ["Author\tAnon", "Once there was a ferry.", "It sank."]
    assert read("a.txt", "\n".join(lines)) == [{"text": line} for line in lines]


def test_a_json_fault_is_quoted(read):
    with pytest.raises(InputError, match="at 'nil}'"):
        read("a.jsonl", '{"text": "a", "label": nil}\n')


def test_parquet_values_become_text(read):
    content = as_parquet("SELECT encode('привет') AS Word, 3 AS count, NULL AS note")
    assert read("a.parquet", content) == [{"word": "привет", "count": "3", "note": ""}]


@pytest.mark.parametrize(
    "names",
    [
        ["Ann/spring.txt", "Боб/winter.txt"],
        ["books/Ann/spring.txt", "books/Боб/winter.txt"],
        ["Ann\\spring.txt", "Боб\\winter.txt"],
        ["Ann_spring.txt", "Боб_winter.txt"],
        ["books/Ann_spring.txt", "books/Боб_winter.txt"],
    ],
)
def test_a_zip_gives_a_row_for_each_text(read, names):
    junk = dict.fromkeys(["__MACOSX/._a", ".DS_Store", "../up.txt", "/root.txt", "a/"], b"\xff")
    rows = read("a.zip", as_zip({names[1]: "Snow", names[0]: "One\r\ntwo", **junk}))
    assert [(row["author"], row["text"]) for row in rows] == [("Ann", "One\ntwo"), ("Боб", "Snow")]
    assert all(row["label"] == row["author"] for row in rows)
    assert rows[0]["work"].endswith("spring")


def test_a_zip_from_russian_windows_needs_only_its_encoding(read):
    content = as_zip({"QQQ/a.txt": "Привет".encode("cp1251")})
    content = content.replace(b"QQQ", "Боб".encode("cp866"))
    with pytest.raises(InputError, match="cp1251"):
        read("a.zip", content)
    assert read("a.zip", content, "cp1251") == [
        {"text": "Привет", "label": "Боб", "author": "Боб", "work": "a"}
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (as_zip({"a/one.txt": "Fine", "a/two.txt": b"Fine\n\xe9"}), r"a/two\.txt.* line 2"),
        (as_zip({"a.txt": "Fine", "b.csv": "text\nx"}), "table alone"),
        (as_zip({"a.txt": "Fine"}, ZIP_BZIP2), "default method"),
        (as_zip({}), "no rows"),
        (b"Not a zip", "damaged"),
    ],
    ids=["encoding", "table", "bzip2", "empty", "damaged"],
)
def test_a_bad_zip_is_refused_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read("a.zip", content)


BOMBS = {
    "a.txt.gz": lambda: gzip.compress(b"word\n" * 400_000),
    "a.zip": lambda: as_zip({"a.txt": "word\n" * 400_000}),
    "a.xlsx": lambda: as_workbook([["text"], *[["w" * 30_000]] * 70]),
    "a.parquet": lambda: as_parquet("SELECT repeat('w', 1000) AS word FROM range(2000)"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_the_size_limit_counts_unpacked_bytes(read, name):
    content = BOMBS[name]()
    assert len(content) < 100_000
    with pytest.raises(TooLargeError, match="1,000,000 bytes"):
        read(name, content, max_bytes=1_000_000)


def test_a_long_column_name_counts_in_every_row(read):
    with pytest.raises(TooLargeError, match="1,000,000 bytes"):
        read("a.csv", "n" * 10_000 + "\n" + "a\n" * 200, max_bytes=1_000_000)


def test_a_file_of_exactly_the_limit_is_read(read):
    content = "text,label\n" + "a,b\n" * 1000
    assert len(read("a.csv", content, max_bytes=len(content))) == 1000
    with pytest.raises(TooLargeError):
        read("a.csv", content, max_bytes=len(content) - 1)


def test_a_workbook_of_nothing_but_markup_is_refused_unread(read):
    parts = unzipped(as_workbook(TABLE))
    parts["xl/styles.xml"] = b"<a>" + b"<b/>" * 3_000_000 + b"</a>"
    with pytest.raises(TooLargeError, match="100 times"):
        read("a.xlsx", as_zip(parts))


def test_quoted_line_breaks_do_not_lift_the_limit_on_a_row(read):
    cell = '"' + ("w" * 999 + "\n") * (MAX_CELL_CHARACTERS // 2000) + '"'
    assert len(read("a.csv", f"text,label\n{cell},a\n{cell},b\n")) == 2
    with pytest.raises(InputError, match=r"line 2 .* 16,000,000"):
        read("a.csv", f"text,label\n{cell},{cell}\n")


def test_the_length_of_a_row_is_limited(read):
    assert len(read("a.txt", "w" * MAX_CELL_CHARACTERS + "\n")) == 1
    for ending in ("", "\n"):
        with pytest.raises(TooLargeError, match="Line 1"):
            read("a.txt", "w" * (MAX_CELL_CHARACTERS + 1) + ending)


@pytest.mark.parametrize(
    ("name", "header", "line"),
    [
        ("a.csv", "text,label\n", "{},a\n"),
        ("a.jsonl", "", '{{"text": "{}"}}\n'),
        ("a.txt", "", "{}\n"),
        ("a.json", "[", '{{"text": "{}"}},'),
    ],
)
def test_a_file_is_streamed(tmp_path, name, header, line):
    path = tmp_path / name
    content = header + line.format("word " * 400) * 5000
    path.write_text(re.sub(",$", "]", content))
    tracemalloc.start()
    count = sum(map(len, read_upload(Source(path, name, None, 10**8))))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 5000
    assert peak < path.stat().st_size / 4


@pytest.mark.parametrize("name", [*filter(lambda name: ".gz" not in name, FORMATS), "news.csv.gz"])
def test_a_damaged_file_gives_rows_of_text_or_a_message(read, name):
    random = Random(0)
    for _ in range(ROUNDS):
        with suppress(InputError):
            rows = read(name, damaged(FORMATS[name], random))
            assert all(row.keys() == rows[0].keys() for row in rows)
            assert "".join(cell for row in rows for cell in row.values()).encode()
