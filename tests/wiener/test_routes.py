from xml.etree.ElementTree import fromstring

import pytest

STORY = "The harbour reopened. Ferries left the harbour. Storms stop ferries. <script> & ]]> wait."


def test_features_answer_a_batch_in_order_with_nulls_where_there_is_nothing(api):
    texts = ["", "   ", "?!", "Rates rise again", STORY]
    answer = api.post("/v1/wiener/features", json={"texts": texts}).json()
    assert answer["model"].startswith("vectors@")
    assert [result["word_wiener"] for result in answer["results"][:4]] == [None, None, None, 1]
    [alone] = api.post("/v1/wiener/features", json={"texts": [STORY]}).json()["results"]
    assert alone == answer["results"][4]
    assert alone["sentence_wiener"] > 0 and alone["sentence_detour"] > 1
    assert (alone["words"], alone["sentences"], alone["components"]) == (8, 4, 2)


def test_one_text_is_drawn(api):
    def draw(*texts):
        return api.post("/v1/wiener/features", json={"texts": texts, "format": "svg"})

    drawn = draw(STORY)
    assert drawn.headers["content-type"] == "image/svg+xml"
    assert "ferries" in {label.text for label in fromstring(drawn.text).findall(".//{*}text")}
    assert "fewer than two" in draw("?!").text
    assert draw(STORY, STORY).status_code == 422


def test_a_graph_and_points_are_measured(api):
    square = [["a", "b"], ["b", "c"], ["c", 4], [4, "a"]]
    answer = api.post("/v1/wiener/graph", json={"edges": square}).json()
    assert (answer["wiener_index"], answer["best_tree"]["wiener_index"]) == (8, 10)
    answer = api.post("/v1/wiener/graph", json={"points": [[0, 0], [3, 4]], "trees": False}).json()
    assert answer == {"vertices": 2, "wiener_index": 5, "normalized": 5, "harary_index": 0.2}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "either"),
        ({"edges": [[0, 1]], "points": [[0], [1]]}, "either"),
        ({"edges": []}, "edges"),
        ({"edges": {"0": 1}}, "edges"),
        ({"edges": [[0, 1], [2, 3]]}, "disconnected"),
        ({"edges": [[0, 1, -2]]}, "negative"),
        ({"edges": [[0, 2**70]]}, "64-bit"),
        ({"points": [[0], ["1"]]}, "points"),
        ({"points": [[], []]}, "points"),
    ],
)
def test_a_bad_graph_is_refused_with_its_cause(api, body, cause):
    refusal = api.post("/v1/wiener/graph", json=body)
    assert refusal.status_code == 422
    assert cause in refusal.json()["detail"]
