import lzma

import numpy as np
import pytest
from pydantic import ValidationError

from app.settings import Settings
from app.store.archives import export_version, import_version
from app.store.store import Store
from app.store.upgrade import upgrade
from models.informativeness.finetune import tuning
from models.informativeness.finetune.model import FinetunedClassifier
from models.informativeness.options import FinetuneOptions
from models.training.run import Run
from models.vectors.graph import GraphNetwork
from tests.informativeness.samples import BAIT, answers, labels, topic_rows, train
from tests.service.stores.record import FOLDER
from tests.tiny_encoder import write_tiny_encoder
from workers.answering import load_version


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


@pytest.mark.parametrize("column", ["score", "labels"])
def test_scores_and_tags_are_refused_at_submission(api, column):
    dataset = api.upload({"text": f"row {n}", column: str(n % 3)} for n in range(30))
    body = {"task": "informativeness", "method": "finetune", "name": "tuned", "dataset": dataset}
    problem = api.ask("POST", "/v1/admin/jobs", 422, json=body)
    assert 'for the method "fused"' in problem["detail"]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def tuned(source):
    rows = topic_rows({"farm": 16, "sea": 16, "music": 16})
    return train(rows, "finetune", source=source, learning_rate=1e-3, features=["wiener"])


def test_few_rows_get_more_epochs_and_are_enough(tuned):
    model, metrics = tuned
    assert (metrics["epochs"], metrics["precision"]) == (8, "int8")
    unseen = topic_rows({"farm": 20, "sea": 20, "music": 20}, seed=1)
    found = labels(model, [row["text"] for row in unseen])
    assert np.mean([label == row["label"] for label, row in zip(found, unseen, strict=True)]) > 0.8


def test_an_answer_does_not_depend_on_its_batch(tuned):
    texts = [row["text"] for row in topic_rows({"farm": 20, "sea": 20}, seed=2)]
    assert answers(tuned[0], texts) == [answers(tuned[0], [text])[0] for text in texts]


def test_a_words_effect_is_what_the_text_loses_without_it(tuned):
    model, _ = tuned
    model = FinetunedClassifier(model.encoder, model.head, model.fused, fused_weight=0)
    whole, without = model.score(["wheat anchor violin", "wheat violin"]) @ [1, 0, -1]
    effects = model.attributions("wheat anchor violin", None, 0, 2)
    assert abs(whole - without) > 0.01
    assert effects.characters[6:12].sum() == pytest.approx(whole - without)
    long = "wheat sea " * 200
    effects = model.attributions(long, None, 0, 2)
    total = effects.characters.sum() + sum(effects.features.values())
    assert total == pytest.approx(model.score([long])[0] @ [1, 0, -1])


def test_the_fewest_rows_and_no_time_still_give_a_model(source):
    rows = topic_rows({"farm": 17, "sea": 3})
    model, _ = train(rows, "finetune", Run(max_seconds=1e-6), source=source)
    assert labels(model, ["wheat barley"])[0] in ("farm", "sea")


def test_an_interrupted_training_ends_as_an_unbroken_one(source, monkeypatch):
    monkeypatch.setattr(tuning, "_CHECKPOINT_SECONDS", 0)
    rows, saved = topic_rows({"farm": 16, "sea": 16}), []
    run = Run(on_checkpoint=saved.append, checkpoint_seconds=0)
    unbroken, _ = train(rows, "finetune", run, source=source, epochs=2)
    resumed, _ = train(rows, "finetune", Run(resumed=saved[-1]), source=source, epochs=2)
    assert resumed.save().to_bytes() == unbroken.save().to_bytes()


def test_cpu_bfloat16_is_no_option():
    with pytest.raises(ValidationError, match="cpu_bfloat16"):
        FinetuneOptions.model_validate({"cpu_bfloat16": False})


def test_a_released_version_is_imported_from_its_archive_and_explains(tmp_path):
    (tmp_path / "lexigraph.db").write_bytes(lzma.decompress((FOLDER / "0.1.0.db.xz").read_bytes()))
    store = Store(Settings(home=tmp_path))
    upgrade(store)
    version = store.versions.resolve("informativeness-finetune")
    assert "cpu_bfloat16" in version.options
    export_version(store, version, tmp_path / "archive.zip")
    with (tmp_path / "archive.zip").open("rb") as archive:
        model = load_version(store, import_version(store, archive, "copy").reference).model
    assert isinstance(model.encoder.network, GraphNetwork)
    assert answers(model, [BAIT], explain=True)[0]["evidence"]
