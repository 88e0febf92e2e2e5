import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.training.labels import label_key, unify_labels


def unified(column, labels):
    rows = unify_labels([{"text": " As Typed ", column: label} for label in labels])
    assert len(rows) == len(labels)
    assert all(row["text"] == " As Typed " for row in rows)
    return [row[column] for row in rows]


@pytest.mark.parametrize(
    ("column", "labels", "expected"),
    [
        ("label", ["spam", " Spam", "SPAM\u00a0", "\ufeffspam\u200b"], "spam"),
        ("label", ["Spam", "Spam ", "spam"], "Spam"),
        ("label", ["spam.", "ｓｐａｍ", "spam"], "spam"),
        ("label", ["C++,", "C++"], "C++"),
        ("author", ["J. Smith Jr.", "J. Smith Jr.", "J. Smith Jr"], "J. Smith Jr."),
        ("label", ["NA", "NA "], "NA"),
        ("author", ["jane  austen", "Jane Austen", "JANE AUSTEN"], "Jane Austen"),
        ("state", ["покой", "покои\u0306", "ПОКОЙ"], "покой"),
    ],
)
def test_spellings_of_a_label_become_one(column, labels, expected):
    assert unified(column, labels) == [expected] * len(labels)


def test_different_labels_and_other_columns_stay_as_written():
    labels = ["007", "7", "Café", "cafe", "", "C", "C++", "C#", "1", "-1", ".", "?", "a?", "a"]
    assert unified("label", labels) == labels
    assert unified("word", ["US", "us"]) == ["US", "us"]
    assert unified("label", []) == []


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("aAßSs İ", max_size=3), max_size=12))
def test_the_result_is_one_spelling_a_label_in_any_order(labels):
    result = unified("label", labels)
    assert result == unified("label", labels[::-1])[::-1]
    assert list(map(label_key, result)) == list(map(label_key, labels))
    assert len(set(result)) == len(set(map(label_key, labels)))
