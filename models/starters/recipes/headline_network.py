"""Train the starter's network for English headlines, on a teacher's grades."""

import numpy as np
import torch
from torch import Tensor, nn

from models.arrays import FloatArray, IntArray, unit_rows
from models.informativeness.fused.english import english_words
from models.informativeness.starter.network import DILATION, WINDOW
from models.informativeness.starter.word_ids import (
    FIRST_WORD,
    MAX_TOKENS,
    SHAPE_COUNT,
    vocabulary_keys,
    word_ids,
)
from models.informativeness.tokens import tokenise
from models.kernels.hash_table import KeyIndex
from models.starters.recipes.headline_lessons import OUTPUT_WEIGHTS, Lessons
from models.starters.recipes.headline_teacher import piece_vectors
from models.weights import Weights

# Only the commonest words are seen often enough to learn more than their vectors say.
_TUNED_WORDS = 5000
_PIECE_DIMENSIONS = 256
_DIMENSIONS = 64
_FILTERS = 64
_CONTEXT_FILTERS = 32
_HIDDEN_UNITS = 32
_DROPOUT = 0.05
_LEARNING_RATE = 5e-3
_WEIGHT_DECAY = 0.1
_BATCH_ROWS = 256
_ENCODED_ROWS = 20_000


class Network(nn.Module):
    """What `WordNetwork` computes. `words` are distinct tokens, the commonest first."""

    def __init__(self, words: list[str], vectors: FloatArray) -> None:
        super().__init__()
        keys, places = vocabulary_keys(words)
        self.vocabulary = KeyIndex(keys[places.argsort()])
        self.pretrained = torch.tensor(np.pad(vectors, ((FIRST_WORD, 0), (0, 0))))
        self.projection = nn.Linear(vectors.shape[1], _DIMENSIONS, bias=False)
        # For the endings and the commonest words; the last row stays zero, for the rest.
        self.tuned = nn.Embedding(FIRST_WORD + _TUNED_WORDS + 1, _DIMENSIONS, padding_idx=-1)
        nn.init.zeros_(self.tuned.weight)
        self.shapes = nn.Embedding(SHAPE_COUNT, _DIMENSIONS)
        nn.init.normal_(self.shapes.weight, std=0.1)
        self.filters = nn.Linear(WINDOW * _DIMENSIONS, _FILTERS)
        self.context = nn.Linear(WINDOW * _FILTERS, _CONTEXT_FILTERS)
        self.hidden = nn.Linear(2 * (_FILTERS + _CONTEXT_FILTERS), _HIDDEN_UNITS)
        self.output = nn.Linear(_HIDDEN_UNITS, len(OUTPUT_WEIGHTS))

    def encode(self, texts: list[str]) -> IntArray:
        """Give a row for each text, with a token's id and shape in one number; 0 is the edge."""
        tokens = tokenise(texts)
        words, shapes = word_ids(tokens, *self.vocabulary.table)
        rows = np.repeat(np.arange(len(texts)), np.diff(tokens.first_tokens))
        columns = np.arange(len(words)) - tokens.first_tokens[rows]
        read, codes = columns < MAX_TOKENS, np.zeros((len(texts), MAX_TOKENS), np.int32)
        codes[rows[read], columns[read]] = (words * SHAPE_COUNT + shapes)[read]
        return codes

    def forward(self, codes: Tensor) -> Tensor:
        present = (codes > 0)[..., None]
        distinct, places = nn.functional.pad(codes, (WINDOW // 2,) * 2).unique(return_inverse=True)
        words = nn.functional.dropout(self._embed(distinct // SHAPE_COUNT), _DROPOUT, self.training)
        inputs = nn.functional.embedding(places, words + self.shapes(distinct % SHAPE_COUNT))
        near = self.filters(_windows(inputs, 1)).relu() * present
        padded = nn.functional.pad(near, (0, 0, *(DILATION * (WINDOW // 2),) * 2))
        found = torch.cat([near, self.context(_windows(padded, DILATION)).relu() * present], 2)
        pooled = torch.cat([found.max(1).values, found.sum(1) / present.sum(1).clamp(min=1)], 1)
        pooled = nn.functional.dropout(pooled, _DROPOUT, self.training)
        outputs: Tensor = self.output(self.hidden(pooled).relu())
        return outputs

    @torch.no_grad()
    def outputs(self, texts: list[str]) -> FloatArray:
        codes = torch.tensor(self.encode(texts))
        return np.vstack([self(batch).numpy() for batch in codes.split(_BATCH_ROWS)])

    def fit(self, texts: list[str], targets: FloatArray) -> None:
        """Pass once over the texts. A target is a probability, or NaN where there is none."""
        starts, wanted = range(0, len(texts), _ENCODED_ROWS), torch.tensor(targets)
        codes = torch.tensor(
            np.vstack([self.encode(texts[at : at + _ENCODED_ROWS]) for at in starts])
        )
        weights, lengths = ~wanted.isnan() * torch.tensor(OUTPUT_WEIGHTS), (codes > 0).sum(1)
        # Rows of roughly one length share a batch, which saves padding.
        batches = (lengths * (2 + torch.rand(len(lengths)))).argsort().split(_BATCH_ROWS)
        optimiser = torch.optim.AdamW(self.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser,
            _LEARNING_RATE,
            len(batches),
            pct_start=0.05,
            anneal_strategy="linear",
            cycle_momentum=False,
        )
        for at in torch.randperm(len(batches)).tolist():
            rows = batches[at]
            nn.functional.binary_cross_entropy_with_logits(
                self(codes[rows, : lengths[rows].max()]), wanted[rows].nan_to_num(), weights[rows]
            ).backward()
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        self.eval()

    def save(self) -> Weights:
        context = self.context.weight.unflatten(1, (WINDOW, _FILTERS))
        tensors = {
            "words": self._embed(torch.arange(len(self.pretrained))).half(),
            "shapes": self.shapes.weight,
            "filters": self.filters.weight.unflatten(1, (WINDOW, _DIMENSIONS)),
            "filter_bias": self.filters.bias,
            "context": context.permute(2, 1, 0).flatten(1).contiguous(),
            "context_bias": self.context.bias,
            "hidden": self.hidden.weight,
            "hidden_bias": self.hidden.bias,
            "output": self.output.weight[[0, -1]],
            "output_bias": self.output.bias[[0, -1]],
        }
        arrays = {name: tensor.detach().numpy() for name, tensor in tensors.items()}
        return Weights(arrays | {"keys": self.vocabulary.keys})

    def _embed(self, ids: Tensor) -> Tensor:
        tuned = self.tuned(ids.clamp(max=self.tuned.num_embeddings - 1))
        embedded: Tensor = self.projection(self.pretrained[ids]) + tuned
        return embedded


def train_network(lessons: Lessons) -> Network:
    """A word starts from its vector in `fused`, and from its pieces' vectors in the teacher."""
    pieces = piece_vectors(lessons.words)
    pieces = unit_rows(pieces - pieces.mean(0))
    pieces = pieces @ np.linalg.eigh(pieces.T @ pieces)[1][:, -_PIECE_DIMENSIONS:]
    parts = unit_rows(english_words().sums(tokenise(lessons.words))), pieces
    torch.manual_seed(0)
    network = Network(lessons.words, np.hstack([part / part.std() for part in parts]))
    network.fit(lessons.texts, lessons.targets)
    return network


def _windows(padded: Tensor, step: int) -> Tensor:
    length = padded.shape[1] - step * (WINDOW - 1)
    return torch.cat([padded[:, at : at + length] for at in range(0, step * WINDOW, step)], 2)
