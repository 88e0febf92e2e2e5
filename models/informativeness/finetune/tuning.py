"""Train an encoder, and the linear head that turns its vectors into scores."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from models.arrays import FloatArray, IntArray, unit_rows
from models.informativeness.examples import row_weights
from models.informativeness.options import FinetuneOptions
from models.training.loop import Schedule, fit
from models.training.run import Run
from models.vectors.encoder import Encoder
from models.vectors.transformer import Transformer

_BATCH_SIZE = 16
_BATCHES_PER_BUCKET = 20
# A checkpoint is hundreds of megabytes.
_CHECKPOINT_SECONDS = 120
_CENTROID_ROWS = 16
# The log-odds of a label against all others at a cosine of one. While this is low, rows that are
# right already still pull together: on 16 questions a label, that is worth ten points.
_TOP_LOG_ODDS = 3.0
_USUAL_EPOCHS = 3
# Few rows get more epochs, to make up this many steps.
_MIN_STEPS = 30
_MAX_EPOCHS = 8


def epochs_for(rows: int, options: FinetuneOptions) -> int:
    needed = math.ceil(_MIN_STEPS / math.ceil(rows / _BATCH_SIZE))
    return options.epochs or min(max(_USUAL_EPOCHS, needed), _MAX_EPOCHS)


class Tuner(nn.Module):
    """Changes its encoder in place."""

    def __init__(
        self, encoder: Encoder[Transformer], texts: Sequence[str], labels: IntArray
    ) -> None:
        super().__init__()
        self.encoder, self.network = encoder, encoder.network.module
        self.texts, self.labels = texts, labels
        self.head = nn.Linear(encoder.dimensions, int(labels.max()) + 1)
        self.sharpness = _TOP_LOG_ODDS + math.log(self.head.out_features)

    def start_at_centroids(self, rows: IntArray, device: str) -> None:
        """A random head would spend the first steps damaging what the encoder knows."""
        self.network.to(device)
        centroids = np.zeros(self.head.weight.shape, np.float32)
        for label in np.unique(self.labels[rows]):
            own = rows[self.labels[rows] == label]
            spread = own[:: math.ceil(len(own) / _CENTROID_ROWS)]
            centroids[label] = self.encoder.embed([self.texts[row] for row in spread]).mean(axis=0)
        centre = centroids.mean(axis=0)
        slopes = unit_rows(centroids - centre)
        self.head.load_state_dict(
            {"weight": torch.tensor(slopes), "bias": torch.tensor(-slopes @ centre)}
        )

    def slopes_and_bias(self) -> tuple[FloatArray, FloatArray]:
        """These turn the encoder's unit vectors into log-odds."""
        slopes, bias = (self.sharpness * part.detach().numpy() for part in self.head.parameters())
        return slopes, bias

    def forward(self, rows: IntArray) -> Tensor:
        texts = self.encoder.token_ids([self.texts[row] for row in rows])
        padding = getattr(self.network.config, "pad_token_id", None) or 0
        ids = self._padded([ids or [padding] for ids in texts], padding)
        mask = self._padded([[1] * max(len(ids), 1) for ids in texts])
        shares = self._padded([self.encoder.readout.shares(max(len(ids), 1)) for ids in texts])
        with _bfloat16_where_faster(ids.device):
            states = self.network(input_ids=ids, attention_mask=mask).last_hidden_state
        with torch.autocast(ids.device.type, enabled=False):
            pooled = (states.float() * shares[:, :, None]).sum(dim=1)
            return self.sharpness * self.head(nn.functional.normalize(pooled))

    def _padded(self, rows: Sequence[list[int] | FloatArray], padding: int = 0) -> Tensor:
        tensors = [torch.tensor(row) for row in rows]
        return nn.utils.rnn.pad_sequence(tensors, True, padding).to(self.network.device)

    def tune(
        self,
        rows: IntArray,
        epochs: int,
        options: FinetuneOptions,
        run: Run,
        span: tuple[float, float],
    ) -> None:
        weights = torch.tensor(row_weights(self.labels[rows], options.balance), dtype=torch.float32)
        lengths = np.array([len(self.texts[row]) for row in rows])
        steps = math.ceil(len(rows) / _BATCH_SIZE)

        def batches(step: int) -> Iterator[IntArray]:
            for epoch in range(step // steps, epochs):
                random = np.random.default_rng([options.seed, epoch])
                order = random.permutation(len(rows))
                # Bucketing by length saves padding.
                blocks = np.arange(len(rows)) // (_BATCH_SIZE * _BATCHES_PER_BUCKET)
                order = order[np.lexsort((lengths[order], blocks))]
                for batch in random.permutation(steps)[max(step - epoch * steps, 0) :]:
                    yield order[batch * _BATCH_SIZE : (batch + 1) * _BATCH_SIZE]

        def loss_of(batch: IntArray) -> Tensor:
            scores = self(rows[batch])
            truth = torch.tensor(self.labels[rows[batch]], device=scores.device)
            losses = nn.functional.cross_entropy(
                scores, truth, reduction="none", label_smoothing=0.05
            )
            return (losses * weights[batch].to(scores.device)).sum() / _BATCH_SIZE

        schedule = Schedule(
            epochs * steps,
            options.learning_rate,
            weight_decay=0.01,
            warmup=0.1,
            clip_norm=1.0,
            span=span,
        )
        rarely = replace(run, checkpoint_seconds=max(run.checkpoint_seconds, _CHECKPOINT_SECONDS))
        torch.manual_seed(options.seed)
        with _frozen(self.network.get_input_embeddings()):
            fit(self, batches, loss_of, schedule, rarely)


def _bfloat16_where_faster(device: torch.device) -> torch.autocast:
    """A processor without these instructions imitates them, many times slower than float32."""
    native = device.type == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


@contextmanager
def _frozen(table: nn.Embedding) -> Iterator[None]:
    """Keep the token table out of training and checkpoints: it is most of the encoder."""
    values: Tensor = table.weight.detach()
    del table.weight
    table.register_buffer("weight", values, persistent=False)
    yield
    # Training has moved the table to another device.
    values = table.weight
    del table.weight
    table.weight = nn.Parameter(values)
