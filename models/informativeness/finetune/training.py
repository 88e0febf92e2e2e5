"""Fine-tune a pretrained encoder, and weigh it against a fused model on held-out rows."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from models.arrays import FloatArray, IntArray
from models.informativeness.evaluation import record_metrics
from models.informativeness.examples import Examples, read_examples, row_weights
from models.informativeness.finetune.model import FinetunedClassifier
from models.informativeness.fused.corpus import build_corpus
from models.informativeness.fused.training import final_model, score_held_out
from models.informativeness.options import FinetuneOptions
from models.task import Rows
from models.training.calibration import calibrate, softmax
from models.training.loop import Schedule, fit
from models.training.metrics import classification_metrics
from models.training.run import Run
from models.training.splits import hold_out
from models.vectors.encoder import Encoder, fetch_encoder

_BATCH_SIZE = 16
_BATCHES_PER_BUCKET = 20
# A checkpoint is hundreds of megabytes.
_CHECKPOINT_SECONDS = 120
_HELD_OUT_SHARE = 0.2
_MAX_HELD_OUT = 1000


def train(rows: Rows, options: FinetuneOptions, run: Run) -> FinetunedClassifier:
    examples, fetched = read_examples(rows, options), fetch_encoder(options.source)
    encoder = Encoder(
        fetched.network, fetched.tokenizer, min(options.max_tokens, fetched.max_tokens)
    )
    # The fused part takes seconds, and must not be cut short by the time that the encoder uses.
    untimed = replace(run, on_progress=None, max_seconds=None)
    corpus = build_corpus(examples, options, replace(run, on_progress=None))
    examples = corpus.examples
    share = min(_HELD_OUT_SHARE, _MAX_HELD_OUT / len(examples.labels))
    held = hold_out(examples.labels, examples.units, share, options.seed)
    linear, tested, fused_scores = score_held_out(corpus, held, options, untimed)

    head = _tune(encoder, examples, np.flatnonzero(~held), options, run)
    pooled = encoder.pool(encoder.token_ids([examples.texts[row] for row in tested]))
    truth = examples.labels[tested]
    weights = row_weights(truth, options.balance)

    # Calibrate each, then sum them: too few rows are held out to fit ensemble weights.
    parts, slopes, total = {"encoder": pooled @ head.T, "fused": fused_scores}, {}, np.zeros(1)
    for name, scores in parts.items():
        slopes[name], bias = calibrate(scores, truth, weights)
        alone = classification_metrics(examples.names, truth, softmax(slopes[name] * scores + bias))
        run.metrics[f"{name}_alone_balanced_accuracy"] = alone["balanced_accuracy"]
        total = total + slopes[name] * scores
    scale, bias = calibrate(total, truth, weights)
    fused = final_model(corpus, linear, scale * slopes["fused"], bias, options, untimed)
    model = FinetunedClassifier(encoder, scale * slopes["encoder"] * head, fused)
    record_metrics(model, examples, tested, softmax(scale * total + bias), run)
    return model


def _tune(
    encoder: Encoder, examples: Examples, rows: IntArray, options: FinetuneOptions, run: Run
) -> FloatArray:
    """Train the encoder in place, and give the matrix that turns its output into scores."""
    torch.manual_seed(options.seed)
    head = nn.Linear(encoder.dimensions, len(examples.names), bias=False)
    labels = examples.labels[rows]
    weights = torch.tensor(row_weights(labels, options.balance), dtype=torch.float32)
    texts = [examples.texts[row] for row in rows]
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    steps = math.ceil(len(rows) / _BATCH_SIZE)

    def batches(step: int) -> Iterator[IntArray]:
        for epoch in range(step // steps, options.epochs):
            random = np.random.default_rng([options.seed, epoch])
            order = random.permutation(len(rows))
            # Bucketing by length saves padding.
            blocks = np.arange(len(rows)) // (_BATCH_SIZE * _BATCHES_PER_BUCKET)
            order = order[np.lexsort((lengths[order], blocks))]
            for batch in random.permutation(steps)[max(step - epoch * steps, 0) :]:
                yield order[batch * _BATCH_SIZE : (batch + 1) * _BATCH_SIZE]

    def loss_of(batch: IntArray) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=options.cpu_bfloat16):
            scores = head(encoder(encoder.token_ids([texts[row] for row in batch]))).float()
        truth = torch.tensor(labels[batch], device=scores.device)
        losses = nn.functional.cross_entropy(scores, truth, reduction="none", label_smoothing=0.05)
        return losses @ weights[batch].to(scores.device) / _BATCH_SIZE

    schedule = Schedule(
        options.epochs * steps, options.learning_rate, weight_decay=0.01, warmup=0.1, clip_norm=1.0
    )
    rarely_saved = replace(run, checkpoint_seconds=max(run.checkpoint_seconds, _CHECKPOINT_SECONDS))
    with _frozen(encoder.network.get_input_embeddings()):
        fit(nn.ModuleList([encoder, head]), batches, loss_of, schedule, rarely_saved)
    return head.weight.detach().numpy()


@contextmanager
def _frozen(table: nn.Embedding) -> Iterator[None]:
    """Keep the token table out of training and checkpoints: it is most of the encoder."""
    values = table.weight.detach()
    del table.weight
    table.register_buffer("weight", values, persistent=False)
    yield
    del table.weight
    table.weight = nn.Parameter(values)
