"""`finetune`: a fine-tuned encoder's score, added to that of a fused model."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from models.arrays import FloatArray, unit_rows
from models.informativeness.classifier import Attributions, nest, unnest
from models.informativeness.fused.model import FusedClassifier
from models.vectors.encoder import Encoder, load_encoder
from models.weights import Weights, reports_damage

# An explanation reads the text again without each word; a longer text, without each of this many
# runs of words.
_MAX_OMISSIONS = 24
_CHARACTERS_PER_TOKEN = 3


class Head(NamedTuple):
    slopes: FloatArray
    bias: FloatArray
    # Release 0.1.0 trained on the encoder's vectors at their own length.
    reads_unit_vectors: bool = True

    def score(self, pooled: FloatArray) -> FloatArray:
        vectors: FloatArray = pooled.astype(np.float64)
        vectors = unit_rows(vectors) if self.reads_unit_vectors else vectors
        return np.einsum("tw,lw->tl", vectors, self.slopes) + self.bias


class FinetunedClassifier:
    def __init__(
        self, encoder: Encoder, head: Head, fused: FusedClassifier, fused_weight: float
    ) -> None:
        self.encoder, self.head, self.fused, self.fused_weight = encoder, head, fused, fused_weight
        self.labels, self.cleaning = fused.labels, fused.cleaning
        self.seconds_per_character = (
            fused.seconds_per_character + encoder.network.seconds_per_token / _CHARACTERS_PER_TOKEN
        )

    def score(self, texts: Sequence[str], language: str | None = None) -> FloatArray:
        pooled = self.encoder.pool(self.encoder.token_ids(texts))
        return self.head.score(pooled) + self.fused_weight * self.fused.score(texts)

    def attributions(
        self, text: str, language: str | None, label: int, runner_up: int
    ) -> Attributions:
        """The encoder's part of a word's effect is what the log-odds lose without that word."""
        effects = Attributions(np.zeros(len(text)))
        effects.add(self.fused.attributions(text, language, label, runner_up), self.fused_weight)
        encoding = self.encoder.tokenise(text)
        ids, word_ids = np.array(encoding.ids), encoding.word_ids
        ends = np.array([end for _, end in encoding.offsets], int) - len(self.encoder.prompt)
        own = np.flatnonzero(ends > 0).tolist()
        words = [list(tokens) for _, tokens in groupby(own, word_ids.__getitem__)]
        size = -(-len(words) // _MAX_OMISSIONS) or 1
        runs = [np.concatenate(words[at : at + size]) for at in range(0, len(words), size)]
        variants = [ids, *(np.delete(ids, run) for run in runs)]
        scores = self.head.score(self.encoder.pool([variant.tolist() for variant in variants]))
        whole, *without = (scores[:, label] - scores[:, runner_up]).tolist()
        for run, odds in zip(runs, without, strict=True):
            np.add.at(effects.characters, ends[run] - 1, (whole - odds) / len(run))
        rest = whole - sum(whole - odds for odds in without)
        effects.features["the encoder's reading of the whole text"] = rest
        return effects

    def refusal(self, text: str, language: str | None = None) -> str:
        return "The encoder gives no finite value for this text."

    def save(self) -> Weights:
        head = Weights(
            {"slopes": self.head.slopes, "bias": self.head.bias},
            {"unit": self.head.reads_unit_vectors, "fused_weight": self.fused_weight},
        )
        return nest({"fused": self.fused.save(), "head": head, "encoder": self.encoder.save()})


@reports_damage()
def load(weights: Weights, vectors: Any) -> FinetunedClassifier:
    fused = FusedClassifier(unnest(weights, "fused"), vectors)
    encoder, stored = load_encoder(unnest(weights, "encoder")), unnest(weights, "head")
    count = len(fused.labels)
    head = Head(
        stored.array("slopes", count, encoder.dimensions),
        stored.array("bias", count) if "bias" in stored.arrays else np.zeros(count),
        bool(stored.config.get("unit")),
    )
    return FinetunedClassifier(encoder, head, fused, float(stored.config.get("fused_weight", 1)))
