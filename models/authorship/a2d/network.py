"""The two networks of Baturin and Belov's Agree-to-Disagree."""

import torch
from torch import Tensor, nn

PASSAGE_TOKENS = 60
_EMBEDDING, _FILTERS, _WIDTH, _POOL, _HIDDEN = 48, 96, 3, 10, 24
CONTEXT = 2 * _HIDDEN


class Filter(nn.Module):
    """Equations 1 to 4: word vectors, a convolution, and the maximum of every k positions."""

    def __init__(self, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, _EMBEDDING)
        self.convolution = nn.Conv1d(_EMBEDDING, _FILTERS, _WIDTH, padding="same")

    def forward(self, passages: Tensor) -> Tensor:
        features = self.convolution(self.embedding(passages).mT).relu()
        return nn.functional.max_pool1d(features, _POOL).mT


class Judge(nn.Module):
    """Equations 5 to 10: a BiLSTM, attention and a dense layer.

    The Agree network is a filter and a judge of authors. The Disagree network is the same
    filter, frozen, and a new judge of two works.
    """

    def __init__(self, classes: int, seed: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(_FILTERS, _HIDDEN, batch_first=True, bidirectional=True)
        self.attention = nn.Linear(CONTEXT, 1)
        self.dense = nn.Linear(CONTEXT, classes)
        # Requests build judges in several threads at once, so the global generator will not do.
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
        self.filter, self.judge = Filter(words), Judge(authors, seed)

    def forward(self, passages: Tensor) -> Tensor:
        return self.judge(self.filter(passages))
