import base64

import numpy as np
import openai
import orjson
import pytest

from models.choice import Choice, Versioned
from models.operations import OPERATIONS
from models.starters.catalogue import load_starter

WORDS = ["🦀", "don’t", "İstanbul", "naïve", "", "x" * 200]
FRENCH = "Je voudrais un café au lait et deux croissants, merci beaucoup."
ROWS = [{"word": word} for word in ("ferry", "harbour", "storm", "pilot")]


def post(api, route, expected=200, **body):
    return api.ask("POST", f"/v1/words/{route}", expected, json=body)


@pytest.mark.parametrize("encoding", ["float", "base64"])
def test_words_come_back_or_are_listed_as_inexact(api, encoding):
    encoded = post(api, "encode", words=WORDS, encoding=encoding)
    assert (encoded["model"], encoded["dimensions"], encoded["inexact"]) == ("words@1", 64, [5])
    decoded = post(api, "decode", vectors=encoded["vectors"])
    assert decoded["words"] == [*WORDS[:5], None]
    assert decoded["similarities"][:5] == pytest.approx([1] * 5)
    assert post(api, "encode", words=[], encoding=encoding)["vectors"] == []


def test_the_encodings_agree_and_may_be_mixed(api):
    floats, texts = (
        post(api, "encode", words=["a", "b"], encoding=encoding)["vectors"]
        for encoding in ("float", "base64")
    )
    assert texts == [base64.b64encode(np.array(row, "<f4")).decode() for row in floats]
    assert post(api, "decode", vectors=[floats[0], texts[1], [0] * 64])["words"] == ["a", "b", None]
    assert post(api, "decode", vectors=[])["words"] == []


@pytest.mark.parametrize(
    ("vector", "cause"),
    [
        ([1, 2], "it has 2 values, and this model's vectors have 64"),
        ("AAAAAA==", "it has 1 values"),
        ("AAA=", "2 bytes"),
        ("not base64 ✗", "not base64"),
        (base64.b64encode(np.full(64, np.inf, "<f4")).decode(), "not a finite number"),
        ([None] * 64, "finite number"),
        (["1"] * 64, "finite number"),
        ({"a": 1}, "a list of numbers"),
    ],
)
def test_a_bad_vector_is_named(api, vector, cause):
    detail = post(api, "decode", 422, vectors=[[0] * 64, vector])["detail"]
    assert "vectors[1]" in detail and cause in detail


def test_a_word_past_the_limit_is_named(api):
    assert "words[1]" in post(api, "encode", 422, words=["a", "a" * 257])["detail"]


def test_each_word_goes_to_the_vocabulary_of_its_script(api):
    found = post(api, "similar", words=["карова", "recieve", "?!"], limit=2)
    assert found["models"] == ["vocabulary-ru@2", "vocabulary-en@2", "vocabulary-en@2"]
    assert [[each["word"] for each in result[:1]] for result in found["results"]] == [
        ["корова"], ["receive"], []
    ]  # fmt: skip
    large = post(api, "similar", words=["карова", "recieve", "?!"] * 200, limit=2)
    assert large["results"] == found["results"] * 200


def test_each_text_is_corrected_in_its_own_language_or_gets_a_reason(api):
    texts = ["ice craem", "Die Tuer ist sehr schoen.", "карова и молоко", "", FRENCH]
    found = post(api, "correct", texts=texts)
    assert [result and result["text"] for result in found["results"]] == [
        "ice cream", "Die Tür ist sehr schön.", "корова и молоко", "", None
    ]  # fmt: skip
    assert found["models"][:3] == ["vocabulary-en@2", "vocabulary-de@1", "vocabulary-ru@2"]
    assert '"fr"' in found["reasons"][4] and found["reasons"][:4] == [None] * 4
    (edit,) = found["results"][0]["edits"]
    assert list(edit.values()) == [4, 9, "craem", "cream", pytest.approx(1, abs=0.1)]
    assert post(api, "correct", texts=texts * 600)["results"] == found["results"] * 600


def test_batch_rows_equal_the_routes(api):
    def rows(route, starter, cells):
        choice = Choice(Versioned(f"{starter}@1", "", load_starter(starter)))
        return OPERATIONS[f"words/{route}"].answer_rows(choice, cells, {})

    encoded = rows("encode", "words", [{"word": "ferry"}])
    assert encoded[0]["vector"] == post(api, "encode", words=["ferry"])["vectors"][0]
    cells = [{"vector": orjson.dumps(encoded[0]["vector"]).decode()}, {"vector": ""}]
    assert [row["word"] for row in rows("decode", "words", cells)] == ["ferry", None]
    (found,) = rows("similar", "vocabulary-en", [{"word": "fery"}])
    assert [found["similar"]] == post(api, "similar", words=["fery"])["results"]
    (found,) = rows("correct", "vocabulary-en", [{"text": "teh fery"}])
    (result,) = post(api, "correct", texts=["teh fery"])["results"]
    assert found == result | {"model": "vocabulary-en@1", "reason": None}


def test_a_trained_vocabulary_answers(api):
    model = api.train("vocabulary", ROWS)["model"]
    assert post(api, "similar", words=["harbor"], model=model)["results"][0][0]["word"] == "harbour"
    assert (
        "no row holds a word"
        in api.post(
            "/v1/admin/jobs",
            json={"task": "words", "name": "empty", "dataset": api.upload([{"text": "?!"}])},
        ).text
    )


@pytest.mark.parametrize(
    ("method", "length"),
    {"robust": 64, "dense": 72, "pooled": 800, "conv2d": 72, "conv1d": 96, "unicode": 128}.items(),
)
def test_every_method_trains_and_reports_what_it_cannot_decode(api, method, length):
    options = {} if method in ("robust", "pooled") else {"start": "random"}
    job = api.train("words", ROWS, method, steps=2, **options)
    assert job["status"] == "succeeded", job["error"]
    encoded = post(api, "encode", words=["ferry"], model=job["model"], encoding="base64")
    decoded = post(api, "decode", vectors=encoded["vectors"], model=job["model"])
    assert encoded["dimensions"] == length
    assert (decoded["words"] == ["ferry"]) == (encoded["inexact"] == [])
    if method == "pooled":
        assert (
            "one `decode`"
            in post(api, "encode", 413, words=["a"] * 4000, model=job["model"])["detail"]
        )


def test_the_openai_client_gets_the_same_numbers(api):
    create = openai.OpenAI(base_url=f"{api.url}/v1", api_key=api.key).embeddings.create
    (expected,) = post(api, "encode", words=["ferry"])["vectors"]
    for options in ({}, {"encoding_format": "float"}, {"dimensions": 64, "user": "someone"}):
        found = create(model="words", input="ferry", **options)
        assert found.data[0].embedding == pytest.approx(expected, abs=1e-6)
    found = create(model="vectors", input=["a calm sea", "", "rough water"])
    assert [each.index for each in found.data] == [0, 1, 2]
    assert (found.model, found.usage.total_tokens) == ("vectors@1", 5)
    for body, cause in (
        ({"input": [[1, 2]]}, "check_embedding_ctx_length"),
        ({"input": "a", "dimensions": 8}, "gives 64"),
        ({"input": "a", "model": "vocabulary-en"}, "this route takes"),
    ):
        with pytest.raises(openai.UnprocessableEntityError) as refusal:
            create(**{"model": "words"} | body)
        assert cause in refusal.value.response.json()["detail"]
