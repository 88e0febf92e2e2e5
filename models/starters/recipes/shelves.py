"""Draw made-up cases from authors' works, and read them with models that never saw their genre."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from models.authorship.corpus import read_works
from models.authorship.stylometric.model import Stylometric
from models.starters.recipes.authorship import corpora_of, read_genres, refitted
from models.starters.recipes.common import read_corpus

# Each author's works, as lists of words.
Shelves = list[list[list[str]]]

_GENRE_FOLDS = 3
_REFITTED_PASSAGES = 2000


def shelves_of(data: Path, corpus: str) -> Shelves:
    found = defaultdict(list)
    for row in read_corpus(data, f"authorship/{corpus}"):
        found[row["author"]].append(row["text"].split())
    return [works for works in found.values() if len(works) > 1]


def unseen_readers(data: Path) -> dict[str, Stylometric]:
    """Give, for each English corpus, the starter as it would be without that genre.

    A starter is far surer of the authors that it was trained on than it will be of a user's.
    """
    english, readers = corpora_of("en"), dict[str, Stylometric]()
    works = read_works(read_genres(data, english))
    for fold in range(_GENRE_FOLDS):
        held = english[fold::_GENRE_FOLDS]
        taught = [work for work in works if work.genre not in held]
        readers |= dict.fromkeys(held, refitted("en", taught, _REFITTED_PASSAGES))
    return readers


def take(
    works: list[list[str]], words: int, random: np.random.Generator, most: int = 0
) -> list[str]:
    """Remove works until they make this many words, taking at most `most` of each."""
    texts = []
    while works and words > 0:
        work = works.pop()
        size = min(words, len(work), most or words)
        start = random.integers(len(work) - size + 1)
        texts.append(" ".join(work[start : start + size]))
        words -= size
    return texts


def shuffled(works: Sequence[list[str]], random: np.random.Generator) -> list[list[str]]:
    return [works[at] for at in random.permutation(len(works))]
