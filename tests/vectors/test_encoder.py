import json
import shutil
import subprocess
import sys
from pathlib import Path

import huggingface_hub.constants
import numpy as np
import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import (
    Dense,
    LayerNorm,
    Normalize,
    Pooling,
    Transformer,
)
from tokenizers import Regex, normalizers

from models.cancellation import CancellationToken, Cancelled
from models.errors import InputError, TrainingError
from models.training.run import Run
from models.vectors import graph
from models.vectors.distill import keep_encoder
from models.vectors.encoder import load_encoder
from models.vectors.hub import fetch_encoder
from models.vectors.task import EncoderOptions
from models.weights import Weights
from tests.tiny_encoder import DIMENSIONS, WORDS, write_tiny_encoder

TEXTS = ["good news", "The awful table, and the house!", "", "a [PAD] b", "привет the sad " * 99]
PROMPTS = {"query": "you will ", "passage": "believe "}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_sensitive_encoder(tmp_path_factory.mktemp("encoder"), "bert")


@pytest.fixture(scope="module")
def served(source):
    return serve(source)


def write_sensitive_encoder(folder, family):
    """With transformers' own initial weights, attention and biases would hardly matter."""
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=transformers.AutoConfig.from_pretrained(write_tiny_encoder(folder)).vocab_size,
        hidden_size=DIMENSIONS,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=130,
        pad_token_id=0,
        **{"hidden_dim" if family == "distilbert" else "intermediate_size": 64},
    )
    network = transformers.AutoModel.from_config(config)
    for name, parameter in network.named_parameters():
        parameter.data += torch.randn_like(parameter) * (1 if "relative" in name else 0.15)
    network.save_pretrained(folder)
    return str(folder)


def declare(source, folder, *modules, length=None, **settings):
    first = Transformer(source, max_seq_length=length)
    SentenceTransformer(modules=[first, *modules], **settings).save(
        str(folder), create_model_card=False
    )
    return str(folder)


def serve(source, **options):
    kept = keep_encoder([], EncoderOptions(source=source, **options), Run())
    return load_encoder(Weights.from_bytes(kept.save().to_bytes()))


def assert_agrees(source, prompt=None):
    reference = SentenceTransformer(source, device="cpu")
    expected = reference.encode(TEXTS, prompt_name=prompt, normalize_embeddings=True)
    assert fetch_encoder(source, prompt).embed(TEXTS) == pytest.approx(expected, abs=1e-5)
    encoder = serve(source, prompt=prompt)
    assert (encoder.embed(TEXTS) * expected).sum(axis=1).min() > 0.999
    weights = encoder.save()
    weights.arrays.pop("encoder/int8.peaks", None)
    # All that is left is the rounding of the stored weights to float16.
    assert load_encoder(weights).embed(TEXTS) == pytest.approx(expected, abs=1e-3)
    return encoder


@pytest.mark.parametrize(
    "family", ["bert", "roberta", "xlm-roberta", "camembert", "mpnet", "distilbert", "electra"]
)
def test_each_architecture_gives_the_vectors_of_sentence_transformers(family, tmp_path):
    plain = write_sensitive_encoder(tmp_path / "plain", family)
    encoder = assert_agrees(declare(plain, tmp_path / "whole", Pooling(DIMENSIONS), length=120))
    assert encoder.network.int8 == (family != "electra")


def test_a_model_that_declares_nothing_is_read_to_its_last_position(source):
    assert assert_agrees(source).max_tokens == 130


def test_a_deep_network_is_split_among_sessions(source, served, monkeypatch):
    monkeypatch.setattr(graph, "_STAGE_PARAMETERS", 1)
    assert np.array_equal(serve(source).embed(TEXTS), served.embed(TEXTS))


