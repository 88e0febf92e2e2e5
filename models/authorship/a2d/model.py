"""A trained Agree network, and the Disagree network that it trains for each pair of works."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from models.arrays import FloatArray, IntArray, unit_rows
from models.authorship.a2d.network import CONTEXT_SIZE, PASSAGE_TOKENS, Agree, Classifier
from models.authorship.corpus import passages
from models.authorship.odds import CONFIDENT, Lines, checked_threshold
from models.authorship.tokens import Tokens, tokenise_bounded
from models.authorship.verifier import Comparison
from models.kernels.hash_table import KeyIndex
from models.training.loop import Schedule, fit, load_arrays, to_arrays
from models.training.run import Run
from models.weights import Weights, reports_damage

_DISAGREE_SCHEDULE = Schedule(steps=30, learning_rate=0.01, warmup=0)
_BATCH_SIZE = 32
# Of one text. The 10,000 words that are compared make about 200, unless most tokens are marks.
_MAX_PASSAGES = 500


@dataclass(frozen=True)
class AgreeToDisagree:
    vocabulary: KeyIndex
    agree: Agree
    odds: Lines
    languages: list[str]
    caution: str | None
    confident: float = CONFIDENT
    dimensions = CONTEXT_SIZE
    seconds_per_word = 2e-4

    def compare(self, known: Tokens, questioned: Tokens) -> Comparison:
        # Accuracy grows with the number of passages, so it is measured at a calibrated length.
        words = min(known.words, questioned.words, int(self.odds.longest))
        first, second = (passages(text, words, 1)[0] for text in (known, questioned))
        score = -self.disagreement(first, second)
        return Comparison(float(self.odds.of([np.array(score)], np.array(words))), self.caution)

    def disagreement(self, first: Tokens, second: Tokens) -> float:
        """Train on one half of each work to tell them apart; give the accuracy on the other."""
        works = [encode(self.vocabulary, text) for text in (first, second)]
        count = min(*map(len, works), _MAX_PASSAGES)
        if count < 2:
            return 0.5
        with torch.no_grad():
            features = torch.stack([self.agree.filter(torch.tensor(w[:count])) for w in works], 1)
        halves = features[: count // 2], features[count // 2 :]
        return (_count_correct(*halves) + _count_correct(*halves[::-1])) / (2 * count)

    def embed(self, texts: Sequence[str]) -> FloatArray:
        """Give the mean of the Agree network's context vectors."""
        vectors = np.zeros((len(texts), self.dimensions), np.float32)
        for row, text in enumerate(texts):
            [tokens] = tokenise_bounded([text])
            if tokens.words:
                cut = encode(self.vocabulary, tokens)
                sample = torch.tensor(cut[:: len(cut) // _MAX_PASSAGES + 1])
                with torch.no_grad():
                    vectors[row] = self.agree.judge.context(self.agree.filter(sample)).mean(0)
        return unit_rows(vectors)

    def save(self) -> Weights:
        arrays = {"vocabulary": self.vocabulary.keys, "odds": self.odds.rows}
        config = {"languages": self.languages, "caution": self.caution, "confident": self.confident}
        return Weights(to_arrays(self.agree) | arrays, config)


@reports_damage()
def load(weights: Weights) -> AgreeToDisagree:
    vocabulary = KeyIndex(weights.array("vocabulary", None))
    odds = Lines(weights.array("odds", None, 3))
    agree = Agree(len(vocabulary) + 1, len(weights.array("judge.dense.bias", None)), 0)
    shapes = {name: tensor.shape for name, tensor in agree.state_dict().items()}
    load_arrays(agree, {name: weights.array(name, *shape) for name, shape in shapes.items()})
    # Weights stored by 0.1.0 have no threshold: its code held this one.
    config: dict[str, Any] = {"confident": 0.77} | weights.config
    checked_threshold(config["confident"])
    return AgreeToDisagree(vocabulary, agree.eval(), odds, **config)


def encode(vocabulary: KeyIndex, text: Tokens) -> IntArray:
    """Cut a text into rows of word numbers, 0 being any rare word. A short one is repeated."""
    numbers = vocabulary.find(text.keys).astype(np.int64) + 1
    return np.resize(numbers, (max(1, len(numbers) // PASSAGE_TOKENS), PASSAGE_TOKENS))


def _count_correct(training: Tensor, held_out: Tensor) -> int:
    """Train a Disagree network. Both arguments are (passage, work, position, filter)."""
    classifier, random = Classifier(2, seed=0), np.random.default_rng(0)

    def batches(_: int) -> Iterator[Tensor]:
        while True:
            yield training[random.permutation(len(training))[:_BATCH_SIZE]]

    def logits_and_labels(pairs: Tensor) -> tuple[Tensor, Tensor]:
        return classifier(pairs.flatten(0, 1)), torch.arange(2).repeat(len(pairs))

    fit(
        classifier,
        batches,
        lambda pairs: cross_entropy(*logits_and_labels(pairs)),
        _DISAGREE_SCHEDULE,
        Run(),
    )
    with torch.no_grad():
        scores, works = logits_and_labels(held_out)
    return int((scores.argmax(dim=1) == works).sum())
