"""Count a text's habits, in several views of its words and marks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from models.arrays import FloatArray, IntArray
from models.authorship.ngrams import most_widespread
from models.authorship.stylometric.views import MASKED_VIEWS, VIEWS, Reading
from models.authorship.tokens import WINDOW_WORDS, Tokens
from models.cancellation import cancellation_point
from models.kernels import kernel, leaf_kernel
from models.kernels.hash_table import KeyIndex

_MAX_OVERLAPPING_WINDOWS = 30
# A longer text is counted in halves, which bounds memory and the time between cancellation points.
_CHUNK_TOKENS = 200_000
_CHUNK_LETTERS = 2_000_000
# What a feature's nth use in a window adds to the square root of its count.
_ROOT_STEPS = np.diff(np.sqrt(np.arange(1024)), prepend=0).astype(np.float32)
# Unknown features (-1) go to these in turn, so that they need no branch and wait for no other.
SPARE_COLUMNS = 8
_PHRASING_WORDS = 250
# Stored means and scales are by bucket, so this never changes.
_BUCKET_MULTIPLIER = 0x2545F4914F6CDD1D


@dataclass(frozen=True)
class Plan:
    """How many features to learn."""

    # For each view: the most features listed, the buckets that all others are hashed into, and
    # the weight of each in a cosine.
    views: Mapping[str, tuple[int, int, float]]
    function_words: int
    short_letters: int = 0

    def weights(self, features: "Features") -> FloatArray:
        weights = np.array([weight for _, _, weight in self.views.values()], np.float32)
        return np.repeat(weights, list(map(len, features.views.values())))


@dataclass(frozen=True)
class View:
    listed: KeyIndex
    buckets: int

    def __len__(self) -> int:
        return len(self.listed) + self.buckets

    def find(self, keys: IntArray) -> IntArray:
        """Give each key's column in the view, or -1."""
        found = self.listed.find(keys)
        if self.buckets:
            _hash_unlisted(keys, found, len(self.listed), self.buckets)
        return found


@dataclass(frozen=True)
class Features:
    function_words: KeyIndex
    short_letters: int
    views: Mapping[str, View]
    # A text is counted in this many parts. Two show how much of its profile is chance.
    parts: int

    def __len__(self) -> int:
        return sum(map(len, self.views.values()))

    @cached_property
    def columns(self) -> dict[str, slice]:
        edges = pairwise(accumulate(map(len, self.views.values()), initial=0))
        return {name: slice(*edge) for name, edge in zip(self.views, edges, strict=True)}

    @property
    def masked(self) -> slice:
        """The columns that say nothing of a text's subject."""
        return slice(sum(len(view) for name, view in self.views.items() if name in MASKED_VIEWS))

    @cached_property
    def phrasing(self) -> int:
        """How many columns, from the first, hold masked runs, endings and the commonest words."""
        words = self.listed("words")
        return min(words.stop, words.start + _PHRASING_WORDS)

    def listed(self, name: str) -> slice:
        """Give a view's columns without its buckets, commonest first."""
        first = self.columns[name].start
        return slice(first, first + len(self.views[name].listed))

    def profiles(self, texts: Sequence[Tokens]) -> FloatArray:
        profiles = np.empty((len(texts), len(self)), np.float32)
        for row, text in enumerate(texts):
            profiles[row] = self.part_profiles(text).mean(axis=0)
        return profiles

    def part_profiles(self, tokens: Tokens) -> FloatArray:
        """Average the square roots of the features' counts over each part's windows.

        With windows of one length, a text's length does not shift the mean, and a word repeated
        in one scene counts for little.
        """
        cancellation_point()
        if len(tokens) > _CHUNK_TOKENS or (
            len(tokens.letters) > _CHUNK_LETTERS and len(tokens) > 1
        ):
            half = len(tokens) // 2
            halves = self.profiles([tokens.cut(0, half), tokens.cut(half, len(tokens))])
            return halves.reshape(self.parts, -1, len(self)).mean(axis=1)
        profiles = np.zeros((self.parts, len(self)), np.float32)
        words = np.flatnonzero(tokens.is_word)
        if len(words) < self.parts:
            return profiles
        size = min(WINDOW_WORDS, len(words)) // self.parts
        parts = np.array_split(words, self.parts)
        bounds = np.array([0, *(part[0] for part in parts[1:]), len(tokens)])
        spans = np.array([_windows(part, size, len(parts[0])) for part in parts])
        by_letter = tokens.starts[bounds].astype(np.int64), tokens.starts[spans].astype(np.int64)
        reading = Reading(tokens, self.function_words, self.short_letters)
        for name, view in self.views.items():
            edges, windows = by_letter if name == "letters" else (bounds, spans)
            found = view.find(VIEWS[name](reading))
            _add_roots(found, edges, windows, profiles, self.columns[name].start, len(view))
        profiles *= np.float32(WINDOW_WORDS / self.parts / size / spans.shape[2])
        return profiles