@pytest.mark.parametrize("include_prompt", [True, False])
@pytest.mark.parametrize("pooling", ["mean", "cls", "weightedmean", "lasttoken"])
def test_pooling_and_the_default_prompt_are_honoured(source, tmp_path, pooling, include_prompt):
    module = Pooling(DIMENSIONS, pooling, include_prompt)
    assert_agrees(declare(source, tmp_path, module, prompts=PROMPTS, default_prompt_name="query"))


def test_a_prompt_is_chosen_by_name(source, tmp_path):
    folder = declare(source, tmp_path, Pooling(DIMENSIONS), prompts=PROMPTS)
    assert assert_agrees(folder).prompt == ""
    assert assert_agrees(folder, "passage").prompt == "believe "
    with pytest.raises(TrainingError, match=r'no prompt named "title".*"passage"'):
        fetch_encoder(folder, "title")


def test_dense_modules_and_a_cut_of_the_vector_are_honoured(source, tmp_path):
    pooling = Pooling(DIMENSIONS, "mean_sqrt_len_tokens")
    dense = Dense(DIMENSIONS, 24), Dense(24, 16, bias=False, activation_function=None)
    folder = declare(source, tmp_path, pooling, *dense, Normalize(), truncate_dim=12)
    assert assert_agrees(folder).dimensions == 12


def test_the_older_layout_of_settings_is_honoured(source, tmp_path):
    folder = declare(source, tmp_path, Pooling(DIMENSIONS))
    transformers.AutoTokenizer.from_pretrained(source, do_lower_case=False).save_pretrained(folder)
    pooling = {"word_embedding_dimension": DIMENSIONS, "pooling_mode_cls_token": True}
    (tmp_path / "1_Pooling/config.json").write_text(json.dumps(pooling))
    reading = {"max_seq_length": 20, "do_lower_case": True}
    (tmp_path / "sentence_bert_config.json").write_text(json.dumps(reading))
    assert assert_agrees(folder).max_tokens == 20


@pytest.mark.parametrize(
    ("modules", "named"),
    [
        ([Pooling(DIMENSIONS, "max")], "max pooling"),
        ([Pooling(DIMENSIONS, ("cls", "mean"))], "cls and mean pooling"),
        ([Pooling(DIMENSIONS), LayerNorm(DIMENSIONS)], "LayerNorm"),
        ([Pooling(DIMENSIONS), Normalize(), Dense(DIMENSIONS, 8)], "Normalize, Dense"),
        ([Pooling(DIMENSIONS), Dense(DIMENSIONS, 8, activation_function=torch.nn.ReLU())], "ReLU"),
        ([Pooling(DIMENSIONS), Dense(DIMENSIONS, 8, use_residual=True)], "residual"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(source, tmp_path, modules, named):
    with pytest.raises(TrainingError, match=f"declares .*{named}.*not supported"):
        fetch_encoder(declare(source, tmp_path, *modules))


def test_a_checkpoint_whose_keys_have_a_prefix_is_refused(source, tmp_path):
    shutil.copytree(source, tmp_path, dirs_exist_ok=True)
    arrays = {f"student.{k}": v for k, v in load_file(f"{source}/model.safetensors").items()}
    save_file(arrays, tmp_path / "model.safetensors", {"format": "pt"})
    with pytest.raises(TrainingError, match=r'lacks 37 of .*such as "student\.'):
        fetch_encoder(str(tmp_path))


def test_a_masked_language_model_without_a_pooler_is_accepted(source, tmp_path):
    shutil.copytree(source, tmp_path, dirs_exist_ok=True)
    transformers.BertForMaskedLM.from_pretrained(source).save_pretrained(tmp_path)
    assert_agrees(str(tmp_path))


def test_the_hub_revision_is_recorded(source, tmp_path, monkeypatch):
    revision, repository, run = "c0ffee00" * 5, tmp_path / "models--lexigraph--tiny", Run()
    shutil.copytree(source, repository / "snapshots" / revision)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(revision)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    keep_encoder([], EncoderOptions(source="lexigraph/tiny"), run)
    assert run.metrics["source_revision"] == revision


def test_a_network_that_int8_would_harm_stays_in_float32(source, monkeypatch):
    monkeypatch.setattr(graph, "_WEIGHT_LEVELS", 1)
    run = Run()
    assert not keep_encoder([], EncoderOptions(source=source), run).network.int8
    assert run.metrics["precision"] == "float32"
    assert run.metrics["least_cosine"] > 0.9999


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=4).map(" ".join), min_size=1))
def test_a_vector_does_not_depend_on_its_batch(served, texts):
    assert np.array_equal(served.embed(texts), [served.embed([text])[0] for text in texts])


