import numpy as np
import pytest

from models.authorship.samples import FERRY_HOUSE, NIGHT_SHIFT, ORGANIST
from tests.authorship.writers import FRENCH, library, write

ROWS = library(12, 2, 400)


def post(api, route, **body):
    return api.post(f"/v1/authorship/{route}", json=body)


@pytest.fixture(scope="module")
def job(api):
    return api.train("collection", ROWS)


def test_a_collection_pins_the_starter_and_answers_as_sent_candidates_do(api, job):
    assert job["options"]["model"] == "authorship-en@2"
    candidates, asked = {}, {"texts": [write(3, 50)], "limit": 4, "explain": True}
    for row in ROWS:
        candidates.setdefault(row["author"], []).append(row["text"])
    stored = post(api, "attribute", collection=job["name"], **asked).json()
    assert (stored["model"], stored["collection"]) == ("authorship-en@2", job["model"])
    (result,) = stored["results"]
    assert (result["author"], len(result["ranking"])) == ("writer 3", 4)
    assert post(api, "attribute", candidates=candidates, **asked).json()["results"] == [result]


def test_a_collection_names_the_hands_of_a_text(api, job):
    body = {"collection": job["model"], "texts": [f"{write(3, 50)} {write(5, 50)}"]}
    segments = post(api, "changes", **body).json()["results"][0]["segments"]
    assert [part["author"] for part in segments] == ["writer 3", "writer 5"]
    drawn = post(api, "changes", format="svg", labels=["in/book.txt"], **body)
    assert drawn.headers["content-type"] == "image/svg+xml"
    assert ">book.txt<" in drawn.text
    assert "writer 5" in drawn.text


def test_a_collection_is_a_background_in_a_language_without_a_starter(api):
    name = api.train("collection", [{"text": write(n, 0, 400, source=FRENCH)} for n in range(20)])[
        "name"
    ]
    texts = [write(n, work, source=FRENCH) for n, work in ((100, 0), (100, 1), (101, 0))]
    pairs = [{"known": texts[:1], "questioned": text} for text in texts[1:]]
    verified = post(api, "verify", pairs=pairs, background=name).json()
    assert verified["model"] == "authorship-any@1"
    clustered = post(api, "cluster", texts=texts, background=name).json()
    chances = [result["probability"] for result in verified["results"]]
    assert chances[0] > 0.9 > 0.5 > chances[1]
    assert clustered["probabilities"][0] == pytest.approx([1, *chances], abs=1e-4)
    other = write(101, 0, genre=1, source=FRENCH).replace(",", "...").replace(" et ", " & ")
    spliced = f"{texts[0]} {other}"
    divided = post(api, "changes", texts=[spliced], background=name).json()
    assert len(divided["results"][0]["segments"]) == 2


def test_requests_that_cannot_be_met_say_why(api, job):
    def refusal(route, **body):
        reply = post(api, route, texts=["a"], **body)
        assert reply.status_code == 422
        return reply.json()["detail"]

    assert "name of a `collection`" in refusal("attribute")
    assert "not both" in refusal("changes", collection="a", candidates={"a": ["a"], "b": ["b"]})
    assert "authorship-en@2" in refusal("attribute", collection=job["name"], model="authorship-de")
    assert "takes one of collection" in refusal("cluster", background="authorship-en")
    assert post(api, "attribute", texts=[], collection="absent").status_code == 404


def test_cluster_gives_a_matrix_and_a_map(api):
    texts = [FERRY_HOUSE, NIGHT_SHIFT, ORGANIST, "Hi"]
    reply = post(api, "cluster", texts=texts).json()
    matrix, points = np.array(reply["probabilities"]), np.array(reply["points"])
    assert matrix == pytest.approx(matrix.T, abs=1e-5)
    assert matrix[0, 2] == pytest.approx(1 - reply["linkage"][0][2], abs=1e-5)
    assert matrix[3].tolist() == [0, 0, 0, 1]
    assert np.linalg.norm(points - points[0], axis=1).argsort()[1] == 2
    assert "A map of 4" in post(api, "cluster", texts=texts, format="svg", picture="map").text


def test_a_style_vector_can_be_shortened_and_no_other(api):
    body = {"model": "authorship-en", "input": [FERRY_HOUSE, NIGHT_SHIFT, ORGANIST]}
    data = api.post("/v1/embeddings", json=body | {"dimensions": 2000}).json()["data"]
    vectors = np.array([each["embedding"] for each in data])
    assert vectors.shape == (3, 2000)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)
    assert vectors[0] @ vectors[2] > vectors[0] @ vectors[1]
    for changed in {"dimensions": 5000}, {"dimensions": 0}, {"model": "vectors", "dimensions": 8}:
        assert api.post("/v1/embeddings", json=body | changed).status_code == 422
