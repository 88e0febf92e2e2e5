import pytest

from tests.informativeness.samples import topic_rows
from tests.tiny_encoder import write_tiny_encoder


def test_the_encoder_itself_learns_and_the_served_model_explains(api, tmp_path):
    options = {"source": write_tiny_encoder(tmp_path), "epochs": 8, "learning_rate": 5e-3}
    # Wiener features of single sentences say nothing, which leaves the work to the encoder.
    rows = topic_rows({"farm": 60, "sea": 60})
    job = api.train("informativeness", rows, "finetune", features=["wiener"], **options)
    assert job["metrics"]["encoder_alone_balanced_accuracy"] > 0.8

    def classify(*texts):
        body = {"model": job["model"], "texts": texts, "explain": True}
        return api.post("/v1/informativeness/classify", json=body).json()["results"]

    farm, sea = classify("wheat barley harvest meadow", "sailor anchor captain compass island")
    assert (farm["label"], sea["label"]) == ("farm", "sea")
    assert any(part["text"] for part in farm["evidence"])
    (alone,) = classify("wheat barley harvest meadow")
    assert alone["probabilities"] == pytest.approx(farm["probabilities"], abs=1e-5)
