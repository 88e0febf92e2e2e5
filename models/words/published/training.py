"""Training of the paper's five models: binary cross-entropy on batches streamed from disk."""

from collections.abc import Iterator
from functools import partial
from random import Random

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.arrays import pack_strings
from models.task import Rows
from models.training.loop import Schedule, fit, to_arrays
from models.training.run import Run
from models.weights import Weights
from models.words.published import tiling
from models.words.published.model import PublishedModel
from models.words.published.networks import DESIGNS
from models.words.scores import score_words
from models.words.shards import Shards, sharded
from models.words.task import PublishedOptions, TiledOptions

_SHUFFLE_BUFFER_WORDS = 100_000
_LEARNING_RATE = 4e-3
# A tiled initialisation already reconstructs exactly, which larger steps would undo.
_TILED_LEARNING_RATE = 2e-6


def train(name: str, rows: Rows, options: PublishedOptions, run: Run) -> PublishedModel:
    torch.manual_seed(options.seed)
    design = DESIGNS[name]
    tiled = isinstance(options, TiledOptions) and options.start == "letters"
    with sharded(rows, run) as shards:
        frequent = shards.characters.most_common(design.layout.letters)
        alphabet = "".join(character for character, _ in frequent)
        network = tiling.tiled_network(design, alphabet, run) if tiled else design.network()
        norms = [each for each in network.modules() if hasattr(each, "running_mean")]

        def loss_of(words: list[str]) -> Tensor:
            # Batch norm stays frozen after tiling: the weights depend on its statistics.
            nn.ModuleList(norms).train(network.training and not tiled)
            matrices = torch.tensor(design.layout.write(words, alphabet), device=run.device)
            logits = network.decode(network.encode(matrices))
            return functional.binary_cross_entropy_with_logits(logits, matrices)

        one_pass = shards.size // options.batch_size
        steps = options.steps or (
            min(max(one_pass, 20), 1000) if tiled else min(max(one_pass, 5000), 30_000)
        )
        rate, first = (
            (_TILED_LEARNING_RATE, tiling.PROGRESS_SPAN[1]) if tiled else (_LEARNING_RATE, 0.0)
        )
        schedule = Schedule(steps, learning_rate=rate, span=(first, 0.95))
        fit(network, partial(_batches, shards, options), loss_of, schedule, run)

    arrays = {"alphabet": pack_strings([alphabet]), **to_arrays(network)}
    model = PublishedModel(Weights(arrays, {"design": name}))
    run.metrics |= {"training_words": shards.size, **score_words(model, shards.held_out)}
    return model


def _batches(shards: Shards, options: PublishedOptions, step: int) -> Iterator[list[str]]:
    for pool in shards.pools(_SHUFFLE_BUFFER_WORDS, Random(f"{options.seed} {step}")):
        for start in range(0, len(pool), options.batch_size):
            yield pool[start : start + options.batch_size]


train_dense = partial(train, "dense")
train_pooled = partial(train, "pooled")
train_conv2d = partial(train, "conv2d")
train_conv1d = partial(train, "conv1d")
train_unicode = partial(train, "unicode")
