"""Fit a ranker: a softmax over each word's candidates and the word as typed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from models.arrays import Array, FloatArray, IntArray
from models.starters.recipes.vocabulary_slips import Slips
from models.vocabulary.candidates import propose, read
from models.vocabulary.correction import written_out
from models.vocabulary.evidence import FEATURES, weigh
from models.vocabulary.index import Vocabulary
from models.vocabulary.tokens import read_tokens
from models.vocabulary.word_list import lookup_keys
from models.weights import Weights

_HIDDEN = 48
_EPOCHS = 14
_LEARNING_RATE = 0.01
_WEIGHT_DECAY = 0.02
_LINES_AT_ONCE = 40


class Batch(NamedTuple):
    features: FloatArray
    tokens: IntArray
    is_meant: Array


def ranker_arrays(hidden: Array, bias: Array, output: Array) -> dict[str, Array]:
    return {"ranker_hidden": hidden, "ranker_bias": bias, "ranker_output": output}


def batches(weights: Weights, slips: Slips, lines: Sequence[str]) -> Iterator[Batch]:
    blank = ranker_arrays(np.zeros((FEATURES, 1)), np.zeros(1), np.zeros(1))
    vocabulary = Vocabulary(Weights(weights.arrays | blank, weights.config))
    for first in range(0, len(lines), _LINES_AT_ONCE):
        text, meant = slips.spoil(lines[first : first + _LINES_AT_ONCE])
        reading = read(vocabulary, read_tokens(vocabulary.listed, text))
        found, forms, likeliest = propose(vocabulary, reading)
        rows, features = weigh(vocabulary, reading, found, likeliest)
        tokens, is_meant = found.tokens[rows], np.zeros(len(rows), np.bool_)
        starts = reading.tokens.starts[tokens]
        for at in np.flatnonzero(np.isin(starts, list(meant))):
            start, end, written = written_out(vocabulary, reading, found, forms, rows[at])
            keys = lookup_keys([written, meant[start][1]])
            is_meant[at] = end == meant[start][0] and keys[0] == keys[1]
        # A slip's later words are neither right nor wrong by themselves.
        within = [place for start, (end, _) in meant.items() for place in range(start + 1, end)]
        kept = ~np.isin(starts, within)
        if kept.any():
            groups = np.unique(tokens[kept], return_inverse=True)[1]
            yield Batch(features[kept].astype(np.float32), groups, is_meant[kept])


def fit(examples: list[Batch]) -> dict[str, Array]:
    torch.manual_seed(0)
    sample = np.vstack([batch.features[::10] for batch in examples])
    mean, scale = sample.mean(axis=0), np.maximum(sample.std(axis=0), 0.3)
    tensors = [
        (torch.tensor((features - mean) / scale), torch.tensor(tokens), torch.tensor(is_meant))
        for features, tokens, is_meant in examples
    ]
    first, second = torch.nn.Linear(FEATURES, _HIDDEN), torch.nn.Linear(_HIDDEN, 1, bias=False)
    parameters = [*first.parameters(), *second.parameters()]
    optimiser = torch.optim.AdamW(parameters, weight_decay=_WEIGHT_DECAY)
    steps = _EPOCHS * len(tensors)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, total_steps=steps)
    for step in torch.randperm(steps).tolist():
        features, tokens, is_meant = tensors[step % len(tensors)]
        log_odds = second(first(features).relu())[:, 0]
        totals = torch.ones(int(tokens[-1]) + 1).index_add(0, tokens, log_odds.clamp(max=30).exp())
        loss = totals.log().sum() - log_odds.clamp(max=30)[is_meant].sum()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    hidden, bias, output = (parameter.detach().numpy() for parameter in parameters)
    return ranker_arrays((hidden / scale).T, bias - hidden @ (mean / scale), output[0])
