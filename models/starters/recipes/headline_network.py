"""Train the starter's network for English headlines, from the word vectors of `fused`."""

import random
import re
from collections import Counter

import numpy as np
import torch
import wordfreq
from torch import Tensor, nn

from models.arrays import FloatArray, IntArray, unit_rows
from models.informativeness.fused.english import english_words
from models.informativeness.starter.network import WINDOW
from models.informativeness.starter.word_ids import (
    FIRST_WORD,
    MAX_TOKENS,
    SHAPE_COUNT,
    vocabulary_keys,
    word_ids,
)
from models.informativeness.tokens import tokenise
from models.kernels.hash_table import KeyIndex
from models.starters.recipes.headline_rows import (
    LABELS,
    Row,
    is_held_out,
    notices,
    restyle,
    written,
)
from models.weights import Weights

Corpora = dict[str, list[Row]]

# How much each output counts. They are: how people scored a post; every corpus's labels; the
# labels that follow from an outlet, with the written ones; and whether the text is a notice.
_OUTPUT_WEIGHTS = (6.0, 1.0, 1.0, 1.0)
# How often the network sees a row, on average.
_PASSES = {
    "en-webis17": 12,
    "en-headlines": 3,
    "en-googlenews2025": 0.5,
    "written": 24,
    "notices": 24,
}
# Targets stop this short of certainty. Top stories are unlabelled, and some are teasers.
_SMOOTHING = 0.02
_TEASING_TOP_STORIES = 0.06
_COMMON_WORDS = 24_000
_MIN_WORD_COUNT = 5
# Only the commonest words are seen often enough to learn more than their vectors say.
_TUNED_WORDS = 300
_DIMENSIONS = 48
_FILTERS = 96
_HIDDEN_UNITS = 32
_DROPOUT = 0.25
_LEARNING_RATE = 5e-3
_WEIGHT_DECAY = 0.1
_BATCH_ROWS = 256
_GIBBERISH_ROWS = 60
_KEYBOARD = "qwertyuiopasdfghjklzxcvbnm"


