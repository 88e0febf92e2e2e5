"""Read authors' texts into a collection. Only a few authors' tokens are in memory at a time."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from models.arrays import FloatArray, IntArray
from models.authorship.backgrounds import background_of
from models.authorship.corpus import passages
from models.authorship.ngrams import grams
from models.authorship.stylometric.background import Background
from models.authorship.stylometric.model import Stylometric
from models.authorship.tokens import WINDOW_WORDS, Tokens, join, tokenise, tokenise_bounded
from models.authorship.verifier import language_of
from models.collection.calibration import Calibration
from models.collection.counts import Rows, profiles, stacked
from models.collection.discriminants import Cohort, Regression, with_neutral_origin
from models.collection.habits import Rates, common_words, rates_of
from models.collection.index import empty_index
from models.collection.kinship import Kinship
from models.collection.model import Collection
from models.collection.traits import Traits
from models.cores import map_on_cores
from models.kernels.hash_table import KeyIndex

Known = Mapping[str, Sequence[str]]
MIN_KNOWN_WORDS = 100
# The language and the common words are judged on this many authors, and this much of each.
_SAMPLED_AUTHORS = 64
_SAMPLED_TEXTS = 8
_SAMPLED_CHARACTERS = 12_000
# Their directions are floats together, at 180 KB each.
_CHUNK_AUTHORS = 32
# With more, the other authors show well enough what a stranger is like.
_MAX_KINSHIP_AUTHORS = 10
_BACKGROUND_WORDS = 2000
# A text of fewer distinct runs of three words is empty beside others, and anything would fit it.
_MIN_TRIPLES = 50
# Among fewer, an author in another language, or one given twice, skews every other's score.
_FEW_AUTHORS = 8


@dataclass(frozen=True)
class Survey:
    # Authors who cannot be compared, each with the reason.
    unusable: dict[str, str]
    # Those that a fifth of the other authors or more write in.
    languages: list[str]
    common_words: KeyIndex
    # Why the others cannot be compared among themselves, if they cannot.
    fault: str | None


@dataclass(frozen=True)
class _Author:
    passages: Rows
    # For each passage, 1 if it is of the later half of the works, or of the only one.
    halves: IntArray
    has_several_works: bool
    words: int
    rates: FloatArray


def survey(known: Known, min_triples: int = _MIN_TRIPLES) -> Survey:
    unusable, step = {}, len(known) // _SAMPLED_AUTHORS + 1
    samples: list[Tokens] = []
    for position, (name, texts) in enumerate(known.items()):
        sample = _sample(texts)
        if _unusable(sample, min_triples):
            sample = join(tokenise_bounded(texts))
            if reason := _unusable(sample, min_triples):
                unusable[name] = f'The text of "{name}" is {reason}.'
                continue
        if position // step >= len(samples):
            samples.append(sample)
    if min_triples and not samples:
        # Where all are repetitive, none is empty beside the others.
        return survey(known, 0)
    counts = Counter(found.code for found in map_on_cores(language_of, samples) if found.clear)
    languages = sorted(code for code, n in counts.items() if code and 5 * n >= len(samples))
    usable = [name for name in known if name not in unusable]
    fault = _fault(known, usable, languages) if len(usable) < _FEW_AUTHORS else None
    return Survey(unusable, languages, common_words(samples or [tokenise("")]), fault)


def _unusable(text: Tokens, min_triples: int) -> str | None:
    if text.words < MIN_KNOWN_WORDS:
        return f"too short: it has {text.words} words, and {MIN_KNOWN_WORDS} are needed"
    if len(np.unique(grams(text.keys[text.is_word], 3))) < min_triples:
        return "too repetitive to show a style"
    return None


def _fault(known: Known, names: list[str], languages: list[str]) -> str | None:
    if len(languages) > 1:
        listed = ", ".join(languages)
        return f"The authors write in more than one language ({listed}). Compare those of one."
    for one, other in combinations(names, 2):
        if {*known[one]} == {*known[other]}:
            return f'"{one}" and "{other}" have the same texts. Give those to one of them.'
    return None


def build(
    model: Stylometric,
    known: Known,
    found: Survey,
    calibration: Calibration,
    background_authors: int = 0,
    report: Callable[[float], None] = lambda _: None,
) -> Collection:
    """Take two authors or more, none of whom is unusable. Some may make a background too."""
    settings, names = calibration.regression, list(known)
    if len(names) > settings.cohort_authors:
        # The cohort and the index's sample are the first authors, who must be like the rest.
        names = [names[at] for at in np.random.default_rng(0).permutation(len(names))]
    # Two passages show how alike one author's texts are.
    quota = int(np.clip(settings.cohort_passages // len(names), 2, settings.author_passages))
    words, several = np.zeros(len(names), np.int64), np.zeros(len(names), np.bool_)
    rates = np.zeros((len(names), len(found.common_words)), np.float16)

    def read(rows: slice) -> tuple[Rows, FloatArray, IntArray]:
        """Give passages, the matrix that averages each author's, and each one's half."""
        authors = map_on_cores(
            lambda name: _read(model, known[name], settings, quota, found.common_words), names[rows]
        )
        words[rows], rates[rows] = [a.words for a in authors], [a.rates for a in authors]
        several[rows] = [author.has_several_works for author in authors]
        sizes = np.array([len(author.halves) for author in authors])
        averaging = np.repeat(np.diag(1 / sizes).astype(np.float32), sizes, axis=1)
        halves = np.concatenate([2 * at + author.halves for at, author in enumerate(authors)])
        return stacked([author.passages for author in authors]), averaging, halves

    members = min(len(names), settings.cohort_authors)
    cut, averaging, halves = read(slice(members))
    # A short author's mean is mostly chance, and counts for less in the centre.
    shares = model.geometry.reliability(words[:members]) @ averaging
    reliabilities, kinship = model.geometry.reliability(words[:members] @ averaging), None
    # A model of no one language has no mean from which to measure a kinship.
    if len(names) <= _MAX_KINSHIP_AUTHORS and model.space.mean.any():
        kinship = Kinship.of(model, settings.text_knee, cut, averaging, halves, reliabilities)
    cohort = Cohort(cut, (shares / shares.sum()).astype(np.float32), model, settings)
    traits = Traits.of(cohort, averaging, halves, reliabilities, several[:members].mean())
    index = empty_index(len(names), len(model.features))
    for rows in _chunks(0, members):
        index.put(rows, cohort.own_directions(averaging[rows]))
    for rows in _chunks(members, len(names)):
        report(rows.start / len(names))
        index.put(rows, cohort.other_directions(*read(rows)[:2]))
    frame, background = with_neutral_origin(cohort.frame, model.space, words, settings), None
    # A background's members need the memory.
    del cohort, cut
    if background_authors and model.background_odds:
        step = -(-len(names) // background_authors)
        background = _background(model, [known[name] for name in names[::step]])
    habits = Rates(found.common_words, rates, rates.mean(axis=0, dtype=np.float64))
    return Collection(
        model,
        calibration,
        names,
        found.languages,
        words,
        frame,
        kinship,
        index,
        traits,
        habits,
        background,
    )


def _read(
    model: Stylometric, texts: Sequence[str], settings: Regression, quota: int, common: KeyIndex
) -> _Author:
    """Cut an author's texts into passages of equal length, each of the work at its middle."""
    works = tokenise_bounded(texts)
    ends, whole = np.cumsum(list(map(len, works))), join(works)
    del works
    least = 2 if whole.words >= 2 * WINDOW_WORDS else 1
    count = int(np.clip(round(whole.words / settings.passage_words), least, quota))
    edges = np.arange(count + 1) * len(whole) // count
    owners = np.searchsorted(ends, (edges[:-1] + edges[1:]) // 2, "right")
    cut = profiles(model.features, [whole.cut(*span) for span in pairwise(edges.tolist())])
    rates = np.minimum(rates_of(common, whole), 1000)
    # Neighbouring works tend to share a subject and a period, so they are left out together.
    found, ranks = np.unique(owners, return_inverse=True)
    halves = 2 * ranks // len(found) if len(found) > 1 else 2 * np.arange(count) // count
    return _Author(cut, halves, len(found) > 1, whole.words, rates)


def _background(model: Stylometric, authors: Sequence[Sequence[str]]) -> Background | None:
    members = []
    for texts in authors:
        whole = join(tokenise_bounded(texts))
        if whole.words >= WINDOW_WORDS:
            members.append((passages(whole, _BACKGROUND_WORDS, 1) or [whole])[0])
    background = background_of(model, members)
    return None if isinstance(background, str) else background


def _sample(texts: Sequence[str]) -> Tokens:
    """Read the middle of a few texts, since a book may open with a licence in another language."""
    chosen = dict.fromkeys(texts[:: len(texts) // _SAMPLED_TEXTS + 1])
    size = _SAMPLED_CHARACTERS // len(chosen)
    return tokenise(" ".join(text[max(len(text) - size, 0) // 2 :][:size] for text in chosen))


def _chunks(start: int, end: int) -> list[slice]:
    firsts = range(start, end, _CHUNK_AUTHORS)
    return [slice(first, min(first + _CHUNK_AUTHORS, end)) for first in firsts]
