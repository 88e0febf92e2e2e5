"""Invented writers, who draw words at rates of their own."""

from functools import cache

import numpy as np

from models.authorship.samples import FERRY_HOUSE, NIGHT_SHIFT, ORGANIST
from models.choice import Choice, Versioned

ENGLISH = f"{FERRY_HOUSE} {ORGANIST} {NIGHT_SHIFT}"
FRENCH = (
    "Le soir, nous sommes descendus jusqu'à la rivière, et le vieil homme nous a longuement "
    "raconté comment on avait construit le pont. Elle n'a rien répondu, mais elle a fermé la "
    "fenêtre et s'est remise à son travail. Il faut dire que personne dans le village ne savait "
    "pourquoi les enfants étaient partis si tôt ; pourtant, chacun avait son idée sur cette "
    "affaire. Quand je suis revenu de la ville avec mes deux sœurs, la maison était déjà vide, "
    "et nous avons attendu toute la nuit sous les arbres du jardin, sans oser faire de bruit."
)


@cache
def vocabulary(source):
    return np.unique(source.lower().split(), return_counts=True)


def write(author, work, words=1000, genre=0, source=ENGLISH):
    """A genre other than 0 moves the rates more than any writer does."""
    spellings, uses = vocabulary(source)
    habits = np.random.default_rng(author).normal(0, 0.6, len(uses))
    habits += np.random.default_rng([genre, 0, 1]).normal(0, 1.0 * bool(genre), len(uses))
    random = np.random.default_rng([author, work + 1])
    rates = uses * np.exp(habits + random.normal(0, 0.15, len(uses)))
    return " ".join(random.choice(spellings, words, p=rates / rates.sum()))


def library(authors, works=3, words=1000):
    return [
        {"author": f"writer {author}", "work": str(work), "text": write(author, work, words)}
        for author in range(authors)
        for work in range(works)
    ]


def named(model):
    return Choice(Versioned("writers@1", "authorship", model))
