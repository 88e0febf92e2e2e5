import numpy as np
import pytest

from tests.tiny_encoder import DIMENSIONS, write_tiny_encoder


def embed(api, job, texts):
    assert job["status"] == "succeeded", job["error"]
    found = api.ask("POST", "/v1/embeddings", json={"model": job["model"], "input": texts})
    return np.array([item["embedding"] for item in found["data"]])


def test_an_uploaded_word2vec_file_is_served(api):
    file = ("model.txt", "2 2\nкот_NOUN 3 4\nдом_NOUN 0 -1\n".encode())
    dataset = api.ask("POST", "/v1/admin/datasets", 201, files={"file": file})["id"]
    found = embed(api, api.train("vectors", dataset, "import"), ["Кот", "дома"])
    assert found == pytest.approx(np.array([[0.6, 0.8], [0, -1]]))


def test_next_word_is_the_default(api):
    job = api.train("vectors", [{"text": "The cat sat on the mat."}], dimensions=8)
    assert np.linalg.norm(embed(api, job, ["cat", "unheard"]), axis=1) == pytest.approx([1, 1])


def test_an_encoder_is_distilled_or_kept_whole_and_built_upon(api, tmp_path):
    source = write_tiny_encoder(tmp_path)
    distilled = api.train("vectors", None, "distill", source=source, dimensions=8)
    assert embed(api, distilled, ["good news"]).shape == (1, 8)
    whole = api.train("vectors", None, "encoder", source=source)
    assert embed(api, whole, ["good news"]).shape == (1, DIMENSIONS)

    rows = [{"word": "good", "state": "up"}, {"word": "bad", "state": "down"}]
    job = api.train("lexicon", rows, vectors=whole["model"])
    found = api.ask("POST", "/v1/lexicon/score", json={"model": job["model"], "words": ["sad"]})
    assert found["results"][0]["scores"].keys() == {"up", "down"}
