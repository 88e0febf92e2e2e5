"""Read authors' texts into a collection. Only a few authors' tokens are in memory at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from models.arrays import Array, FloatArray, IntArray, unit_rows
from models.authorship.corpus import passages
from models.authorship.stylometric.background import MIN_MEMBERS, Background
from models.authorship.stylometric.directions import Directions
from models.authorship.stylometric.model import Stylometric
from models.authorship.tokens import WINDOW_WORDS, Tokens, join, tokenise, tokenise_bounded
from models.authorship.verifier import language_of
from models.collection.calibration import Calibration
from models.collection.discriminants import Cohort, Regression
from models.collection.habits import Rates, common_words, rates_of
from models.collection.index import ExactIndex, empty_index
from models.collection.model import FEW_AUTHORS, Collection
from models.text import Language

Known = Mapping[str, Sequence[str]]
MIN_KNOWN_WORDS = 100
# The language and the common words are judged on this many authors, and this much of each.
_SAMPLED_AUTHORS = 100
_SAMPLED_CHARACTERS = 20_000
# Their directions are floats together, at 180 KB each.
_CHUNK_AUTHORS = 32
_CHUNK_PASSAGES = 8
_BACKGROUND_WORDS = 2000


@dataclass(frozen=True)
class Survey:
    # With the words that each has.
    too_short: dict[str, int]
    # Of a sample of the other authors.
    found: list[Language]

    @property
    def languages(self) -> list[str]:
        """Those that a fifth of the sample or more are in."""
        counts = Counter(found.code for found in self.found if found.clear)
        return sorted(code for code, n in counts.items() if code and 5 * n >= len(self.found))


def survey(known: Known) -> Survey:
    too_short, step = {}, len(known) // _SAMPLED_AUTHORS + 1
    found: list[Language] = []
    for position, (name, texts) in enumerate(known.items()):
        whole = join(tokenise_bounded(texts))
        if whole.words < MIN_KNOWN_WORDS:
            too_short[name] = whole.words
        elif position // step >= len(found):
            found.append(language_of(whole))
    return Survey(too_short, found)


def build(
    model: Stylometric,
    known: Known,
    languages: list[str],
    calibration: Calibration,
    background_authors: int = 0,
    report: Callable[[float], None] = lambda _: None,
) -> Collection:
    """Take two authors or more, none of whom is too short. Some may make a background too."""
    settings, names = calibration.regression, list(known)
    if len(names) > settings.cohort_passages:
        # The cohort and the index's sample are the first authors, who must be like the rest.
        names = [names[at] for at in np.random.default_rng(0).permutation(len(names))]
    reader = _Reader(model, [known[name] for name in names], settings)
    members = min(len(names), settings.cohort_passages)
    cohort, averaging, traits = reader.cohort(members)
    index = empty_index(len(names), len(model.features))
    for rows in _chunks(0, members, _CHUNK_AUTHORS):
        index.put(rows, cohort.own_directions(averaging[rows]))
    for rows in _chunks(members, len(names), _CHUNK_AUTHORS):
        report(rows.start / len(names))
        means = [
            unit_rows(
                cohort.frame.place(np.concatenate([*reader.vectors(reader.read(row)[0])]))
            ).mean(axis=0)
            for row in range(rows.start, rows.stop)
        ]
        index.put(rows, cohort.other_directions(np.array(means)))
    frame, styles = cohort.frame, None
    del cohort
    if len(names) <= FEW_AUTHORS and model.odds and not model.caution:
        styles = model.styles([join(tokenise_bounded(known[name])) for name in names])
    rates = Rates(reader.common, reader.rates, reader.rates.mean(axis=0, dtype=np.float64))
    background = (
        _background(model, reader.authors[:: -(-len(names) // background_authors)])
        if background_authors
        else None
    )
    return Collection(
        model,
        calibration,
        names,
        languages,
        reader.words,
        frame,
        index,
        traits,
        rates,
        styles,
        background,
    )


class _Reader:
    """Cuts authors' texts into passages, and notes their lengths and rates as it goes."""

    def __init__(
        self, model: Stylometric, authors: list[Sequence[str]], settings: Regression
    ) -> None:
        self._model, self.authors, self._settings = model, authors, settings
        self._quota = int(
            np.clip(settings.cohort_passages // len(authors), 1, settings.author_passages)
        )
        sample = authors[:: len(authors) // _SAMPLED_AUTHORS + 1]
        self.common = common_words([_opening(texts) for texts in sample])
        self.rates = np.zeros((len(authors), len(self.common)), np.float16)
        self.words = np.zeros(len(authors), np.int64)

    def read(self, author: int) -> tuple[list[Tokens], IntArray]:
        """Give passages of equal length, and the work that holds the middle of each."""
        works = tokenise_bounded(self.authors[author])
        whole = join(works)
        self.words[author] = whole.words
        self.rates[author] = np.minimum(rates_of(self.common, whole), 1000)
        count = int(np.clip(round(whole.words / self._settings.passage_words), 1, self._quota))
        edges = np.arange(count + 1) * len(whole) // count
        ends = np.cumsum(list(map(len, works)))
        owners = np.searchsorted(ends, (edges[:-1] + edges[1:]) // 2, "right")
        return [whole.cut(start, end) for start, end in pairwise(edges.tolist())], owners

    def vectors(self, texts: Sequence[Tokens]) -> Iterator[FloatArray]:
        """Give style vectors at their full lengths, whose mean does not depend on a text's."""
        for rows in _chunks(0, len(texts), _CHUNK_PASSAGES):
            styles = self._model.styles(texts[rows])
            yield styles.vectors * styles.lengths[:, None]

    def cohort(self, members: int) -> tuple[Cohort, FloatArray, FloatArray]:
        """Give the first authors' cohort, the matrix that averages its passages, and traits."""
        # Rows that are never filled take no memory.
        coded = ExactIndex.empty(members * self._quota, len(self._model.features))
        owners: list[int] = []
        works: list[int] = []
        for author in range(members):
            cut, own_works = self.read(author)
            works += (len(owners) + np.searchsorted(own_works, own_works)).tolist()
            for vectors in self.vectors(cut):
                coded.put(slice(len(owners), len(owners) + len(vectors)), vectors)
                owners += [author] * len(vectors)
        belongs = np.arange(members)[:, None] == owners
        averaging = (belongs / belongs.sum(axis=1, keepdims=True)).astype(np.float32)
        # Weighed so, chance in a short author's mean gives a stranger no lean to any author.
        reliability = self._model.geometry.reliability
        shares = reliability(self.words[:members]) @ averaging
        filled = Directions(*(part[: len(owners)] for part in vars(coded.directions).values()))
        cohort = Cohort(filled, (shares / shares.sum()).astype(np.float32), self._settings)
        lengths = self.words[:members] @ averaging
        traits = _traits(cohort, averaging, np.array(works), reliability(lengths))
        return cohort, averaging, traits


def _traits(
    cohort: Cohort, averaging: FloatArray, works: IntArray, reliabilities: FloatArray
) -> FloatArray:
    """Describe the passages, and how well one work of an author tells their others."""
    belongs, weights = averaging > 0, averaging.sum(axis=0)
    one_author = belongs.argmax(axis=0)[:, None] == belongs.argmax(axis=0)
    siblings = one_author & (works[:, None] != works)
    tried = siblings.any(axis=1)

    def mean_of_tried(values: Array) -> float:
        return float(values @ (weights * tried) / max(weights @ tried, 1e-9))

    contrast = _row_means(cohort.cosines, siblings) - _row_means(cohort.cosines, ~one_author)
    own_scores = (cohort.held_out_scores(averaging, works) * belongs.T).sum(axis=1)
    return np.array(
        [
            np.average(np.log(cohort.distances * reliabilities**0.5), weights=weights),
            np.average(np.log(reliabilities), weights=weights),
            np.log(belongs.sum(axis=1)).mean(),
            np.average(tried, weights=weights),
            np.arcsinh(mean_of_tried(contrast) * len(cohort.frame.centre) ** 0.5),
            np.arcsinh(mean_of_tried(own_scores) * len(cohort.frame.centre) ** 0.5),
        ]
    )


def _row_means(values: FloatArray, counted: Array) -> FloatArray:
    return (values * counted).sum(axis=1) / np.maximum(counted.sum(axis=1), 1)


def _background(model: Stylometric, authors: Sequence[Sequence[str]]) -> Background | None:
    if not model.background_odds:
        return None
    members = []
    for texts in authors:
        whole = join(tokenise_bounded(texts))
        if whole.words >= WINDOW_WORDS:
            members.append((passages(whole, _BACKGROUND_WORDS, 1) or [whole])[0])
    return model.background(model.styles(members)) if len(members) >= MIN_MEMBERS else None


def _opening(texts: Sequence[str]) -> Tokens:
    return tokenise(" ".join(text[: _SAMPLED_CHARACTERS // len(texts) + 1] for text in texts))


def _chunks(start: int, end: int, size: int) -> Iterator[slice]:
    return (slice(first, min(first + size, end)) for first in range(start, end, size))
