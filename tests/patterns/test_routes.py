from xml.etree import ElementTree

import networkx
import pytest

from models.patterns.picture import MAX_EDGES

GRAPH = "/v1/patterns/graph"
SVG = "{http://www.w3.org/2000/svg}"


def post(api, route, expected=200, **body):
    reply = api.post(f"/v1/patterns/{route}", json=body)
    assert reply.status_code == expected, reply.text
    return reply.json()


def test_each_word_goes_to_the_starter_of_its_language(api):
    words = ["λόγος", "Walking", "переписывать", "балаларға", "", "?!"]
    reply = post(api, "segment", words=words)
    assert reply["models"] == [None, "patterns-en@1", "patterns-ru@1", "patterns-kk@2", None, None]
    assert reply["model"] == "patterns-en@1"
    assert ["".join(parts) for parts in reply["segments"]] == words
    assert reply["segments"][1] == ["Walk", "ing"]
    assert post(api, "segment", words=["walking"], language="kk")["model"] == "patterns-kk@2"
    assert post(api, "segment", words=[])["segments"] == []


def test_a_trace_has_a_step_for_each_character(api):
    (steps,) = post(api, "trace", words=["With!"])["results"]
    assert [step["pattern"] for step in steps] == ["w", "wi", "wit", "with", None]
    assert all(0 <= place < 28 for step in steps[:4] for place in step["cell"])


def test_refusals_name_the_cause(api):
    assert "50000" in post(api, "trace", 413, words=["a" * 200] * 251)["detail"]
    for query in ({"threshold": 2}, {"threshold": "nan"}, {"format": "png"}):
        assert api.get(GRAPH, params=query).status_code == 422
    job = {"task": "patterns", "name": "few", "dataset": api.upload([{"text": "only three words"}])}
    refused = api.post("/v1/admin/jobs", json=job)
    assert refused.status_code == 422
    assert "3 distinct words" in refused.json()["detail"]


@pytest.mark.parametrize("language", ["en", "kk"])
def test_networkx_reads_the_same_graph_from_pajek(api, language):
    query = {"language": language, "threshold": 0.4}
    graph = api.get(GRAPH, params=query).json()
    names = [node["pattern"] for node in graph["nodes"]]
    edges = {(names[e["source"]], names[e["target"]]): e["weight"] for e in graph["edges"]}
    read = networkx.parse_pajek(api.get(GRAPH, params=query | {"format": "pajek"}).text)
    assert list(read) == names
    assert {(u, v): w for u, v, w in read.edges(data="weight")} == pytest.approx(edges, abs=1e-5)
    assert 0.4 <= min(edges.values()) <= max(edges.values()) <= 1


@pytest.mark.parametrize("threshold", [0, 0.3, 1])
def test_the_picture_has_every_cell_and_edge_within_its_frame(api, threshold):
    edges = api.get(GRAPH, params={"threshold": threshold}).json()["edges"]
    reply = api.get(GRAPH, params={"threshold": threshold, "format": "svg"})
    assert reply.headers["content-type"] == "image/svg+xml"
    picture = ElementTree.fromstring(reply.text)
    assert len(picture.findall(f".//{SVG}g/{SVG}rect")) == 28 * 28
    assert len(picture.findall(f".//{SVG}path")) == min(len(edges), MAX_EDGES)
    places = [(float(text.get("x")), float(text.get("y"))) for text in picture.iter(f"{SVG}text")]
    assert len(set(places)) == len(places)
    width, height = float(picture.get("width")), float(picture.get("height"))
    assert all(0 < x < width and 0 < y < height for x, y in places)


@pytest.mark.parametrize("method", ["batch", "online"])
def test_a_trained_model_is_served(api, story, method):
    job = api.train("patterns", story, method, size=8)
    assert job["status"] == "succeeded", job["error"]
    assert job["metrics"]["cells"] == 64
    reply = post(api, "segment", words=["Painted"], model=job["model"])
    assert (reply["model"], reply["segments"]) == (job["model"], [["Paint", "ed"]])
    assert api.get(GRAPH, params={"model": job["model"]}).json()["model"] == job["model"]


def test_a_model_is_trained_on_words_in_their_parts(api):
    stems = "walk talk jump kick pull push lift look play call open turn"
    rows = [
        {"word": stem + ending, "parts": f"{stem}/{ending}"}
        for stem in stems.split()
        for ending in ("ed", "ing", "s")
    ]
    job = api.train("patterns", rows)
    assert job["status"] == "succeeded", job["error"]
    reply = post(api, "segment", words=["Painting"], model=job["model"])
    assert reply["segments"] == [["Paint", "ing"]]