def learn_features(authors: Sequence[Tokens], plan: Plan) -> Features:
    """List the features that are the most widely used, given a sample of each author."""
    function_words = most_widespread([t.keys[t.is_word] for t in authors], plan.function_words)
    readings = [Reading(tokens, function_words, plan.short_letters) for tokens in authors]
    views = {
        name: View(most_widespread(list(map(VIEWS[name], readings)), listed), buckets)
        for name, (listed, buckets, _) in plan.views.items()
    }
    return Features(function_words, plan.short_letters, views, parts=2)


def _windows(words: IntArray, size: int, covered: int) -> IntArray:
    """Give a row of starts and one of ends. Windows wrap around the end.

    A short text gets more, so that they cover it evenly.
    """
    count = max(-(-covered // size), min(-(-3 * covered // size), _MAX_OVERLAPPING_WINDOWS))
    firsts = np.arange(count) * len(words) // count
    return words[np.array([firsts, (firsts + size) % len(words)])]


@kernel
def _hash_unlisted(keys: IntArray, found: IntArray, first: int, buckets: int) -> None:
    half = np.uint64(32)
    for at in range(len(keys)):
        wide = np.uint64(keys[at])
        mixed = (wide ^ (wide >> half)) * np.uint64(_BUCKET_MULTIPLIER) >> half
        bucket = first + np.int64(mixed * np.uint64(buckets) >> half)
        found[at] = bucket if (found[at] < 0) & (keys[at] != 0) else found[at]


@kernel
def _add_roots(
    found: IntArray, bounds: IntArray, spans: IntArray, totals: FloatArray, column: int, width: int
) -> None:
    for part in range(len(spans)):
        marks, roots = (
            np.zeros(width + SPARE_COLUMNS, np.uint32),
            np.zeros(width + SPARE_COLUMNS, np.float32),
        )
        for window in range(spans.shape[2]):
            start, end = spans[part, 0, window], spans[part, 1, window]
            if start < end:
                features = found[start:end]
            else:
                features = np.append(found[start : bounds[part + 1]], found[bounds[part] : end])
            add_window(features, 0, window, marks, roots)
        for feature in range(width):
            totals[part, column + feature] = roots[feature]


@leaf_kernel
def add_window(
    found: IntArray, first: int, window: int, marks: IntArray, roots: FloatArray
) -> None:
    """Add the root of each feature's count, in columns from `first`. Windows come in order."""
    # A feature's mark counts up from the window's floor, so none has to be cleared.
    floor = np.uint32(window * len(_ROOT_STEPS))
    ceiling, spare = np.uint32(floor + len(_ROOT_STEPS) - 1), len(roots) - SPARE_COLUMNS
    for at in range(len(found)):
        column = np.uint32(spare + at % SPARE_COLUMNS if found[at] < 0 else first + found[at])
        mark = min(np.uint32(max(marks[column], floor) + 1), ceiling)
        marks[column] = mark
        roots[column] += _ROOT_STEPS[np.uint32(mark - floor)]
