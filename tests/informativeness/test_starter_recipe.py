import gzip
import json

import numpy as np
import pytest
import torch

from models.informativeness.starter.network import WordNetwork
from models.informativeness.tokens import tokenise
from models.starters.recipes.headline_network import Network
from models.starters.recipes.headline_rows import ENGLISH, split_english


def test_the_stored_network_answers_as_the_one_that_was_trained():
    chance = np.random.default_rng(0)
    words = ["the", "bank", "holds", "rates", "you", "?", "7"]
    torch.manual_seed(0)
    network = Network(words, chance.normal(size=(len(words), 8)).astype(np.float32)).eval()
    spoken = [*words, "Bank", "RATES", "unheard", "2025", "!"]
    texts = [" ".join(chance.choice(spoken, length)) for length in (1, 2, 3, 5, 9, 60, 90)]
    outputs = network.outputs(texts)
    expected = outputs[:, 0] + 4 * outputs[:, -1].clip(0)
    found = WordNetwork(network.save()).log_odds(texts, tokenise(texts))
    assert found[:, 0] == pytest.approx(expected, abs=1e-3)


def test_no_held_out_headline_is_trained_on_in_another_corpus_or_spelling(tmp_path):
    (tmp_path / "informativeness").mkdir()
    for name, restyle in zip(ENGLISH, (str, str.upper, "{}!".format), strict=True):
        lines = (json.dumps({"text": restyle(f"Story {number}")}) for number in range(100))
        path = tmp_path / "informativeness" / f"{name}.jsonl.gz"
        path.write_bytes(gzip.compress("\n".join(lines).encode()))
    kept, held = (
        {row["text"].lower().rstrip("!") for rows in part.values() for row in rows}
        for part in split_english(tmp_path)
    )
    assert kept
    assert held
    assert not kept & held
