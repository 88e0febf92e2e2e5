from datetime import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from lexigraph import records

TEXTS = ["Rates rise again, and the ferry is late.", None, "You won't believe what happened"]
COLUMNS = [
    pd.Series(TEXTS, index=[7, 8, 9]),
    pd.Series(TEXTS, dtype="string"),
    pl.Series(TEXTS),
]


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frame_is_uploaded_with_its_missing_values_empty(client, library):
    columns = {
        "Text": ["a", "b"],
        "label": [1, None],
        "day": [datetime(2020, 3, 1), None],
        "price": [Decimal("1.50"), None],
        "tags": [["x"], None],
    }
    first, second = client.upload(library.DataFrame(columns))["preview"]
    assert first.pop("day").startswith("2020-03-01")
    assert first == {"text": "a", "label": "1", "price": "1.50", "tags": '["x"]'}
    assert list(second.values()) == ["b", "", "", "", ""]


def test_a_named_index_is_a_column_and_a_series_is_texts(client):
    frame = pd.DataFrame({"id": [4], 0: ["a"]}).set_index("id")
    assert client.upload(frame)["preview"] == [{"id": "4", "0": "a"}]
    assert client.upload(COLUMNS[0])["preview"] == [{"text": TEXTS[0]}, {"text": TEXTS[2]}]
    with pytest.raises(TypeError, match="one column"):
        client.classify(frame)


@pytest.mark.parametrize("column", COLUMNS)
def test_a_missing_value_gets_null(client, column):
    first, missing, last = records(client.classify(column))
    assert [first, last] == [pytest.approx(row) for row in records(client.classify(TEXTS[::2]))]
    assert missing.keys() == first.keys()
    assert (missing["label"], missing[f"probabilities.{first['label']}"]) == (None, None)
    assert np.isnan(client.embed(column)["vectors"]).all(axis=1).tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("method", "field"),
    [
        ("encode", "vector"),
        ("embed", "vector"),
        ("similar", "results"),
        ("segment", "segments"),
        ("trace", "results"),
        ("score", "state"),
        ("analyze", "polarity"),
        ("wiener", "word_wiener"),
        ("cluster", "group"),
    ],
)
def test_any_reply_becomes_a_frame_with_a_row_for_each_item(client, method, field):
    rows = records(getattr(client, method)(["happy", float("nan"), "walking"]))
    assert not any(isinstance(value, dict) for row in rows for value in row.values())
    assert len(pd.DataFrame(rows)) == len(pl.DataFrame(rows)) == 3
    assert method == "cluster" or not rows[1][field]


def test_a_frame_of_pairs_is_verified(client):
    pairs = pd.DataFrame({"known": [TEXTS[0], None], "questioned": [None, TEXTS[0]]})
    assert [row["probability"] for row in records(client.verify(pairs))] == [None, None]


def test_replies_without_items_become_records_too(client):
    assert len(records(client.expand("danger", limit=3))) == 3
    assert records(client.graph([(1, 2), (2, 3)]))[0]["wiener_index"] == 4
    assert records(client.pattern_graph())[0].keys() == {"source", "target", "weight"}
