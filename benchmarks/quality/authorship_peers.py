"""Other verifiers. Each is given reference texts of the genre, and then scores pairs."""

import math
import re
from collections import Counter
from functools import cache

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from models.arrays import Array, unit_rows

_DELTA_WORDS = 500
_GRAMMAR_WORDS = 200
_ORDER = 5
_DISCOUNT = 0.75
_REFERENCE_MODELS = 10
_TOKEN = re.compile(r"\w+|[^\w\s]")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")

Gram = tuple[str, ...]


class CosineDelta:
    """The cosine of the z-scores of the commonest words' rates."""

    def __init__(self, reference: list[str]) -> None:
        self._words = CountVectorizer(token_pattern=r"\w+", max_features=_DELTA_WORDS)
        self._words.fit(reference)
        rates = np.array(list(map(self._rates, reference)))
        mean, spread = rates.mean(axis=0), rates.std(axis=0)
        self._vector = cache(lambda text: unit_rows((self._rates(text) - mean) / spread))

    def score(self, known: str, questioned: str) -> float:
        return float(self._vector(known) @ self._vector(questioned))

    def _rates(self, text: str) -> Array:
        return self._words.transform([text]).toarray()[0] / len(text.split())


class KneserNey:
    """An interpolated n-gram model."""

    def __init__(self, grams: list[Gram], vocabulary: int) -> None:
        self._counts, self._uniform = Counter(grams), 1 / vocabulary
        level = list(self._counts)
        for _ in range(_ORDER - 1):
            continuations = Counter(gram[1:] for gram in level)
            self._counts.update(continuations)
            level = list(continuations)
        self._totals: Counter[Gram] = Counter()
        self._kinds = Counter(gram[:-1] for gram in self._counts)
        for gram, count in self._counts.items():
            self._totals[gram[:-1]] += count

    def log_probability(self, grams: list[Gram]) -> float:
        total = 0.0
        for gram in grams:
            chance = self._uniform
            for start in reversed(range(_ORDER)):
                context = gram[start:-1]
                if context not in self._totals:
                    break
                seen = max(self._counts.get(gram[start:], 0) - _DISCOUNT, 0)
                chance = (seen + _DISCOUNT * self._kinds[context] * chance) / self._totals[context]
            total += math.log(chance)
        return total


class LambdaG:
    """Nini et al. (arXiv 2403.08462): the likelihood ratio of the known text's grammar model to
    models of as many reference sentences.

    Simplified: with no tagger, a content word is masked by its last two letters.
    """

    def __init__(self, reference: list[str]) -> None:
        counts = Counter(token for text in reference for token in _TOKEN.findall(text.lower()))
        self._kept = {token for token, _ in counts.most_common(_GRAMMAR_WORDS)}
        self._vocabulary = len(set(map(self._mask, counts))) + 1
        self._pool = [sentence for text in reference for sentence in self._sentences(text)]
        self._grams = cache(lambda text: [gram for s in self._sentences(text) for gram in s])
        self._model = cache(lambda text: KneserNey(self._grams(text), self._vocabulary))
        self._population = cache(self._sample_models)
        self._usual = cache(self._mean_log_probability)

    def score(self, known: str, questioned: str) -> float:
        # Reference models are shared by known texts of about one length.
        size = round(1.2 ** round(math.log(len(self._grams(known)), 1.2)))
        own = self._model(known).log_probability(self._grams(questioned))
        return own - self._usual(questioned, size)

    def _mean_log_probability(self, text: str, size: int) -> float:
        grams = self._grams(text)
        return float(np.mean([model.log_probability(grams) for model in self._population(size)]))

    def _sample_models(self, size: int) -> list[KneserNey]:
        random, models = np.random.default_rng(0), []
        for _ in range(_REFERENCE_MODELS):
            grams: list[Gram] = []
            while len(grams) < size:
                grams += self._pool[random.integers(len(self._pool))]
            models.append(KneserNey(grams, self._vocabulary))
        return models

    def _sentences(self, text: str) -> list[list[Gram]]:
        sentences = []
        for sentence in _SENTENCE_END.split(text.lower()):
            tokens = [*["<"] * (_ORDER - 1), *map(self._mask, _TOKEN.findall(sentence)), ">"]
            sentences.append(list(zip(*(tokens[at:] for at in range(_ORDER)), strict=False)))
        return sentences

    def _mask(self, token: str) -> str:
        return token if token in self._kept or not token.isalnum() else f"-{token[-2:]}"
