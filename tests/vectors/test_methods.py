import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.arrays import unit_rows
from models.errors import InputError
from models.training.run import Run
from models.vectors import next_word
from models.vectors.distill import distill
from models.vectors.hub import fetch_encoder
from models.vectors.task import TASK, DistillOptions, ImportOptions, NextWordOptions
from models.vectors.word2vec import import_vectors
from tests.tiny_encoder import DIMENSIONS, WORDS, write_tiny_encoder


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_tiny_encoder(tmp_path_factory.mktemp("encoder"))


def lines(text):
    return [{"text": line} for line in text.split("\n")]


def sentences(count):
    choose = random.Random(0).choice
    animals, tools = ["cat", "dog", "fox"], ["saw", "axe", "drill"]
    return [
        {"text": f"A {choose(animals)} eats food. A {choose(tools)} cuts wood."}
        for _ in range(count)
    ]


def test_next_word_groups_words_by_what_follows_them_and_repeats():
    run, options = Run(), NextWordOptions(dimensions=16)
    table = next_word.train(sentences(100), options, run)
    cat, dog, axe = unit_rows(table.word_vectors(["cat", "dog", "axe"]))
    assert cat @ dog > cat @ axe + 0.3
    assert run.metrics["perplexity"] < run.metrics["unigram_perplexity"] / 2
    again = next_word.train(sentences(100), options, Run())
    assert again.save().to_bytes() == table.save().to_bytes()


def test_next_word_needs_two_words_and_no_more():
    with pytest.raises(InputError, match="1 different words"):
        TASK.methods["next-word"].check(lines("Word word\n?!"), NextWordOptions())
    assert len(next_word.train(lines("two words"), NextWordOptions(), Run(max_seconds=0.01))) == 2


@pytest.mark.parametrize("header", ["", "4 2\n"])
def test_import_reads_tags_and_phrases_and_keeps_the_first_of_a_spelling(header):
    text = header + "печь_NOUN 1 2\nпечь_VERB 3 4\nнью::йорк_PROPN\t5e-1  6 \nsnake_case -7 8"
    table = import_vectors(lines(text), ImportOptions(), Run())
    found = table.word_vectors(["Печь", "Нью Йорк", "snake_case"])
    assert found.tolist() == [[1, 2], [0.5, 6], [-7, 8]]
    assert len(import_vectors(lines(text), ImportOptions(max_words=2), Run())) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a 1 2\nb 1", "Line 2 has 1 values"),
        ("a 1 2\nb 1 2 3", "Line 2 has 3 values"),
        ("a 1 2\nb 1 nan", "Line 2 has a value that is NaN"),
        ("a 1 1e40", "Line 1 has a value"),
        ("Rates rise again", 'Line 1 has "rise" for a number'),
        ("5 99999", "99,999 numbers"),
        ("5 300", "no vectors"),
    ],
)
def test_import_names_what_is_wrong_at_submission(text, message):
    with pytest.raises(InputError, match=message):
        TASK.methods["import"].check(lines(text), ImportOptions())


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*"a12 \n\t-.\0\xad", "_X", "::", "e9", "inf", " 1"])).map("".join))
def test_import_gives_a_table_or_an_input_error(text):
    try:
        table = import_vectors(lines(text), ImportOptions(), Run())
    except InputError:
        return
    stored = TASK.methods["import"].restore(table.save(), None)
    assert np.isfinite(stored.word_vectors(["a", "b"])).all()


def test_distilling_keeps_which_words_are_alike(source):
    table = distill([], DistillOptions(source=source), Run())
    assert table.dimensions == DIMENSIONS
    keys = table.frequent_words(len(table))
    assert keys[: len(WORDS)] == WORDS
    encoded = fetch_encoder(source).word_vectors(keys)
    teacher, student = unit_rows(encoded - encoded.mean(axis=0)), table.word_vectors(keys)
    assert student @ student.T == pytest.approx(teacher @ teacher.T, abs=0.03)
