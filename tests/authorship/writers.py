"""Invented writers, who draw English words at rates of their own."""

import numpy as np

from models.authorship.samples import FERRY_HOUSE, NIGHT_SHIFT, ORGANIST
from models.choice import Choice, Versioned

WORDS, USES = np.unique(
    f"{FERRY_HOUSE} {ORGANIST} {NIGHT_SHIFT}".lower().split(), return_counts=True
)


def write(author, work, words=1000):
    habits = np.random.default_rng(author).normal(0, 0.6, len(WORDS))
    random = np.random.default_rng([author, work + 1])
    rates = USES * np.exp(habits + random.normal(0, 0.15, len(WORDS)))
    return " ".join(random.choice(WORDS, words, p=rates / rates.sum()))


def library(authors, works=3, words=1000):
    return [
        {"author": f"writer {author}", "work": str(work), "text": write(author, work, words)}
        for author in range(authors)
        for work in range(works)
    ]


def named(model):
    return Choice(Versioned("writers@1", "authorship", model))
