"""The two networks of Baturin and Belov's Agree-to-Disagree."""

import torch
from torch import Tensor, nn

PASSAGE_TOKENS = 60
_EMBEDDING_SIZE = 48
_FILTERS = 96
_KERNEL_SIZE = 3
# The paper's k.
_POOL_SIZE = 10
_HIDDEN_SIZE = 24
CONTEXT_SIZE = 2 * _HIDDEN_SIZE


class Encoder(nn.Module):
    """Equations 1 to 4: word vectors, a convolution, and the maximum of every k positions."""

    def __init__(self, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, _EMBEDDING_SIZE)
        self.convolution = nn.Conv1d(_EMBEDDING_SIZE, _FILTERS, _KERNEL_SIZE, padding="same")

    def forward(self, passages: Tensor) -> Tensor:
        features = self.convolution(self.embedding(passages).mT).relu()
        return nn.functional.max_pool1d(features, _POOL_SIZE).mT


class Classifier(nn.Module):
    """Equations 5 to 10: a BiLSTM, attention and a dense layer.

    The Agree network is an encoder and a classifier of authors. The Disagree network is the same
    encoder, frozen, and a new classifier of two works.
    """

    def __init__(self, classes: int, seed: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(_FILTERS, _HIDDEN_SIZE, batch_first=True, bidirectional=True)
        self.attention = nn.Linear(CONTEXT_SIZE, 1)
        self.dense = nn.Linear(CONTEXT_SIZE, classes)
        # Requests build these in several threads at once, so the global generator will not do.
        generator = torch.Generator().manual_seed(seed)
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -0.1, 0.1, generator)

    def context(self, features: Tensor) -> Tensor:
        states, _ = self.lstm(features)
        return (self.attention(states).softmax(dim=1) * states).sum(dim=1)

    def forward(self, features: Tensor) -> Tensor:
        return self.dense(self.context(features))


class Agree(nn.Module):
    def __init__(self, words: int, authors: int, seed: int) -> None:
        super().__init__()
        # Stored weights are keyed by these names.
        self.filter, self.judge = Encoder(words), Classifier(authors, seed)

    def forward(self, passages: Tensor) -> Tensor:
        return self.judge(self.filter(passages))