class Network(nn.Module):
    """What `WordNetwork` computes. `words` come commonest first."""

    def __init__(self, words: list[str]) -> None:
        super().__init__()
        keys, places = vocabulary_keys(words)
        self.vocabulary = KeyIndex(keys[places.argsort()])
        vectors = unit_rows(english_words().sums(tokenise([words[at] for at in np.sort(places)])))
        self.pretrained = torch.tensor(np.pad(vectors / vectors.std(), ((FIRST_WORD, 0), (0, 0))))
        self.projection = nn.Linear(vectors.shape[1], _DIMENSIONS, bias=False)
        # For the endings and the commonest words; the last row stays zero, for the rest.
        self.tuned = nn.Embedding(FIRST_WORD + _TUNED_WORDS + 1, _DIMENSIONS, padding_idx=-1)
        nn.init.zeros_(self.tuned.weight)
        self.shapes = nn.Embedding(SHAPE_COUNT, _DIMENSIONS)
        nn.init.normal_(self.shapes.weight, std=0.1)
        self.filters = nn.Linear(WINDOW * _DIMENSIONS, _FILTERS)
        self.hidden = nn.Linear(2 * _FILTERS, _HIDDEN_UNITS)
        self.output = nn.Linear(_HIDDEN_UNITS, len(_OUTPUT_WEIGHTS))

    def encode(self, texts: list[str]) -> IntArray:
        """Give a row for each text, with a token's id and shape in one number; 0 is the edge."""
        tokens = tokenise(texts)
        words, shapes = word_ids(tokens, self.vocabulary)
        rows = np.repeat(np.arange(len(texts)), np.diff(tokens.first_tokens))
        columns = np.arange(len(words)) - tokens.first_tokens[rows]
        read, codes = columns < MAX_TOKENS, np.zeros((len(texts), MAX_TOKENS), np.int32)
        codes[rows[read], columns[read]] = (words * SHAPE_COUNT + shapes)[read]
        return codes

    def forward(self, codes: Tensor) -> Tensor:
        present, length = (codes > 0)[..., None], codes.shape[1]
        codes = nn.functional.pad(codes, (WINDOW // 2, WINDOW // 2)).long()
        ids, places = (codes // SHAPE_COUNT).unique(return_inverse=True)
        embedded = nn.functional.dropout(self._embed(ids), _DROPOUT, self.training)
        inputs = nn.functional.embedding(places, embedded) + self.shapes(codes % SHAPE_COUNT)
        windows = torch.cat([inputs[:, place : place + length] for place in range(WINDOW)], 2)
        found = self.filters(windows).relu() * present
        pooled = torch.cat([found.max(1).values, found.sum(1) / present.sum(1).clamp(min=1)], 1)
        pooled = nn.functional.dropout(pooled, _DROPOUT, self.training)
        outputs: Tensor = self.output(self.hidden(pooled).relu())
        return outputs

    def fit(self, texts: list[str], targets: FloatArray) -> None:
        """Pass once over the texts. A target is a probability, or NaN where there is none."""
        codes, wanted = torch.tensor(self.encode(texts)), torch.tensor(targets)
        weights, lengths = ~wanted.isnan() * torch.tensor(_OUTPUT_WEIGHTS), (codes > 0).sum(1)
        # Rows of roughly one length share a batch, which saves padding.
        batches = (lengths * (1 + torch.rand(len(lengths)))).argsort().split(_BATCH_ROWS)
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
        tensors = {
            "words": self._embed(torch.arange(len(self.pretrained))).half(),
            "shapes": self.shapes.weight,
            "filters": self.filters.weight.unflatten(1, (WINDOW, _DIMENSIONS)),
            "filter_bias": self.filters.bias,
            "hidden": self.hidden.weight,
            "hidden_bias": self.hidden.bias,
            "output": self.output.weight,
            "output_bias": self.output.bias,
        }
        arrays = {name: tensor.detach().numpy() for name, tensor in tensors.items()}
        return Weights(arrays | {"keys": self.vocabulary.keys})

    def _embed(self, ids: Tensor) -> Tensor:
        tuned = self.tuned(ids.clamp(max=self.tuned.num_embeddings - 1))
        embedded: Tensor = self.projection(self.pretrained[ids]) + tuned
        return embedded


def train_network(corpora: Corpora) -> Network:
    """Leave out the rows that are held out."""
    chance = random.Random(0)
    torch.manual_seed(0)
    kept = {name: [row for row in rows if not is_held_out(row)] for name, rows in corpora.items()}
    kept |= {"written": written("en"), "notices": _notices(chance)}
    texts, targets = [], []
    for name, rows in kept.items():
        whole, part = divmod(_PASSES[name], 1)
        for row in rows * int(whole) + chance.sample(rows, int(part * len(rows))):
            texts.append(restyle(row["text"], chance))
            targets.append(_targets(name, row))
    network = Network(_vocabulary([row["text"] for rows in kept.values() for row in rows]))
    network.fit(texts, np.array(targets, np.float32))
    return network


def _vocabulary(texts: list[str]) -> list[str]:
    counts = Counter(word for text in texts for word in re.findall(r"\w+|\S", text.lower()))
    common = [word for word, count in counts.most_common() if count >= _MIN_WORD_COUNT]
    return common + wordfreq.top_n_list("en", _COMMON_WORDS)


def _targets(name: str, row: Row) -> tuple[float, ...]:
    if name == "notices":
        return np.nan, np.nan, np.nan, 1 - _SMOOTHING
    label = abs(LABELS.index(row["label"]) - _SMOOTHING)
    if name == "en-webis17":
        return row["score"], label, np.nan, 0
    label = _TEASING_TOP_STORIES if name == "en-googlenews2025" else label
    return np.nan, label, label, 0


def _notices(chance: random.Random) -> list[Row]:
    """Give the written notices, alone and strung together, and gibberish."""
    lines = [row["text"] for row in notices("en")]
    pages = [
        chance.choice([". ", " ", "\n"]).join(chance.sample(lines, chance.randint(2, 5)))
        for _ in lines
    ]
    gibberish = [_gibberish(chance) for _ in range(_GIBBERISH_ROWS)]
    return [{"text": text} for text in lines + pages + gibberish]


def _gibberish(chance: random.Random) -> str:
    def word() -> str:
        start, length = chance.randrange(len(_KEYBOARD) - 2), chance.randint(2, 8)
        along_the_keys = _KEYBOARD[start : start + length]
        return chance.choice([along_the_keys, "".join(chance.choices(_KEYBOARD, k=length))])

    return " ".join(word() for _ in range(chance.randint(1, 8)))
