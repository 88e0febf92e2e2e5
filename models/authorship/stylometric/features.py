"""Count a text's habits, in several views of its words and marks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import FloatArray, IntArray
from models.authorship.ngrams import grams, most_widespread
from models.authorship.tokens import WINDOW_WORDS, Tokens
from models.cancellation import cancellation_point
from models.kernels import kernel
from models.kernels.hash_table import KeyIndex

FUNCTION_WORDS = 150
# The most features of each view. The first four see no content word.
VIEWS = {
    "masked_pairs": 2500,
    "masked_triples": 4000,
    "clause_lengths": 300,
    "clause_openings": 1000,
    "ending_pairs": 4000,
    "words": 6000,
    "word_pairs": 6000,
    "letters": 8000,
}
# Views whose few features would otherwise be outweighed by those that overlap them.
_VIEW_WEIGHTS = {"clause_lengths": 1.7, "words": 1.6}
_MASKED_VIEWS = 4
_MAX_OVERLAPPING_WINDOWS = 30
# A longer text is counted in halves, which bounds memory and the time between cancellation points.
_CHUNK_TOKENS = 200_000
_CHUNK_LETTERS = 2_000_000
# What a feature's nth use in a window adds to the square root of its count.
_ROOT_STEPS = np.diff(np.sqrt(np.arange(1024)), prepend=0).astype(np.float32)


@dataclass(frozen=True)
class Features:
    function_words: KeyIndex
    views: Sequence[KeyIndex]

    def __len__(self) -> int:
        return sum(map(len, self.views))

    @property
    def masked(self) -> slice:
        """The columns that say nothing of a text's subject."""
        return slice(sum(map(len, self.views[:_MASKED_VIEWS])))

    @property
    def weights(self) -> FloatArray:
        weights = [_VIEW_WEIGHTS.get(name, 1) for name in VIEWS]
        return np.repeat(weights, list(map(len, self.views))).astype(np.float32)

    def columns(self, name: str) -> slice:
        rank = list(VIEWS).index(name)
        first = sum(map(len, self.views[:rank]))
        return slice(first, first + len(self.views[rank]))

    def profiles(self, texts: Sequence[Tokens]) -> FloatArray:
        profiles = np.empty((len(texts), len(self)), np.float32)
        for row, text in enumerate(texts):
            profiles[row] = self.profile(text)
        return profiles

    def profile(self, tokens: Tokens) -> FloatArray:
        """Average the square roots of the features' counts over the text's windows.

        With windows of one length, a text's length does not shift the mean, and a word repeated
        in one scene counts for little.
        """
        cancellation_point()
        if len(tokens) > _CHUNK_TOKENS or (
            len(tokens.letters) > _CHUNK_LETTERS and len(tokens) > 1
        ):
            half = len(tokens) // 2
            return self.profiles([tokens.cut(0, half), tokens.cut(half, len(tokens))]).mean(axis=0)
        profile = np.zeros(len(self), np.float32)
        words = np.flatnonzero(tokens.is_word)
        if not len(words):
            return profile
        size = min(WINDOW_WORDS, len(words))
        # Windows wrap around the end. A short text gets more, so that they cover it evenly.
        count = max(
            -(-len(words) // size), min(-(-3 * len(words) // size), _MAX_OVERLAPPING_WINDOWS)
        )
        firsts = np.arange(count) * len(words) // count
        spans = words[np.array([firsts, (firsts + size) % len(words)])]
        column = 0
        for name, view, keys in zip(
            VIEWS, self.views, view_keys(tokens, self.function_words), strict=True
        ):
            first, last = tokens.starts[spans].astype(np.int64) if name == "letters" else spans
            _add_roots(view.find(keys), first, last, profile[column : column + len(view)])
            column += len(view)
        return profile * np.float32(WINDOW_WORDS / size / count)


def learn_features(authors: Sequence[Tokens]) -> Features:
    """Keep the features that are the most widely used, given a sample of each author."""
    function_words = most_widespread([t.keys[t.is_word] for t in authors], FUNCTION_WORDS)
    keys = zip(*(view_keys(tokens, function_words) for tokens in authors), strict=True)
    return Features(function_words, list(map(most_widespread, keys, VIEWS.values())))


def view_keys(tokens: Tokens, function_words: KeyIndex) -> list[IntArray]:
    """For each of `VIEWS`, hash the feature at each token (or letter); 0 where there is none."""
    kept = (function_words.find(tokens.keys) >= 0) | ~tokens.is_word
    masked = np.where(kept, tokens.keys, 1)
    ends = tokens.starts[1:]
    endings = tokens.letters[ends - 2].astype(np.int64) << 16 | tokens.letters[ends - 3]
    return [
        grams(masked, 2),
        grams(masked, 3),
        *_clauses(masked, tokens.is_word),
        grams(np.where(kept, tokens.keys, endings), 2),
        tokens.keys,
        grams(tokens.keys, 2),
        grams(tokens.letters, 4),
    ]


def _clauses(masked: IntArray, is_word: IntArray) -> tuple[IntArray, IntArray]:
    """Describe each stretch between two marks by its length, and by its and the next's opening."""
    marks = np.flatnonzero(~is_word[:-1])
    opening, closing = marks[:-1], marks[1:]
    lengths, openings = np.zeros((2, len(masked)), np.int64)
    bands = np.round(1.5 * np.log2(closing - opening)).astype(np.int64)
    lengths[opening] = masked[opening] << 32 | masked[closing] << 16 | bands
    openings[opening] = grams(grams(masked, 2)[marks] >> 8, 2)[:-1]
    return lengths, openings


@kernel
def _add_roots(found: IntArray, starts: IntArray, ends: IntArray, totals: FloatArray) -> None:
    # Shifted by one, so that unknown features (-1) need no branch.
    marks, roots = np.zeros(len(totals) + 1, np.uint32), np.zeros(len(totals) + 1, np.float32)
    for window in range(len(starts)):
        start, end = starts[window], ends[window]
        # A feature's mark counts up from the window's floor, so none has to be cleared.
        floor = np.uint32(window * len(_ROOT_STEPS))
        ceiling = np.uint32(floor + len(_ROOT_STEPS) - 1)
        for feature in found[start:end] if start < end else np.append(found[start:], found[:end]):
            at = np.uint32(feature + 1)
            mark = min(np.uint32(max(marks[at], floor) + 1), ceiling)
            marks[at] = mark
            roots[at] += _ROOT_STEPS[np.uint32(mark - floor)]
    totals += roots[1:]