def test_serving_imports_no_torch(served, tmp_path):
    (tmp_path / "weights").write_bytes(served.save().to_bytes())
    script = """
import sys
import models.informativeness.finetune.model
from models.vectors.encoder import load_encoder
from models.weights import Weights
load_encoder(Weights.from_bytes(open(sys.argv[1], "rb").read())).embed(["good news"])
assert not {"torch", "transformers"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "weights"], check=True)


@pytest.mark.parametrize(
    "damage",
    [
        {"encoder_tokens": 500},
        {"encoder_prompt": 7},
        {"encoder_readout": {"pooling": "mean", "skipped": 0, "kept": None, "tanh": [True]}},
        {"encoder_readout": {"pooling": "mean", "skipped": 0, "kept": 0, "tanh": []}},
    ],
)
def test_settings_that_do_not_fit_the_network_are_refused(served, damage):
    weights = served.save()
    with pytest.raises(InputError, match="weights are damaged"):
        load_encoder(Weights(weights.arrays, weights.config | damage))


@pytest.mark.parametrize("damage", [{"hidden_size": 2**20}, {"num_hidden_layers": 10**9}])
def test_an_encoder_whose_config_outgrows_its_weights_is_refused(source, damage):
    weights = fetch_encoder(source).save()
    weights.config["encoder"] |= damage
    with pytest.raises(InputError, match="weights are damaged"):
        load_encoder(weights)


def test_without_the_hub_the_error_says_how_to_use_a_folder(monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(TrainingError, match=r"could not be reached.*its path as options\.source"):
        fetch_encoder("lexigraph/absent")


def test_pickled_weights_are_refused(source, tmp_path):
    shutil.copytree(source, tmp_path, dirs_exist_ok=True, ignore=lambda *_: ["model.safetensors"])
    torch.save(fetch_encoder(source).network.module.state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(TrainingError, match="no usable text encoder"):
        fetch_encoder(str(tmp_path))


def test_code_that_a_config_names_is_not_loaded(source, tmp_path):
    shutil.copytree(source, tmp_path, dirs_exist_ok=True)
    config = json.loads(Path(source, "config.json").read_text())
    config["auto_map"] = {"AutoModel": "custom.Model", "AutoConfig": "custom.Config"}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "custom.py").write_text("raise RuntimeError('imported')")
    assert fetch_encoder(str(tmp_path)).dimensions == DIMENSIONS


def test_a_panic_in_the_tokenizer_is_an_error_that_names_its_text(source):
    encoder = fetch_encoder(source)
    # The library panics when a replacement of nothing opens a text.
    insertion = normalizers.Replace(Regex("^(?=z)"), "x")
    encoder.tokenizer.normalizer = normalizers.Sequence([insertion, normalizers.Lowercase()])
    with pytest.raises(InputError, match='tokenizer fails on the text that starts "z a"'):
        encoder.embed(["good", "z a", "bad"])
    assert encoder.embed(["good", "bad"]).any(axis=1).all()


@pytest.mark.parametrize("make", [fetch_encoder, serve])
def test_an_encoder_is_cancelled_within_one_pass(source, make):
    encoder = make(source)
    ids = encoder.token_ids(["good news"])
    with pytest.raises(Cancelled):
        CancellationToken(cancelled=True).run(lambda: encoder.pool(ids))
