import pytest

from tests.informativeness.samples import answers, topic_rows, train
from tests.tiny_encoder import write_tiny_encoder


def test_the_encoder_itself_learns_and_the_restored_model_explains(tmp_path):
    rows, source = topic_rows({"farm": 60, "sea": 60}), write_tiny_encoder(tmp_path)
    # Wiener features of single sentences say nothing, which leaves the work to the encoder.
    model, metrics = train(
        rows, "finetune", source=source, epochs=8, learning_rate=5e-3, features=["wiener"]
    )
    assert metrics["encoder_alone_balanced_accuracy"] > 0.8
    texts = ["wheat barley harvest meadow", "sailor anchor captain compass island vessel"]
    results = answers(model, texts, explain=True)
    assert [result["label"] for result in results] == ["farm", "sea"]
    assert any(part["text"] for part in results[0]["evidence"])
    alone = answers(model, texts[:1])[0]["probabilities"]
    assert alone == pytest.approx(results[0]["probabilities"], abs=1e-5)
