"""Fit the calibration of attribution, on made-up searches in the authorship starters' corpora."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import torch
from scipy.special import expit
from torch.nn import functional

from models.arrays import FloatArray, IntArray
from models.authorship.stylometric.model import Stylometric
from models.authorship.tokens import tokenise
from models.authorship.verifier import OTHER_LANGUAGES
from models.collection.building import build, survey
from models.collection.calibration import (
    CIRCUMSTANCES,
    FILE,
    OUTPUTS,
    Calibration,
    Evidence,
    Naming,
)
from models.collection.discriminants import Regression
from models.starters.catalogue import load_starter
from models.starters.recipes.authorship import CREDIT, LANGUAGES
from models.starters.recipes.common import data_parser
from models.starters.recipes.shelves import Shelves, shelves_of, shuffled, take, unseen_readers

REGRESSION = Regression(
    ridge=0.2,
    variance_floor=0.3,
    variance_power=0.25,
    lean=0.9,
    half_lean_unevenness=0.1,
    lean_authors=2.5,
    smoothing_slope=0.22,
    smoothing_floor=0.029,
    text_knee=3,
    author_knee=4,
    phrasing_words=400,
    phrasing_power=0.4,
    passage_words=700,
    author_passages=48,
    cohort_passages=400,
    cohort_authors=400,
)
_UNFITTED = Naming(least_probability=0.5, least_variety=0.55)
# The share of strangers who may be named.
_NAMED_STRANGERS = 0.1
_SEARCHES_PER_READER = 40
# Of one search: the words known of all its candidates, and its texts by them and by strangers.
_MOST_KNOWN_WORDS = 400_000
_TEXTS = (10, 25)
_KNOWN_WORDS = (300, 60_000)
_TEXT_WORDS = (60, 150, 300, 500, 500, 1000, 2000, 5000)
# The share of strangers who write in another genre.
_OUTSIDERS = 0.1
# The shares of searches in which each candidate's works come as one text; in which the
# candidates write in several genres; and in which some have only a page or less.
_JOINED = 0.25
_MIXED = 0.25
_SOME_SHORT = 0.25
_SHORT_WORDS = (110, 600)
_UNSEEN_TURNS = 4
# Each leaves out other corpora. One alone depends too much on its seed and on their quirks.
_NETWORKS = 4
_UNITS = 10
_WEIGHT_DECAY = 1e-4
_STEPS = 200


@dataclass(frozen=True)
class Search:
    evidence: Evidence
    # The candidate who wrote each text, or -1 for a stranger.
    truth: IntArray


def readers_of(corpus: str, unseen: Mapping[str, Stylometric]) -> list[Stylometric]:
    """Give the models that read a corpus in turn."""
    languages = OTHER_LANGUAGES, *{corpus[:2]}.intersection(LANGUAGES)
    starters = [load_starter(f"authorship-{language}") for language in languages]
    return starters + ([unseen[corpus]] * _UNSEEN_TURNS if corpus in unseen else [])


def searches(
    own: Shelves, outsiders: Shelves, readers: Sequence[Stylometric], seed: int
) -> Iterator[Search]:
    """A text always comes from works that its author's known texts do not."""
    random, blank = np.random.default_rng(seed), _untrained(np.zeros((1, CIRCUMSTANCES)), 0)
    for model in [*readers] * _SEARCHES_PER_READER:
        shelves = own + outsiders if random.random() < _MIXED else own
        shelves = [shuffled(shelves[at], random) for at in random.permutation(len(shelves))]
        most = min(REGRESSION.cohort_authors, len(shelves) * 9 // 10)
        size = _log_uniform(2, most + 1, random)
        spare = [[works.pop() for _ in range(max(1, len(works) // 3))] for works in shelves[:size]]
        known = _known(shelves[:size], random)
        surveyed = survey(known)
        known = {name: texts for name, texts in known.items() if name not in surveyed.unusable}
        if len(known) < 2:
            continue
        collection = build(model, known, surveyed, blank)
        found, truth = [], []
        for turn in range(2 * np.clip(size // 2, *_TEXTS)):
            row = turn // 2 % len(known) if turn % 2 else -1
            if turn % 2:
                works = spare[int(collection.names[row])]
            elif outsiders and random.random() < _OUTSIDERS:
                works = outsiders[random.integers(len(outsiders))]
            else:
                works = shelves[random.integers(size, len(shelves))]
            words = random.choice(_TEXT_WORDS)
            text = tokenise(" ".join(take(shuffled(works, random), words, random)))
            if text.words >= 50:
                found.append(text)
                truth.append(row)
        yield Search(collection.evidence(found), np.array(truth))


def _known(shelves: Shelves, random: np.random.Generator) -> dict[str, list[str]]:
    short_share = random.uniform(0.1, 0.9) * (random.random() < _SOME_SHORT)
    most = _MOST_KNOWN_WORDS / len(shelves) / (1 - short_share)
    budget = min(_log_uniform(*_KNOWN_WORDS, random), most)
    unevenness, pieces = random.choice([0, 0.4, 1]), random.choice([1, 3, 8, 20])
    is_joined, known = random.random() < _JOINED, {}
    for author, works in enumerate(shelves):
        words = max(150, int(budget * np.exp(random.normal(0, unevenness))))
        if random.random() < short_share:
            words = _log_uniform(*_SHORT_WORDS, random)
        texts = take(works, words, random, max(500, words // pieces))
        known[str(author)] = [" ".join(texts)] if is_joined else texts
    return known


def _log_uniform(low: float, high: float, random: np.random.Generator) -> int:
    return int(np.exp(random.uniform(np.log(low), np.log(high))))


def fit(corpora: Sequence[Sequence[Search]]) -> Calibration:
    found = list(chain.from_iterable(corpora))
    circumstances = np.concatenate([search.evidence.circumstances for search in found])
    networks = [
        _trained(
            _untrained(circumstances, fold),
            [search for at, own in enumerate(corpora) if at % _NETWORKS != fold for search in own],
        )
        for fold in range(_NETWORKS)
    ]
    # Side by side they are one wider network, whose output is their mean.
    units = np.vstack([network.output[:_UNITS] for network in networks])
    direct = sum(network.output[_UNITS:] for network in networks)
    merged = replace(
        networks[0],
        hidden=np.hstack([network.hidden for network in networks]),
        output=np.vstack([units, direct]) / _NETWORKS,
    )
    return replace(merged, naming=_fit_naming(merged, found))


def _trained(blank: Calibration, found: Sequence[Search]) -> Calibration:
    """Minimise the cross-entropy of who wrote each text, a stranger being as likely as not."""
    batches, count = list(_batches(blank, found)), sum(len(search.truth) for search in found)
    hidden, output = (
        torch.tensor(layer, requires_grad=True) for layer in (blank.hidden, blank.output)
    )
    optimiser = torch.optim.LBFGS([hidden, output], max_iter=_STEPS, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        total = _WEIGHT_DECAY * (hidden[:-1].square().sum() + output[:-1].square().sum())
        for inputs, terms, log_priors, truth in batches:
            given = torch.cat([torch.tanh(inputs @ hidden), inputs], dim=1) @ output
            positive = functional.softplus(given[:, :-1])
            logits = (positive[:, 1:, None] * terms).sum(dim=1) + log_priors
            ratios = positive[:, 0] * logits.logsumexp(dim=1) + given[:, -1]
            ranking = functional.cross_entropy(logits, truth, ignore_index=-1, reduction="sum")
            knowing = functional.softplus(torch.where(truth < 0, ratios, -ratios)).sum()
            total = total + (ranking + knowing) / count
        total.backward()
        return total

    optimiser.step(loss)
    return replace(blank, hidden=hidden.detach().numpy(), output=output.detach().numpy())


def _fit_naming(calibration: Calibration, found: Sequence[Search]) -> Naming:
    chances: list[float] = []
    for search in found:
        logs, ratios = calibration.weigh(search.evidence)
        # Nobody is named while a stranger is the likelier.
        leaders = np.exp(logs.max(axis=1)) * expit(ratios) * (ratios > 0)
        chances.extend(leaders[search.truth < 0])
    return replace(_UNFITTED, least_probability=float(np.quantile(chances, 1 - _NAMED_STRANGERS)))


def _batches(blank: Calibration, found: Sequence[Search]) -> Iterator[tuple[torch.Tensor, ...]]:
    """Pad searches of like size to one width, with candidates who have no prior probability."""
    parts = defaultdict(list)
    for search in found:
        texts, _, size = search.evidence.terms.shape
        width = 1 << (size - 1).bit_length()
        inputs = np.c_[blank.inputs(search.evidence.circumstances), np.ones(texts)]
        terms = np.pad(search.evidence.terms, ((0, 0), (0, 0), (0, width - size)))
        log_priors = np.tile(np.where(np.arange(width) < size, -np.log(size), -1e4), (texts, 1))
        parts[width].append((inputs, terms, log_priors, search.truth))
    for alike in parts.values():
        *floats, truth = (torch.tensor(np.concatenate(part)) for part in zip(*alike, strict=True))
        yield *(part.float() for part in floats), truth


def _untrained(circumstances: FloatArray, seed: int) -> Calibration:
    random = np.random.default_rng(seed)
    ranges = np.quantile(circumstances, [0.002, 0.998], axis=0)
    hidden = random.normal(0, 0.3, (CIRCUMSTANCES + 1, _UNITS)).astype(np.float32)
    output = random.normal(0, 0.1, (_UNITS + CIRCUMSTANCES + 1, OUTPUTS)).astype(np.float32)
    output[-1, 1:-1] = -2
    return Calibration(REGRESSION, _UNFITTED, ranges, hidden, output)


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    unseen = unseen_readers(data)
    shelves, found = {corpus: shelves_of(data, corpus) for corpus in CREDIT}, []
    for seed, (corpus, own) in enumerate(shelves.items()):
        kindred = (name for name in shelves if name != corpus and name[:2] == corpus[:2])
        outsiders = [works for name in kindred for works in shelves[name]]
        found.append(list(searches(own, outsiders, readers_of(corpus, unseen), seed)))
    calibration = fit(found)
    FILE.write_bytes(calibration.save().to_bytes())
    print(calibration.naming)


if __name__ == "__main__":
    main()
