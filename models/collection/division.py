"""Find where the hand changes in a text.

A kernel change-point statistic proposes boundaries, since any new subject looks like one. The
weakest are then removed, as judged by the styles on both sides, until the rest are likely enough.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from models.arrays import FloatArray
from models.authorship.odds import MAX_LOG_ODDS, bounded
from models.authorship.stylometric.background import Background
from models.authorship.stylometric.model import Stylometric
from models.authorship.stylometric.style import Styles
from models.authorship.tokens import WINDOW_WORDS
from models.collection.attribution import Posterior
from models.collection.blocks import Blocks, Likeness, centred
from models.collection.model import Collection
from models.weights import Weights

FILE = Path(__file__).with_name("division.safetensors")
# What the verifier has to go on: a background, its own training, or nothing.
MODES = ("background", "model", "text")
# A side of a boundary is read this far, about 3,000 words.
_REACH_BLOCKS = 72
# Within that reach, a run of marks or symbols may leave fewer words than can be judged.
_MIN_SIDE_WORDS = 50
# Styles take 180 KB each.
_REMEMBERED_STYLES = 32
# Likeness within a side is averaged over blocks up to each of these distances apart.
_LAGS = (2, 6, 14)
# Brings a contrast to about the size at which it stops growing in proportion to the evidence.
_CONTRAST_UNIT = 0.2
# The first block, and the one after the last.
Span = tuple[int, int]


@dataclass(frozen=True)
class Rules:
    """Fitted by `models/starters/recipes/changes.py`, for one mode."""

    # From `Divider.scores` to the log-odds of two hands.
    slopes: FloatArray
    # The log-odds from which a boundary is kept.
    threshold: float
    # A longer text has more places for a false boundary, and its odds are lowered in proportion.
    usual_words: float
    variance_floor: float
    # A stretch is not proposed for dividing unless it is longer than this.
    undivided_words: float
    # Once a text has several hands, shorter parts are tried too, against a higher threshold.
    subdividing_margin: float
    # Below these odds, many boundaries are removed at once and their neighbours are not moved.
    hopeless_log_odds: float


@cache
def shipped_rules(mode: str) -> Rules:
    weights = Weights.from_bytes(FILE.read_bytes())
    return Rules(weights.array(mode, None), **weights.config[mode])


def mode_of(model: Stylometric, background: Background | None) -> str:
    return "background" if background else "model" if model.odds and not model.caution else "text"


class Divider:
    def __init__(
        self,
        blocks: Blocks,
        model: Stylometric,
        background: Background | None,
        rules: Rules,
        candidates: Collection | None = None,
    ) -> None:
        self._blocks, self._model, self._background = blocks, model, background
        self._rules, self._candidates = rules, candidates
        self._likeness = Likeness(blocks, model)
        self._penalty = np.log(max(blocks.words_before[-1] / rules.usual_words, 1))
        self._styles: dict[Span, Styles] = {}
        self._judged: dict[tuple[Span, Span], float] = {}

    def divide(self) -> tuple[list[int], list[float], float | None]:
        """Give the blocks that part the hands, their log-odds, and the best of those removed."""
        best_removed = None
        for edges, odds in self.eliminations():
            if not odds or min(odds) >= self._rules.threshold:
                if odds:
                    edges = [at for span in pairwise(edges) for at in self._subdivided(*span)]
                    edges.append(len(self._blocks))
                return edges, self._boundary_odds(edges), best_removed
            best_removed = max(min(odds), best_removed or -np.inf)
        raise AssertionError

    def eliminations(self) -> Iterator[tuple[list[int], list[float]]]:
        """Give ever fewer boundaries, with the text's ends, and their log-odds."""
        edges = [*self._proposals(0, len(self._blocks)), len(self._blocks)]
        while len(edges) > 2:
            odds = np.array(self._boundary_odds(edges))
            around = np.pad(odds, 1, constant_values=np.inf)
            is_weakest = (odds < around[:-2]) & (odds <= around[2:])
            hopeless = is_weakest & (odds < self._rules.hopeless_log_odds - self._penalty)
            if not 0 < hopeless.sum() < len(odds):
                break
            edges = np.delete(edges, np.flatnonzero(hopeless) + 1).tolist()
        moved = range(1, len(edges) - 1)
        while True:
            for at in moved:
                if 0 < at < len(edges) - 1:
                    start, end = edges[at] - _REACH_BLOCKS, edges[at] + _REACH_BLOCKS
                    edges[at] = (
                        self.locate(max(edges[at - 1], start), min(edges[at + 1], end)) or edges[at]
                    )
            remaining = self._boundary_odds(edges)
            yield [*edges], remaining
            if not remaining:
                return
            weakest = int(np.argmin(remaining)) + 1
            del edges[weakest]
            moved = range(weakest - 1, weakest + 1)

    def locate(self, start: int, end: int) -> int | None:
        """Give the block that best divides a stretch into two, each long enough to compare."""
        before = self._blocks.words_before[start : end + 1]
        sizes = np.flatnonzero(
            (before - before[0] >= WINDOW_WORDS) & (before[-1] - before >= WINDOW_WORDS)
        )
        if not len(sizes):
            return None
        likeness = self._likeness.between(range(start, end), self._rules.variance_floor)[0]
        # The matrix is centred, so what one side holds within itself, the two lack across.
        within = likeness.cumsum(axis=0).cumsum(axis=1).diagonal()[sizes - 1]
        gains = within * (sizes**-0.4 + (end - start - sizes) ** -0.4)
        return start + int(sizes[gains.argmax()])

    def scores(self, first: Span, second: Span) -> FloatArray:
        rows, size = [*range(*first), *range(*second)], first[1] - first[0]
        likeness = self._likeness.between(rows, self._rules.variance_floor, by_kind=True)
        odds = 0.0
        if mode_of(self._model, self._background) != "text":
            odds = self._model.log_odds(
                self._style(first), self._style(second), self._background
            ).item()
        ours, theirs = (max(self._blocks.words(*span), 1) for span in (first, second))
        length = np.log(4 * ours * theirs / (ours + theirs) / self._rules.usual_words)
        found = np.array([-bounded(odds, MAX_LOG_ODDS), 1, *_contrasts(likeness, size)])
        return np.concatenate([found, found * length, _coherences(likeness, size)])

    def log_odds(self, first: Span, second: Span) -> float:
        """For two hands against one, at even prior odds."""
        if min(self._blocks.words(*span) for span in (first, second)) < _MIN_SIDE_WORDS:
            return -MAX_LOG_ODDS
        if (first, second) not in self._judged:
            odds = float(self.scores(first, second) @ self._rules.slopes)
            if self._candidates:
                sides = [self._blocks.cut(*span) for span in (first, second)]
                odds -= Posterior.log_ratio_of_one(*Posterior.of(self._candidates, sides))
            self._judged[first, second] = odds
        return self._judged[first, second]

    def sample(self, span: Span) -> Span:
        """Give the middle of a long span."""
        spare = max(span[1] - span[0] - _REACH_BLOCKS, 0)
        return span[0] + spare // 2, span[1] - (spare + 1) // 2

    def _subdivided(self, start: int, end: int) -> Iterator[int]:
        """Give the starts of any hands within a part that was too short for a proposal."""
        middle = self.locate(start, end) if end - start <= 2 * _REACH_BLOCKS else None
        needed = self._rules.threshold + self._rules.subdividing_margin
        if middle and self._boundary_odds([start, middle, end])[0] >= needed:
            yield from self._subdivided(start, middle)
            yield from self._subdivided(middle, end)
        else:
            yield start

    def _proposals(self, start: int, end: int) -> Iterator[int]:
        """Give the starts of stretches that are too short to divide again."""
        words = self._blocks.words_before
        while words[end] - words[start] > self._rules.undivided_words or (start, end) == (
            0,
            len(self._blocks),
        ):
            reach = min(end, start + 2 * _REACH_BLOCKS)
            middle = self.locate(start, reach)
            if middle is None:
                # Blocks of hardly any words.
                later = int(np.searchsorted(words, words[start] + WINDOW_WORDS))
                if later >= end or words[end] - words[later] < WINDOW_WORDS:
                    break
                yield start
                start = later
            else:
                yield from self._proposals(start, middle)
                start = middle
        yield start

    def _boundary_odds(self, edges: list[int]) -> list[float]:
        return [
            self.log_odds((max(start, at - _REACH_BLOCKS), at), (at, min(end, at + _REACH_BLOCKS)))
            - self._penalty
            for start, at, end in zip(edges, edges[1:], edges[2:], strict=False)
        ]

    def _style(self, span: Span) -> Styles:
        if span not in self._styles:
            if len(self._styles) == _REMEMBERED_STYLES:
                del self._styles[next(iter(self._styles))]
            self._styles[span] = self._model.styles([self._blocks.cut(*span)])
        return self._styles[span]


def _contrasts(likeness: FloatArray, size: int) -> FloatArray:
    """Measure how unlike the first blocks are to the rest. A genre that both share adds nothing."""
    share = size / likeness.shape[1]
    across = likeness[:, :size, size:].mean(axis=(1, 2))
    return np.arcsinh(-across / (share * (1 - share)) / _CONTRAST_UNIT)


def _coherences(likeness: FloatArray, size: int) -> FloatArray:
    """Measure how alike near blocks are, beyond being on one side.

    Where each side holds many subjects, a contrast between the sides is less often one more.
    """
    places = np.arange(likeness.shape[1])
    lags, signs = (
        np.abs(places[:, None] - places),
        np.where(places < size, 1 / size, -1 / (len(places) - size)),
    )
    sides = centred(np.outer(signs, signs)[None])
    explained = (likeness * sides).sum(axis=(1, 2), keepdims=True) / (
        np.square(sides).sum() + 1e-12
    )
    residuals, together = likeness - explained * sides, np.outer(signs, signs) > 0
    bands = [together & (lags > low) & (lags <= high) for low, high in pairwise((0, *_LAGS))]
    return np.concatenate([residuals[:, band].sum(axis=1) / max(band.sum(), 1) for band in bands])
