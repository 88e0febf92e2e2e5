"""Training of `robust`: reconstruction under noise, and a contrastive loss on misspellings."""

import math
import zlib
from collections.abc import Iterator
from random import Random

import numpy as np
import torch
from scipy.stats import ortho_group
from torch import Tensor, nn
from torch.nn import functional

from models.arrays import FloatArray, IntArray
from models.kernels import kernel
from models.task import Rows
from models.training.loop import Schedule, fit
from models.training.run import Run
from models.words.robust import model as robust
from models.words.robust.misspelling import Misspeller
from models.words.robust.model import (
    DIMENSIONS,
    FEATURES,
    LENGTHS,
    REACH,
    SLOTS,
    embedding_rows,
    slot_of,
)
from models.words.robust.spelling import CASES, Spelling, choose_alphabet
from models.words.scores import score_words
from models.words.shards import Shards, sharded
from models.words.task import RobustOptions

_SHUFFLE_BUFFER_WORDS = 500_000
_BATCH_WORDS = 1536
_BATCH_MISSPELLINGS = 512
# Hard negatives: words come in runs of this many alphabetical neighbours.
_NEIGHBOUR_RUN = 96
_TEMPERATURE = 0.05
# Standard deviation, on each float of a unit vector. Quantising [-1, 1] to 8 bits adds 0.0023.
_NOISE = 0.0065
_RECONSTRUCTION_WEIGHT = 3.0
_LEARNING_RATE = 0.08


class Encoder(nn.Module):
    """The sum that `robust._encode` computes, before its rotation."""

    def __init__(self, points: FloatArray) -> None:
        super().__init__()
        self.points = nn.Buffer(torch.tensor(points))
        self.length_points = nn.Buffer(torch.tensor(robust.LENGTH_POINTS))
        self.later_pairs = nn.Buffer(torch.tensor(robust.later_pairs()))
        self.embeddings = nn.Parameter(torch.randn(2**robust.PAIR_BITS + len(points), DIMENSIONS))
        self.embeddings.data[: 2**robust.PAIR_BITS] *= 0.2
        self.embeddings.data[2**robust.PAIR_BITS :][:CASES] = 0

        counts = torch.arange(1.0, LENGTHS + 1)[:, None].expand(LENGTHS, SLOTS)
        slots = torch.arange(SLOTS).expand(LENGTHS, SLOTS).minimum(counts - 1)
        along = slots / counts
        places = [2 * along - 1, 0.5**slots, 0.5 ** (counts - 1 - slots), counts.log() - 2]
        self.places = nn.Buffer(torch.stack([*places, slots / 8 - 1], dim=-1))
        # Low-frequency position encoding, so that a letter shifted by one place changes little.
        waves = torch.cos(
            along[..., None] * 5 * torch.rand(DIMENSIONS) + 7 * torch.rand(DIMENSIONS)
        )
        self.waves = nn.Buffer(waves[:, :, None])
        self.sizes = nn.Parameter(torch.zeros(LENGTHS, 1, 1, 1))
        self.shrink = nn.Buffer(4 / counts.sqrt()[..., None, None])
        # A network, not a table, so that lengths which are rare in training get sound gains too.
        output = nn.Linear(48, FEATURES * DIMENSIONS)
        nn.init.zeros_(output.weight), nn.init.zeros_(output.bias)
        self.corrections = nn.Sequential(nn.Linear(5, 48), nn.Tanh(), output)

    def gains(self) -> Tensor:
        corrections = self.corrections(self.places).unflatten(-1, (FEATURES, DIMENSIONS))
        size = self.shrink * (0.2 * self.sizes).exp()
        return (self.waves + 0.2 * corrections) * size * self.later_pairs[:, None]

    def forward(self, symbols: Tensor, counts: Tensor, layout: Tensor) -> Tensor:
        words, slots, rows = layout[:, 0], layout[:, 1], layout[:, 2:]
        lengths = counts.clamp(max=LENGTHS) - 1
        gains = self.gains().flatten(0, 1).index_select(0, lengths[words] * SLOTS + slots)
        embeddings = self.embeddings.index_select(0, rows.flatten()).view_as(gains)
        sums = gains.new_zeros(len(counts), DIMENSIONS)
        sums = sums.index_add(0, words, (gains * embeddings).sum(dim=1))
        grid = self.points.new_zeros(len(counts), SLOTS + 1, 2)
        grid[:, 0] = self.length_points[lengths]
        grid.index_put_((words, slots + 1), self.points[symbols], accumulate=True)
        return sums + grid.flatten(1)


