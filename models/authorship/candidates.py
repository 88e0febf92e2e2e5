"""Learn to tell a request's candidates apart: kernel ridge regression on what passages contain."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice, pairwise
from operator import add

import numpy as np
from scipy import linalg

from models.arrays import Array, FloatArray, IntArray
from models.authorship.ngrams import grams, most_widespread
from models.authorship.overlaps import Overlaps, to_set
from models.authorship.tokens import Tokens
from models.cancellation import cancellation_point
from models.kernels import kernel
from models.training.calibration import balancing_weights, calibrate

_PASSAGE_WORDS = 1000
# The regression is cubic in the number of passages.
_MAX_PASSAGES = 2000
_MAX_PASSAGES_PER_TEXT = 24
_FUNCTION_WORDS = 50
_RIDGE = 0.02
# What a candidate's score gains with the logarithm of their number of passages.
_SIZE_BIAS = 0.08
# A passage's cosine to an author grows about as this power of its length.
_LENGTH_EXPONENT = 0.18
# A stranger's text is further from a candidate than the candidate's own, and scores weakly.
_WEAKNESS_WEIGHT = 5
_MAX_SPREAD = 0.09


class Candidates:
    def __init__(self, known: Sequence[Sequence[Tokens]]) -> None:
        """Take each candidate's texts."""
        cut, authors, sources = _passages(known)
        sample = cut[:: len(cut) // 100 + 1]
        self._function_words = most_widespread([text.keys for text in sample], _FUNCTION_WORDS)
        self._passages = len(cut)
        sets = self._sets(cut)
        self._views = list(map(Overlaps, sets))
        cosines = self._cosines(sets, own=True)
        cosines = np.maximum(cosines, cosines.T)
        members = np.eye(len(known), dtype=np.float32)[authors]
        regularised = cosines + _RIDGE * np.eye(len(cut), dtype=np.float32)
        inverse = linalg.inv(regularised, overwrite_a=True, check_finite=False, assume_a="pos")
        cancellation_point()
        self._weights = inverse @ members
        self._averaging = members / members.sum(axis=0)

        held_out = members - _held_out_errors(inverse, self._weights, sources)
        # A candidate with more passages scores higher on everyone's texts, their own most of all.
        by_author, sizes = self._averaging.T @ held_out, members.sum(axis=0)
        on_others = (by_author.sum(axis=0) - by_author.diagonal()) / (len(known) - 1)
        self._bias = on_others + _SIZE_BIAS * np.log(sizes)
        slope, _ = calibrate(held_out - self._bias, authors, balancing_weights(authors))
        # Few texts neither bear out great confidence nor show how far the next may stray.
        fewest = min(map(len, known))
        self._slope = min(max(slope, 2), 4 + 2 * fewest)
        self._weak_score = max(np.quantile(held_out.max(axis=1), 0.05), 1 / len(known))
        siblings = (authors[:, None] == authors) & (sources[:, None] != sources)
        own = (cosines * siblings).sum(axis=1) / siblings.sum(axis=1)
        closeness = _closeness(own, np.array([text.words for text in cut]))
        self._usual = closeness @ self._averaging
        spread = max((closeness - self._usual[authors]).std(), 0.015 + 0.05 / fewest)
        self._spread = min(spread, _MAX_SPREAD)
        # A stranger is as likely as any one candidate, so less likely among many.
        self._outlying = 0.5 + 1.3 * np.log(len(known)) + 4.5 / fewest

    def judge(self, texts: Sequence[Tokens]) -> Iterator[tuple[FloatArray, Array]]:
        """Give each candidate's log-probability (up to a constant), and whether each text fits."""
        if cuts := [_cut(text, _MAX_PASSAGES_PER_TEXT) for text in texts]:
            rows = iter(self._cosines(self._sets([passage for cut in cuts for passage in cut])))
            for cut in cuts:
                yield self._judge(reduce(add, islice(rows, len(cut))) / len(cut), cut[0].words)

    def _judge(self, cosines: FloatArray, words: int) -> tuple[FloatArray, Array]:
        scores = cosines @ self._weights
        shortfall = self._usual - _closeness(cosines @ self._averaging, words)
        deviations = shortfall / (self._spread * max(1, 450 / max(words, 1)) ** 0.5)
        weakness = 1 - scores.max() / self._weak_score
        fits = deviations + _WEAKNESS_WEIGHT * weakness < self._outlying
        return self._slope * (scores - self._bias), fits

    def _sets(self, texts: Sequence[Tokens]) -> list[Sequence[IntArray]]:
        """For each view, give every text's set."""
        sets = []
        for text in texts:
            cancellation_point()
            function_words = self._function_words.find(text.keys)
            sets.append(_view_sets(text.keys, text.is_word, text.letters, function_words))
        return list(zip(*sets, strict=True))

    def _cosines(self, sets: Sequence[Sequence[IntArray]], own: bool = False) -> FloatArray:
        totals = np.zeros((len(sets[0]), self._passages), np.float32)
        for view, members in zip(self._views, sets, strict=True):
            view.add_cosines(members, totals, own)
        return totals / np.float32(len(sets))


@kernel
def _view_sets(
    keys: IntArray, is_word: Array, letters: IntArray, function_words: IntArray
) -> tuple[IntArray, ...]:
    """Give the words, pairs, openings of clauses, triples with content masked, letter triples."""
    masked, pairs, triples = keys.copy(), grams(keys, 2), grams(keys, 3)
    openings, count = np.empty(2 * len(keys), np.int64), 0
    for at in range(len(keys)):
        masked[at] = keys[at] if function_words[at] >= 0 else 1
        openings[count], openings[count + 1] = pairs[at], triples[at]
        count += 2 * (not is_word[at])
    return (
        to_set(grams(keys, 1)),
        to_set(pairs),
        to_set(openings[:count]),
        to_set(grams(masked, 3)),
        to_set(grams(letters, 3)),
    )


def _closeness(cosines: FloatArray, words: IntArray | int) -> FloatArray:
    return np.log(cosines + 1e-6) - _LENGTH_EXPONENT * np.log(np.maximum(words, 1))


def _cut(text: Tokens, most: int, fewest: int = 1) -> list[Tokens]:
    count = max(fewest, round(text.words / _PASSAGE_WORDS))
    if count == 1:
        return [text]
    spans = list(pairwise(np.arange(count + 1) * len(text) // count))
    return [text.cut(*spans[at]) for at in _spread(count, most)]


def _spread(count: int, most: int) -> IntArray:
    return np.arange(min(count, most)) * count // min(count, most)


def _passages(known: Sequence[Sequence[Tokens]]) -> tuple[list[Tokens], IntArray, IntArray]:
    """Give passages, their authors and their sources, of which every author has two or more."""
    cut: list[Tokens] = []
    authors: list[int] = []
    sources: list[int] = []
    quota = max(2, _MAX_PASSAGES // len(known))
    for author, own_texts in enumerate(known):
        most = min(max(1, quota // len(own_texts)), _MAX_PASSAGES_PER_TEXT)
        texts = [_cut(own_texts[at], most) for at in _spread(len(own_texts), quota)]
        if len(own_texts) == 1:
            parts = _cut(own_texts[0], most, fewest=2)
            texts = [parts[: len(parts) // 2], parts[len(parts) // 2 :]]
        for parts in texts:
            sources += [len(cut)] * len(parts)
            authors += [author] * len(parts)
            cut += parts
    return cut, np.array(authors), np.array(sources)


def _held_out_errors(inverse: FloatArray, weights: FloatArray, sources: IntArray) -> FloatArray:
    """Give the errors on each source of a regression that left it out, in closed form."""
    errors = weights / inverse.diagonal()[:, None]
    for first, size in zip(*np.unique(sources, return_counts=True), strict=True):
        if size > 1:
            rows = slice(first, first + size)
            errors[rows] = np.linalg.solve(inverse[rows, rows], weights[rows])
    return errors
