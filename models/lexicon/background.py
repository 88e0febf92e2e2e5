"""Negative examples: common words that are taken to be in no state."""

from collections import Counter
from collections.abc import Sequence
from math import log

import numpy as np

from models.lexicon.examples import word_key
from models.training.run import Run
from models.vectors.table import Table

_SIZE = 1500
_POOL = 100_000


def background_words(examples: Sequence[str], run: Run, seed: int) -> list[str]:
    """Draw common words, most of them spelled in the manner of the examples.

    Were they all of another language, a model would learn the language and not the states.
    """
    keys = set(map(word_key, examples))
    pool = run.vectors.frequent_words(_POOL) if isinstance(run.vectors, Table) else []
    pool = [word for word in pool if word not in keys]
    if len(pool) < _SIZE // 10:
        more = run.starter_vectors().frequent_words(_POOL + len(keys))
        pool = [word for word in dict.fromkeys(pool + more) if word not in keys]
    drawn = [pool[row] for row in np.random.default_rng(seed).permutation(len(pool))[: 8 * _SIZE]]
    sample = list(map(word_key, examples[: 8 * _SIZE]))
    ours, theirs = (Counter(p for word in words for p in _pairs(word)) for words in (sample, drawn))
    ratio = ours.total() / max(theirs.total(), 1)
    evidence = {pair: log((ours[pair] + 0.5) / (ratio * n + 0.5)) for pair, n in theirs.items()}
    drawn.sort(key=lambda word: -sum(evidence[pair] for pair in _pairs(word)) / (len(word) + 1))
    alike = drawn[: max(_SIZE, len(drawn) // 3)]
    return alike[:: max(1, len(alike) // _SIZE)]


def _pairs(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[start : start + 2] for start in range(len(word) + 1)]
