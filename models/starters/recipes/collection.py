"""Fit the calibration of attribution, on made-up searches in the authorship starters' corpora."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from models.arrays import FloatArray, IntArray
from models.authorship.corpus import read_works
from models.authorship.stylometric.model import Stylometric
from models.authorship.tokens import tokenise
from models.authorship.verifier import OTHER_LANGUAGES
from models.collection.building import build, survey
from models.collection.calibration import (
    CIRCUMSTANCES,
    FILE,
    RISING_TERMS,
    TERMS,
    Calibration,
)
from models.collection.discriminants import Regression
from models.starters.catalogue import load_starter
from models.starters.recipes.authorship import CREDIT, LANGUAGES, corpora_of, read_genres, refitted
from models.starters.recipes.common import data_parser, read_corpus

# Each author's works, as lists of words.
Shelves = list[list[list[str]]]

REGRESSION = Regression(
    ridge=0.7,
    variance_floor=0.3,
    variance_power=0.25,
    passage_words=700,
    cohort_passages=800,
    author_passages=64,
)
# Likelier than not.
_NAMING_PROBABILITY = 0.5
_WARINESS = 0.1
# No corpus can fit a prior. A search is as likely as not to miss the author. But whoever gathers a
# book's worth by each of a few candidates has a case against them, as with the Federalist.
_PRIORS = np.array([(12_000, 0.5), (30_000, 0.05)])
_SEARCHES_PER_READER = 16
_MOST_CANDIDATES = 300
# Of one search: the words known of all its candidates, and its texts by them and by strangers.
_MOST_KNOWN_WORDS = 400_000
_TEXTS = (10, 50)
_KNOWN_WORDS = (200, 60_000)
_TEXT_WORDS = (60, 150, 300, 500, 500, 1000, 2000, 5000)
_GENRE_FOLDS = 3
_UNITS = 10
_WEIGHT_DECAY = 3e-4
_STEPS = 300


@dataclass(frozen=True)
class Search:
    # A row a text.
    circumstances: FloatArray
    terms: FloatArray
    # The candidate who wrote each text, or -1 for a stranger.
    truth: IntArray


def shelves_of(data: Path, corpus: str) -> Shelves:
    found = defaultdict(list)
    for row in read_corpus(data, f"authorship/{corpus}"):
        found[row["author"]].append(row["text"].split())
    return [works for works in found.values() if len(works) > 1]


def readers_by_corpus(data: Path) -> dict[str, list[Stylometric]]:
    """Give the models that read each corpus, in turn.

    A starter is surer of the genres that it was trained on than it will be of a user's. So the
    English one is fitted again without each genre, and reads it as a new one.
    """
    english = corpora_of("en")
    works = read_works(read_genres(data, english))
    unseen: dict[str, Stylometric] = {}
    for fold in range(_GENRE_FOLDS):
        held = english[fold::_GENRE_FOLDS]
        taught = [work for work in works if work.genre not in held]
        reader = refitted("en", taught, passages=2000)
        unseen |= dict.fromkeys(held, reader)
    readers = {}
    for corpus in CREDIT:
        readers[corpus] = [load_starter(f"authorship-{OTHER_LANGUAGES}")]
        if corpus[:2] in LANGUAGES:
            own = [unseen[corpus]] * 4 if corpus in unseen else []
            readers[corpus] += [*own, load_starter(f"authorship-{corpus[:2]}")]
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


def searches(shelves: Shelves, readers: Sequence[Stylometric], seed: int) -> Iterator[Search]:
    """A text always comes from works that its author's known texts do not."""
    random, blank = np.random.default_rng(seed), _untrained(np.zeros((1, CIRCUMSTANCES)))

    def log_uniform(low: float, high: float) -> int:
        return int(np.exp(random.uniform(np.log(low), np.log(high))))

    for model in [*readers] * _SEARCHES_PER_READER:
        order = random.permutation(len(shelves))
        size = log_uniform(2, min(_MOST_CANDIDATES, 0.8 * len(shelves)) + 1)
        budget = min(log_uniform(*_KNOWN_WORDS), _MOST_KNOWN_WORDS // size)
        unevenness, pieces = random.choice([0, 0.4, 1]), random.choice([1, 3, 8])
        known, spare = {}, {}
        for author in order[:size].tolist():
            works = shuffled(shelves[author], random)
            spare[author] = [works.pop() for _ in range(max(1, len(works) // 3))]
            words = max(150, int(budget * np.exp(random.normal(0, unevenness))))
            known[str(author)] = take(works, words, random, max(500, words // pieces))
        skipped = survey(known).too_short
        known = {name: texts for name, texts in known.items() if name not in skipped}
        if len(known) < 2:
            continue
        collection = build(model, known, [], blank)
        found, truth = [], []
        for turn in range(2 * np.clip(size // 2, *_TEXTS)):
            row = turn // 2 % len(known) if turn % 2 else -1
            works = (
                spare[int(collection.names[row])]
                if turn % 2
                else shelves[random.choice(order[size:])]
            )
            text = tokenise(
                " ".join(take(shuffled(works, random), random.choice(_TEXT_WORDS), random))
            )
            if text.words >= 50:
                found.append(collection.evidence(model.styles([text])))
                truth.append(row)
        circumstances = np.array([each.circumstances for each in found])
        yield Search(circumstances, np.array([each.terms for each in found]), np.array(truth))


def fit(found: Sequence[Search]) -> Calibration:
    """Minimise the cross-entropy of who wrote each text, a stranger being as likely as not."""
    circumstances = np.concatenate([search.circumstances for search in found])
    blank = _untrained(circumstances)
    inputs = torch.tensor(np.c_[blank.inputs(circumstances), np.ones(len(circumstances))]).float()
    batches = list(_batches(found))
    hidden, output = (
        torch.tensor(layer, requires_grad=True) for layer in (blank.hidden, blank.output)
    )
    optimiser = torch.optim.LBFGS([hidden, output], max_iter=_STEPS, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        weights = torch.tanh(inputs @ hidden) @ output[:-1] + output[-1]
        rising, free = weights.split([RISING_TERMS, TERMS - RISING_TERMS], dim=1)
        weights = torch.cat([torch.nn.functional.softplus(rising), free], dim=1)
        total = _WEIGHT_DECAY * (hidden[:-1].square().sum() + output[:-1].square().sum())
        for rows, terms, log_priors, truth in batches:
            ratios = (weights[rows, :, None] * terms).sum(dim=1) + log_priors
            logits = torch.nn.functional.pad(ratios, (1, 0))
            total = total + torch.nn.functional.cross_entropy(
                logits, truth + 1, reduction="sum"
            ) / len(inputs)
        total.backward()
        return total

    optimiser.step(loss)
    return replace(blank, hidden=hidden.detach().numpy(), output=output.detach().numpy())


def _batches(found: Sequence[Search]) -> Iterator[tuple[torch.Tensor, ...]]:
    """Pad searches of like size to one width, with candidates who have no prior probability."""
    parts, first = defaultdict(list), 0
    for search in found:
        texts, _, size = search.terms.shape
        width = 1 << (size - 1).bit_length()
        terms = np.pad(search.terms, ((0, 0), (0, 0), (0, width - size)))
        log_priors = np.where(np.arange(width) < size, -np.log(size), -1e4).astype(np.float32)
        rows = first + np.arange(texts)
        parts[width].append((rows, terms, np.tile(log_priors, (texts, 1)), search.truth))
        first += texts
    for alike in parts.values():
        yield tuple(torch.tensor(np.concatenate(column)) for column in zip(*alike, strict=True))


def _untrained(circumstances: FloatArray) -> Calibration:
    random = np.random.default_rng(0)
    ranges = np.quantile(circumstances, [0.002, 0.998], axis=0)
    hidden = random.normal(0, 0.3, (CIRCUMSTANCES + 1, _UNITS)).astype(np.float32)
    output = random.normal(0, 0.1, (_UNITS + 1, TERMS)).astype(np.float32)
    output[-1, :RISING_TERMS] = -2
    return Calibration(REGRESSION, ranges, hidden, output, _NAMING_PROBABILITY, _WARINESS, _PRIORS)


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    found = [
        search
        for seed, (corpus, readers) in enumerate(readers_by_corpus(data).items())
        for search in searches(shelves_of(data, corpus), readers, seed)
    ]
    FILE.write_bytes(fit(found).save().to_bytes())


if __name__ == "__main__":
    main()
