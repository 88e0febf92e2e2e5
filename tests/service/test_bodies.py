"""Large bodies, which are parsed in pieces, and bodies that no route takes."""

import gzip

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from app.http import bodies
from models.cancellation import CancellationToken, Cancelled
from models.errors import InputError
from models.wiener.edge_lists import EdgeList, read_edges
from models.wiener.operations import GraphRequest

JSON = st.recursive(
    st.none() | st.integers(-99, 99) | st.text('a"\\,[]{}: é', max_size=4),
    lambda inner: st.lists(inner) | st.dictionaries(st.text('a",]', max_size=2), inner),
    max_leaves=25,
)
PADDING = b" " * 300_000


class Anything(BaseModel):
    value: object


class Inner(BaseModel):
    words: list[str]


class Careless(BaseModel):
    groups: dict[str, list[Inner]]


@settings(max_examples=400)
@given(JSON, st.integers(1, 30), st.booleans(), st.data())
def test_parsing_in_pieces_agrees_with_parsing_at_once(value, piece_bytes, indented, data):
    text = orjson.dumps({"value": value}, option=orjson.OPT_INDENT_2 * indented)
    at = data.draw(st.integers(0, len(text)))
    typo = data.draw(st.sampled_from([b"", b",", b"[", b"]", b"{", b"}", b'"', b"1", b"[1,2,3]"]))
    damaged = text[:at] + typo + text[at + data.draw(st.integers(0, 2)) :]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bodies, "_PIECE_BYTES", piece_bytes)
        assert bodies.read_body(text, Anything).value == value
        try:
            expected = orjson.loads(damaged)
        except orjson.JSONDecodeError:
            with pytest.raises(InputError, match=r"not valid JSON|UTF-8"):
                bodies.read_body(damaged, Anything)
        else:
            assert bodies._parse_large(damaged, Anything) == expected


def test_validation_stops_at_the_first_bad_item_of_any_schema():
    group = [{"words": [0, 0]}] * 2
    with pytest.raises(InputError) as refusal:
        bodies.read_body(orjson.dumps({"groups": {"a": group, "b": group}}), Careless)
    assert str(refusal.value) == "groups.a[0].words[0]: Input should be a valid string."


def test_parsing_a_large_body_can_be_cancelled():
    with pytest.raises(Cancelled):
        CancellationToken(cancelled=True).run(lambda: bodies.read_body(b"{}" + PADDING, Anything))


def repeated(prefix, item, count, suffix):
    return lambda: prefix + (item + b",") * count + item + suffix


def unknown_keys():
    return orjson.dumps({"pairs": [dict.fromkeys(map(str, range(100_000)), 0)]})


LABELS = b'{"texts": ["a"], "labels": ['
VECTOR = orjson.dumps([0.5] * 64)


@pytest.mark.parametrize(
    ("route", "body", "status", "detail"),
    [
        ("authorship/cluster", repeated(LABELS, b"0", 10**7, b"]}"), 413, "labels: "),
        ("authorship/verify", unknown_keys, 413, "pairs[0]: it has more than 20,000 fields"),
        ("words/encode", repeated(b'{"words":[', b'"a"', 10**6, b"]}"), 413, "at most 32000"),
        ("wiener/graph", repeated(b'{"edges":[', b"[]", 2 * 10**6, b"]}"), 422, "edges[0] must"),
        ("wiener/graph", repeated(b'{"edges":[[],[', b"[]", 2 * 10**6, b"]]}"), 413, "edges: it"),
        (
            "words/decode",
            repeated(b'{"vectors":[[', b'"ab"', 3 * 10**6, b"]]}"),
            413,
            "vectors: it",
        ),
        (
            "wiener/graph",
            repeated(b'{"edges":[', b"[0,1]", 99_999, b",[1]]}"),
            422,
            "edges[100000] must be",
        ),
        (
            "authorship/attribute",
            repeated(b'{"candidates":{"a":[', b'"a"', 2 * 10**6, b"]}}"),
            413,
            "candidates: it has too many values",
        ),
        ("words/encode", lambda: b"[" * 100 + PADDING, 422, "nesting"),
        (
            "words/decode",
            repeated(b'{"vectors":[', VECTOR, 2999, b",\n[1, NaN]]}"),
            422,
            "vectors[3000][1]: it is not a finite number",
        ),
        (
            "words/decode",
            repeated(b'{"vectors":[', VECTOR, 2999, b",\n[1 2]]}"),
            422,
            "vectors[3000][0]: not valid JSON, at line 2 column 4",
        ),
        ("words/encode", lambda: b'{"words": ["\xff"]}' + PADDING, 422, "UTF-8"),
    ],
)
def test_a_large_bad_body_is_refused_by_name(api, route, body, status, detail):
    assert detail in api.ask("POST", f"/v1/{route}", status, content=body())["detail"]


@pytest.mark.parametrize(
    ("field", "item", "count"),
    [("edges", b'["123","456",1]', 10**6), ("points", orjson.dumps([1] * 200), 10**4)],
    ids=["edges", "points"],
)
def test_the_largest_graphs_are_read_however_tersely_written(field, item, count):
    body = repeated(b'{"%s":[' % field.encode(), item, count - 1, b"]}")()
    assert len(getattr(bodies.read_body(body, GraphRequest), field)) == count


def test_edges_gathered_from_a_large_body_are_those_of_its_lists():
    edges = [[f"v{n % 97}", n % 89, *[n / 4] * (n % 2)] for n in range(30_000)]
    gathered = bodies.read_body(orjson.dumps({"edges": edges}), GraphRequest).edges
    assert isinstance(gathered, EdgeList)
    names, (tails, heads, weights) = read_edges(gathered)
    found = zip(tails, heads, weights, strict=True)
    assert [[names[u], names[v], w] for u, v, w in found] == [[*e, 1][:3] for e in edges]


def test_a_large_body_gives_the_answer_of_a_small_one(api):
    words = [f"word{number}" for number in range(2000)]
    vectors = api.ask("POST", "/v1/words/encode", json={"words": words})["vectors"]
    body = b"\xef\xbb\xbf" + orjson.dumps({"vectors": vectors})
    whole = api.ask("POST", "/v1/words/decode", content=body)["words"]
    last = api.ask("POST", "/v1/words/decode", json={"vectors": vectors[-50:]})["words"]
    assert (len(whole), whole[-50:]) == (2000, last)


@pytest.mark.parametrize("path", ["/v1/words/encode", "/v1/admin/jobs", "/v1/admin/datasets"])
@pytest.mark.parametrize("encoding", ["gzip", "identity, br"])
def test_a_compressed_body_is_refused_by_its_encoding(api, path, encoding):
    reply = api.post(path, content=gzip.compress(b"{}"), headers={"Content-Encoding": encoding})
    assert (reply.status_code, reply.headers["Accept-Encoding"]) == (415, "identity")
    assert encoding in reply.json()["detail"]


def test_the_identity_encoding_is_taken(api):
    headers = {"Content-Encoding": "Identity"}
    assert api.ask("POST", "/v1/words/encode", json={"words": ["a"]}, headers=headers)["vectors"]
