"""Fit the calibration of attribution, on made-up searches in the authorship starters' corpora."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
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
    Evidence,
    Naming,
)
from models.collection.discriminants import Regression
from models.starters.catalogue import load_starter
from models.starters.recipes.authorship import CREDIT, LANGUAGES, corpora_of, read_genres, refitted
from models.starters.recipes.common import data_parser, read_corpus
from models.training.calibration import softmax

# Each author's works, as lists of words.
Shelves = list[list[list[str]]]

REGRESSION = Regression(
    ridge=0.1,
    variance_floor=0.3,
    variance_power=0.25,
    passage_words=700,
    author_passages=48,
    cohort_passages=400,
    cohort_authors=400,
)
_UNFITTED = Naming(
    sizes=(5, 32),
    max_strangers=(0.5, 0.5, 0.5),
    search_words=12_000,
    case_words=30_000,
    # At most about this share of a case's true authors is then taken for strangers, since a
    # calibrated likelihood ratio falls below a value no more often than that.
    case_odds=0.03,
)
# The share of strangers who may be named, for each size. A very few candidates cannot show what a
# stranger is like, so a lower share would leave most of their own texts unnamed too.
_NAMED_STRANGERS = (0.14, 0.07, 0.12)
_SEARCHES_PER_READER = 16
_MOST_CANDIDATES = 300
# Of one search: the words known of all its candidates, and its texts by them and by strangers.
_MOST_KNOWN_WORDS = 400_000
_TEXTS = (10, 50)
_KNOWN_WORDS = (200, 60_000)
_TEXT_WORDS = (60, 150, 300, 500, 500, 1000, 2000, 5000)
_GENRE_FOLDS = 3
_REFITTED_PASSAGES = 2000
_UNSEEN_TURNS = 4
# One network alone depends too much on its seed.
_NETWORKS = 4
_UNITS = 10
_WEIGHT_DECAY = 3e-4
_STEPS = 150


@dataclass(frozen=True)
class Search:
    evidence: Evidence
    # The candidate who wrote each text, or -1 for a stranger.
    truth: IntArray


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


def readers_of(corpus: str, unseen: Mapping[str, Stylometric]) -> list[Stylometric]:
    """Give the models that read a corpus in turn."""
    languages = OTHER_LANGUAGES, *{corpus[:2]}.intersection(LANGUAGES)
    starters = [load_starter(f"authorship-{language}") for language in languages]
    return starters + ([unseen[corpus]] * _UNSEEN_TURNS if corpus in unseen else [])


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
    random, blank = np.random.default_rng(seed), _untrained(np.zeros((1, CIRCUMSTANCES)), 0)

    def log_uniform(low: float, high: float) -> int:
        return int(np.exp(random.uniform(np.log(low), np.log(high))))

    for model in [*readers] * _SEARCHES_PER_READER:
        order = random.permutation(len(shelves))
        size = log_uniform(2, min(_MOST_CANDIDATES, 0.9 * len(shelves)) + 1)
        budget = min(log_uniform(*_KNOWN_WORDS), _MOST_KNOWN_WORDS // size)
        unevenness, pieces = random.choice([0, 0.4, 1]), random.choice([1, 3, 8])
        known, spare = {}, {}
        for author in order[:size].tolist():
            works = shuffled(shelves[author], random)
            spare[author] = [works.pop() for _ in range(max(1, len(works) // 3))]
            words = max(150, int(budget * np.exp(random.normal(0, unevenness))))
            known[str(author)] = take(works, words, random, max(500, words // pieces))
        surveyed = survey(known)
        known = {name: texts for name, texts in known.items() if name not in surveyed.unusable}
        if len(known) < 2:
            continue
        collection = build(model, known, surveyed, blank)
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
                found.append(text)
                truth.append(row)
        yield Search(collection.evidence(found), np.array(truth))


def fit(found: Sequence[Search]) -> Calibration:
    circumstances = np.concatenate([search.evidence.circumstances for search in found])
    batches = list(_batches(found))
    networks = [_trained(circumstances, batches, seed) for seed in range(_NETWORKS)]
    # Side by side they are one wider network, whose output is their mean.
    units = np.vstack([network.output[:-1] for network in networks])
    bias = sum(network.output[-1] for network in networks)
    merged = replace(
        networks[0],
        hidden=np.hstack([network.hidden for network in networks]),
        output=np.vstack([units, bias]) / _NETWORKS,
    )
    return replace(merged, naming=_fit_naming(merged, found))


def _trained(
    circumstances: FloatArray, batches: Sequence[tuple[torch.Tensor, ...]], seed: int
) -> Calibration:
    """Minimise the cross-entropy of who wrote each text, a stranger being as likely as not."""
    blank = _untrained(circumstances, seed)
    inputs = torch.tensor(np.c_[blank.inputs(circumstances), np.ones(len(circumstances))]).float()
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


def _fit_naming(calibration: Calibration, found: Sequence[Search]) -> Naming:
    """Set the limits of `stranger` by how many of the searches' strangers would be named."""
    odds: list[list[float]] = [[] for _ in _NAMED_STRANGERS]
    for search in found:
        ratios = calibration.log_ratios(search.evidence)[search.truth < 0]
        has_lead = softmax(ratios).max(axis=1) > 0.5
        size = bisect_left(_UNFITTED.sizes, ratios.shape[1])
        odds[size].extend(np.exp(ratios).mean(axis=1) * has_lead)
    needed = (
        np.quantile(own, 1 - share) for own, share in zip(odds, _NAMED_STRANGERS, strict=True)
    )
    return replace(_UNFITTED, max_strangers=[1 / (1 + max(float(least), 1)) for least in needed])


def _batches(found: Sequence[Search]) -> Iterator[tuple[torch.Tensor, ...]]:
    """Pad searches of like size to one width, with candidates who have no prior probability."""
    parts, first = defaultdict(list), 0
    for search in found:
        texts, _, size = search.evidence.terms.shape
        width = 1 << (size - 1).bit_length()
        terms = np.pad(search.evidence.terms, ((0, 0), (0, 0), (0, width - size)))
        log_priors = np.where(np.arange(width) < size, -np.log(size), -1e4).astype(np.float32)
        rows = first + np.arange(texts)
        parts[width].append((rows, terms, np.tile(log_priors, (texts, 1)), search.truth))
        first += texts
    for alike in parts.values():
        yield tuple(torch.tensor(np.concatenate(column)) for column in zip(*alike, strict=True))


def _untrained(circumstances: FloatArray, seed: int) -> Calibration:
    random = np.random.default_rng(seed)
    ranges = np.quantile(circumstances, [0.002, 0.998], axis=0)
    hidden = random.normal(0, 0.3, (CIRCUMSTANCES + 1, _UNITS)).astype(np.float32)
    output = random.normal(0, 0.1, (_UNITS + 1, TERMS)).astype(np.float32)
    output[-1, :RISING_TERMS] = -2
    return Calibration(REGRESSION, _UNFITTED, ranges, hidden, output)


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    unseen = unseen_readers(data)
    found = [
        search
        for seed, corpus in enumerate(CREDIT)
        for search in searches(shelves_of(data, corpus), readers_of(corpus, unseen), seed)
    ]
    calibration = fit(found)
    FILE.write_bytes(calibration.save().to_bytes())
    print(calibration.naming)


if __name__ == "__main__":
    main()
