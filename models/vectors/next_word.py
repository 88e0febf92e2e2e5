"""`next-word`: the first layer of a network that predicts the next word."""

import math
from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import count

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.errors import InputError
from models.task import Row, Rows
from models.text import fold, normalise, words
from models.training.loop import Schedule, fit
from models.training.run import Run
from models.vectors.table import Table, build_table
from models.vectors.task import NextWordOptions

_WINDOW = 16
_BATCH = 48
# A small corpus still needs this many updates.
_MIN_STEPS = 60
_MAX_HELD_OUT = 256


class NextWord(nn.Module):
    def __init__(self, shares: Tensor, dimensions: int) -> None:
        """`shares` is how much of the corpus each word makes up."""
        super().__init__()
        self.embedding = nn.Embedding(len(shares), dimensions)
        self.recurrent = nn.GRU(dimensions, dimensions, batch_first=True)
        self.dense = nn.Linear(dimensions, len(shares))
        self.dropout = nn.Dropout(0.2)
        # Small, so that what a rare word learns outweighs where it began.
        nn.init.normal_(self.embedding.weight, std=0.02)
        self.dense.bias.data = shares.log()

    def forward(self, windows: Tensor) -> Tensor:
        """Give the state after each word but the last, in one row each."""
        states, _ = self.recurrent(self.embedding(windows[:, :-1]))
        return self.dropout(states).flatten(0, 1)


def train(rows: Rows, options: NextWordOptions, run: Run) -> Table:
    counts = Counter(word for row in rows for word in _words(row))
    if len(counts) < 2:
        raise InputError(f'Column "text" has {len(counts)} different words; training needs two.')
    vocabulary = [word for word, _ in counts.most_common(options.max_words)]
    stream = _stream(rows, vocabulary)
    shares = torch.bincount(stream, minlength=len(vocabulary) + 1).clamp(min=1) / len(stream)
    torch.manual_seed(options.seed)
    windows = _windows(stream)
    windows = windows[torch.randperm(len(windows))]
    if run.validation is not None and len(other := _stream(run.validation, vocabulary)) > 1:
        held = _windows(other)[:_MAX_HELD_OUT].long()
    else:
        size = min(len(windows) // 10, _MAX_HELD_OUT)
        held, windows = windows[:size].long(), windows[size:]
    network, shares = NextWord(shares, options.dimensions), shares.to(run.device)

    def batches(first_step: int) -> Iterator[Tensor]:
        for step in count(first_step):
            chosen = np.random.default_rng([options.seed, step]).integers(0, len(windows), _BATCH)
            yield windows[chosen].long().to(run.device)

    def sampled_loss(batch: Tensor) -> Tensor:
        # Softmax over this batch's words only, corrected by each one's chance of being among them.
        candidates, targets = batch[:, 1:].flatten().unique(return_inverse=True)
        chances = -torch.expm1(-len(targets) * shares[candidates])
        weight, bias = network.dense.weight[candidates], network.dense.bias[candidates]
        scores = functional.linear(network(batch), weight, bias - chances.log())
        return functional.cross_entropy(scores, targets)

    @torch.no_grad()
    def held_out_loss() -> float:
        parts = held.to(network.dense.bias.device).split(16)
        losses = (
            functional.cross_entropy(network.dense(network(p)), p[:, 1:].flatten(), reduction="sum")
            for p in parts
        )
        return float(sum(losses)) / held[:, 1:].numel()

    steps = max(_MIN_STEPS, options.epochs * len(windows) // _BATCH)
    schedule = Schedule(steps, learning_rate=0.01, weight_decay=0.05, clip_norm=1.0)
    fit(network, batches, sampled_loss, schedule, run, held_out_loss if len(held) else None)
    run.metrics |= {"words": len(vocabulary), "dimensions": options.dimensions}
    if len(held):
        run.metrics["perplexity"] = math.exp(held_out_loss())
        run.metrics["unigram_perplexity"] = math.exp(-shares.cpu()[held[:, 1:]].log().mean())
    return build_table(vocabulary, network.embedding.weight.detach().numpy()[:-1])


def _words(row: Row) -> list[str]:
    return words(fold(normalise(row["text"])))


def _stream(rows: Rows, vocabulary: list[str]) -> Tensor:
    """Number the corpus's words; all those outside the vocabulary share the last number."""
    numbers = {word: number for number, word in enumerate(vocabulary)}
    found = array("i", (numbers.get(word, len(numbers)) for row in rows for word in _words(row)))
    return torch.from_numpy(np.asarray(found, np.int32))


def _windows(stream: Tensor) -> Tensor:
    return stream.unfold(0, min(_WINDOW + 1, len(stream)), _WINDOW)
