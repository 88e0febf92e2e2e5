"""`finetune`: a fine-tuned encoder's score, added to that of a fused model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.autograd.graph import saved_tensors_hooks

from models.arrays import FloatArray
from models.cancellation import cancellation_point
from models.informativeness.classifier import Attributions, nest, unnest
from models.informativeness.fused.model import FusedClassifier
from models.vectors.encoder import Encoder, load_encoder
from models.weights import Weights, reports_damage


class FinetunedClassifier:
    seconds_per_character = 2e-4

    def __init__(self, encoder: Encoder, head: FloatArray, fused: FusedClassifier) -> None:
        self.encoder, self.head, self.fused = encoder.requires_grad_(False), head, fused
        self.labels, self.cleaning = fused.labels, fused.cleaning

    def score(self, texts: Sequence[str], language: str | None = None) -> FloatArray:
        pooled = self.encoder.pool(self.encoder.token_ids(texts)).astype(np.float64)
        return pooled @ self.head.T + self.fused.score(texts)

    def attributions(
        self, text: str, language: str | None, label: int, runner_up: int
    ) -> Attributions:
        """The encoder's part is gradient times input, at each token's embedding."""
        effects, network = (
            self.fused.attributions(text, language, label, runner_up),
            self.encoder.network,
        )
        encoding = self.encoder.tokenise(text)
        # Unlike the encoder's own hooks, these also run during the backward pass.
        with torch.enable_grad(), saved_tensors_hooks(_unless_cancelled, _unless_cancelled):
            inputs = network.get_input_embeddings()(torch.tensor([encoding.ids])).requires_grad_()
            pooled = network(inputs_embeds=inputs).last_hidden_state.mean(dim=1)[0]
            odds = pooled @ torch.tensor(
                self.head[label] - self.head[runner_up], dtype=pooled.dtype
            )
            (gradient,) = torch.autograd.grad(odds, inputs)
        parts = (gradient * inputs)[0].sum(dim=1).tolist()
        for (start, end), part in zip(encoding.offsets, parts, strict=True):
            if end > start:
                effects.characters[end - 1] += part
        effects.features["the encoder's reading of the whole text"] = odds.item() - sum(parts)
        return effects

    def refusal(self, text: str, language: str | None = None) -> str:
        return "The encoder gives no finite value for this text."

    def save(self) -> Weights:
        parts = {"fused": self.fused.save(), "head": Weights({"slopes": self.head})}
        return nest(parts | {"encoder": self.encoder.save()})


def _unless_cancelled(tensor: torch.Tensor) -> torch.Tensor:
    cancellation_point()
    return tensor.detach()


@reports_damage()
def load(weights: Weights, vectors: Any) -> FinetunedClassifier:
    fused = FusedClassifier(unnest(weights, "fused"), vectors)
    encoder = load_encoder(unnest(weights, "encoder"))
    head = unnest(weights, "head").array("slopes", len(fused.labels), encoder.dimensions)
    return FinetunedClassifier(encoder, head, fused)
