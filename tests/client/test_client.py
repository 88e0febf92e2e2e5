"""The client against a real server."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from lexigraph import ApiError, Client


def test_vectors_are_arrays_equal_to_the_routes(client, api):
    words = ["hello", "привет"]
    reply = client.encode(words)
    assert reply["vectors"].dtype == np.float32
    assert reply["vectors"].flags.writeable
    plain = api.post("/v1/words/encode", json={"words": words}).json()
    np.testing.assert_allclose(reply["vectors"], plain["vectors"], atol=1e-5)
    assert client.decode(np.asfortranarray(reply["vectors"], float))["words"] == words


def test_one_string_or_one_vector_is_one_item(client):
    (vector,) = client.encode("hello")["vectors"]
    assert client.decode(vector)["words"] == ["hello"]


def test_no_input_gives_no_results(client):
    reply = client.encode([])
    assert reply["vectors"].shape == (0, reply["dimensions"])
    assert client.decode(reply["vectors"])["words"] == []
    assert client.classify([])["results"] == []


def test_more_words_than_a_request_takes_are_answered_in_order(client):
    words = np.array(["north", "south", "восток"] * 11_000 + ["🦀" * 200])
    reply = client.encode(words)
    assert reply["inexact"] == [33_000]
    assert client.decode(reply["vectors"][:-1:1000])["words"] == list(words[:-1:1000])


def test_threads_share_a_client(client):
    words = [letter * 3 for letter in "abcdefghijklmnop"]
    with ThreadPoolExecutor(8) as pool:
        vectors = [reply["vectors"][0] for reply in pool.map(client.encode, words)]
    assert client.decode(vectors)["words"] == words


def test_a_graph_may_be_edges_or_an_array_of_points(client):
    assert client.graph(zip("abc", "bcd", strict=True))["wiener_index"] == 10
    assert client.graph(points=np.array([[0, 3], [0, 4]]).T)["wiener_index"] == pytest.approx(5)


def test_an_error_carries_the_problem(client, api):
    with pytest.raises(ApiError) as raised:
        client.classify("Hello there", model="nobody")
    body = {"texts": ["Hello there"], "model": "nobody"}
    problem = api.post("/v1/informativeness/classify", json=body).json()
    assert (raised.value.status, str(raised.value)) == (404, problem["detail"])


def test_a_key_has_its_scope_until_it_is_deleted(client, address):
    created = client.create_key("client-test")
    with Client(address[0], created["key"]) as limited, pytest.raises(ApiError) as raised:
        limited.datasets()
    assert raised.value.status == 403
    client.delete_key(created["id"])
    assert created["id"] not in [key["id"] for key in client.api_keys()]


def test_a_file_with_an_odd_name_uploads(client, tmp_path):
    (path := tmp_path / 'новости "1";\n.csv').write_bytes("text\nПривет\n".encode("cp1251"))
    assert client.upload(path, encoding="cp1251")["preview"] == [{"text": "Привет"}]


def test_columns_are_not_mistaken_for_texts(client):
    with pytest.raises(TypeError, match="one dict a row"):
        client.upload({"text": ["One", "Two"], "label": ["a", "b"]})


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("from lexigraph import Client; Client()", set()),
        (
            "from lexigraph.cli import app; app(['--help'], standalone_mode=False)",
            {"urllib3", "rich"},
        ),
    ],
)
def test_starting_imports_nothing_heavy(code, unwanted):
    script = f"{code}; import sys; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    imported = set(done.stdout.decode().splitlines()[-1].split())
    assert "lexigraph" in imported
    assert not imported & {"app", "models", "workers", "numpy", "pydantic", *unwanted}
