import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.errors import InputError, TooLargeError
from tests.uploads.samples import BODY, HEADER, ROWS, TABLE, as_csv, as_workbook

LAYOUTS = {
    "plain": TABLE,
    "empty rows": [[], HEADER, ["", ""], *BODY[:3], [], [" ", ""], *BODY[3:], ["", ""]],
    "title": [["News of March"], [], *TABLE],
    "padded title": [["News of March", ""], ["", ""], *TABLE],
    "title as wide as the table": [["Exported on", "3 March"], *TABLE],
    "untidy header": [[" Text", "LABEL\u00a0\u200b"], *BODY],
    "margins": [["", *cells, ""] for cells in TABLE],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("separator", ",;\t|")
def test_a_table_gives_the_clean_rows(read, layout, separator):
    assert read("news.csv", as_csv(LAYOUTS[layout], separator)) == ROWS


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_sheet_gives_the_clean_rows(read, layout):
    assert read("news.xlsx", as_workbook(LAYOUTS[layout])) == ROWS


@pytest.mark.parametrize("layout", LAYOUTS)
def test_excels_unicode_text_gives_the_clean_rows(read, layout):
    content = "\ufeff" + as_csv(LAYOUTS[layout], "\t", "\r\n")
    assert read("news.txt", content.encode("utf-16-le")) == ROWS


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + as_csv(),
        as_csv().replace("\n", "\r\n"),
        as_csv().replace("\n", "\r"),
        as_csv(line_break="\r\r\n"),
        as_csv().rstrip(),
        as_csv(quoting=csv.QUOTE_ALL),
        as_csv(quoting=csv.QUOTE_ALL).replace('","', '", "'),
        "sep=;\n" + as_csv(separator=";"),
        f"```csv\n{as_csv()}```\n",
    ],
)
def test_ways_of_saving_change_nothing(read, content):
    assert read("NEWS.CSV", content) == ROWS


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("title", [[], [["News, March 2020"], []]])
def test_a_header_may_use_any_names(read, separator, title):
    rows = read("news.csv", as_csv([*title, ["Headline", "Kind"], *BODY], separator))
    assert rows == [{"headline": text, "kind": label} for text, label in BODY]


def test_a_label_that_is_a_usual_column_name_is_not_taken_for_the_header(read):
    table = [["Message body", "Folder"], ["See you", "home"], ["Send it", "work"], ["Hi", "work"]]
    rows = read("mail.csv", as_csv(table, line_break="\n\n"))
    assert [row["folder"] for row in rows] == ["home", "work", "work"]


def test_a_word_list_keeps_words_that_are_column_names(read):
    words = ["the", "work", "text", "word", "state"]
    assert read("words.csv", "\n".join(["term", *words])) == [{"term": word} for word in words]
    assert read("words.txt", "\n".join(words)) == [{"text": word} for word in words]


@pytest.mark.parametrize("above", ["", "sep=,\n", "My best lines\n\n"])
def test_one_column_may_hold_bare_commas_and_quotes(read, above):
    texts = ["Well, well", '"Stop," she said', "One, two"]
    assert read("texts.csv", above + "\n".join(["text", *texts])) == [{"text": t} for t in texts]


def test_tabs_with_no_quoting_keep_their_quotes(read):
    rows = read("news.tsv", 'text\tlabel\n"Never again\tbait\nPlain\tnews\n')
    assert [row["text"] for row in rows] == ['"Never again', "Plain"]


def test_prose_with_tabs_is_not_a_table(read):
    lines = ["A short novel", "\tText", "\tIt was late.", "It rained."]
    assert read("novel.txt", " \n".join(lines)) == [{"text": line} for line in lines]


def test_the_index_that_pandas_writes_gets_a_name(read):
    assert read("a.csv", ",body\n0,Hello\n") == [{"column_1": "0", "body": "Hello"}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\nFine,a\nOne, two,b\nFine,a\n", "outside its 2 columns .* in line 3"),
        ('text,label\nFine,a\n"Never closed,b\nFine,a\n', "quoted cell in line 3"),
        ("text,Text\na,b\n", '2 columns named "text"'),
        ("text,label\n", "no rows"),
        ("", "no rows"),
    ],
)
def test_a_broken_table_is_refused_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read("news.csv", content)


def test_the_number_of_columns_is_limited(read):
    def table(width):
        return as_csv([[f"c{place}" for place in range(width)], ["x"] * width])

    assert len(read("wide.csv", table(2000))[0]) == 2000
    with pytest.raises(TooLargeError, match="2,001 columns"):
        read("wide.csv", table(2001))


def test_a_whole_novel_fits_in_a_cell(read):
    novel = "It was late, and it rained.\n" * 20_000
    assert read("novels.csv", as_csv([["text", "author"], [novel, "Ann"]]))[0]["text"] == novel


cells = st.text("ab Я,;|\t\"\n\\#'", max_size=8) | st.sampled_from(["text", "label", "work", "NA"])


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.tuples(cells, cells), max_size=8), st.sampled_from(",;\t|"))
def test_what_a_csv_writer_wrote_comes_back(read, body, separator):
    body = [*body, ("last", "row")]
    expected = [{"text": a, "label": b} for a, b in body if (a + b).strip()]
    assert read("any.csv", as_csv([HEADER, *body], separator)) == expected