def train(rows: Rows, options: RobustOptions, run: Run) -> robust.RobustModel:
    torch.manual_seed(options.seed)
    with sharded(rows, run) as shards:
        spelling = Spelling(choose_alphabet(shards.characters))
        points = _place_symbols(
            spelling, next(shards.pools(_SHUFFLE_BUFFER_WORDS, Random(options.seed)))
        )
        encoder = Encoder(points)

        def loss_of(batch: tuple[list[str], list[str]]) -> Tensor:
            words, misspelt = batch
            inputs = to_inputs(spelling, words + misspelt, run.device)
            sums = encoder(*inputs).float()
            units = functional.normalize(sums)
            logits = units[len(words) :] @ (units[: len(words)].T / _TEMPERATURE)
            meant = torch.arange(len(misspelt), device=run.device)
            misread = _reconstruction_loss(sums, inputs[1])
            return functional.cross_entropy(logits, meant) + _RECONSTRUCTION_WEIGHT * misread

        steps = options.steps or min(max(shards.size // 100, 50), 3000)
        schedule = Schedule(steps, learning_rate=_LEARNING_RATE, weight_decay=0.01)
        fit(encoder, lambda step: _batches(shards, options.seed, step), loss_of, schedule, run)

    embeddings = encoder.embeddings.detach().numpy().astype(np.float16)
    # A rotation of its own keeps a model from reading words into another model's vectors.
    rotation = ortho_group.rvs(DIMENSIONS, random_state=zlib.crc32(embeddings.tobytes()))
    model = robust.assemble(
        spelling,
        points=points,
        embeddings=embeddings,
        gains=encoder.gains().detach().numpy().astype(np.float16),
        rotation=rotation.astype(np.float32),
    )
    run.metrics |= {"training_words": shards.size, **score_words(model, shards.held_out)}
    return model


def to_inputs(spelling: Spelling, words: list[str], device: str) -> list[Tensor]:
    symbols, bounds = spelling.spell(words)
    arrays = symbols, np.diff(bounds), _lay_out(symbols, bounds)
    return [torch.from_numpy(array).to(device) for array in arrays]


def _reconstruction_loss(sums: Tensor, counts: Tensor) -> Tensor:
    """Give -log P(a word is read rightly under Gaussian noise), which has a closed form.

    A symbol is read rightly when the noise on both floats of its pair is under half a grid step.
    """
    margins = 0.5 / (_NOISE * sums.norm(dim=1))
    log_probabilities = 2 * counts * torch.erf(margins / math.sqrt(2)).log()
    return -log_probabilities[counts <= SLOTS].sum() / len(sums)


def _place_symbols(spelling: Spelling, words: list[str]) -> FloatArray:
    """Give frequent symbols the grid points nearest the centre, which take the least energy."""
    counts = np.bincount(spelling.spell(words)[0], minlength=spelling.size)
    counts[:CASES] = counts.max() + 1
    cells = np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1].reshape(2, -1).T.astype(np.float32)
    outwards = cells[np.argsort((cells**2).sum(axis=1), kind="stable")]
    return outwards[np.argsort(-counts, kind="stable").argsort()]


def _batches(shards: Shards, seed: int, step: int) -> Iterator[tuple[list[str], list[str]]]:
    """Yield words, and misspellings of the first of them."""
    random, misspeller = Random(f"{seed} {step}"), Misspeller()
    for pool in shards.pools(_SHUFFLE_BUFFER_WORDS, random):
        orders = sorted(pool), sorted(pool, key=lambda word: word[::-1])
        for _ in range(len(pool) // _BATCH_MISSPELLINGS + 20):
            words = []
            for _ in range(_BATCH_WORDS // _NEIGHBOUR_RUN):
                start = random.randrange(len(pool))
                words += random.choice(orders)[
                    max(start - _NEIGHBOUR_RUN // 2, 0) : start + _NEIGHBOUR_RUN // 2
                ]
            # Compounds reach the lengths that single words seldom do.
            for parts in random.choices((2, 3, 4), k=len(words) // 24):
                words.append("-".join(random.choices(words[:_NEIGHBOUR_RUN], k=parts)))
            # One of "Word" and "word", or the loss would push them apart.
            words = list({word.lower(): word for word in words}.values())
            random.shuffle(words)
            misspelt = [
                misspeller.misspell(word, word, random) for word in words[:_BATCH_MISSPELLINGS]
            ]
            for index in range(0, len(misspelt), 16):
                misspelt[index] = random.choice((str.upper, str.title))(misspelt[index])
            yield words, misspelt


@kernel
def _lay_out(symbols: IntArray, bounds: IntArray) -> IntArray:
    """Give each symbol's word, slot and embedding rows."""
    layout = np.empty((len(symbols), 2 + FEATURES), np.int64)
    for word in range(len(bounds) - 1):
        start, end = bounds[word], bounds[word + 1]
        for place in range(start, end):
            layout[place, 0], layout[place, 1] = word, slot_of(place - start, end - start)
            layout[place, 2], layout[place, 3], layout[place, 4] = embedding_rows(
                symbols, start, place
            )
    return layout
