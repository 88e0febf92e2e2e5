"""Find where the hand changes in a text.

A kernel change-point statistic proposes boundaries, since any new subject looks like one. The
weakest are then removed in turn, as judged by the styles on both sides, and the division with the
most evidence is kept.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import compress, pairwise
from math import log
from pathlib import Path

import numpy as np

from models.arrays import FloatArray
from models.authorship.odds import MAX_LOG_ODDS, bounded
from models.authorship.stylometric.background import Background
from models.authorship.stylometric.model import Stylometric
from models.authorship.stylometric.style import Styles
from models.authorship.tokens import WINDOW_WORDS
from models.collection.attribution import Posterior
from models.collection.blocks import Blocks
from models.collection.likeness import Likeness, Weighting
from models.collection.model import Collection
from models.weights import Weights

FILE = Path(__file__).with_name("division.safetensors")
# What the verifier has to go on: nothing, its own training, a background, or both.
MODES = ("text", "model", "background", "both")
# A side of a boundary is read this far, about 3,000 words.
_REACH_BLOCKS = 72
# Sides of this length are also compared in a few windows throughout.
_LASTING_BLOCKS = 100
_WINDOWS = 3
# Within that reach, a run of marks or symbols may leave fewer words than can be judged.
_MIN_SIDE_WORDS = 50
# Styles take 180 KB each.
_REMEMBERED_STYLES = 32
# The first block, and the one after the last.
Span = tuple[int, int]


@dataclass(frozen=True)
class Rules:
    """Fitted by `models/starters/recipes/changes.py`, for one mode."""

    # From `Divider.scores` to the log-odds of two hands.
    slopes: FloatArray
    # The log-odds that a division's boundaries need on average.
    threshold: float
    # What a division into more than two needs beyond that, and so each shorter part tried later.
    subdividing_margin: float
    # With more words than this to a change, a text's odds are lowered in proportion.
    usual_words: float
    # Sides more uneven than this, about three to one, have a slope of their own.
    uneven_balance: float
    weighting: Weighting
    # A stretch is not proposed for dividing unless it is longer than this.
    undivided_words: float
    # Below these odds, many boundaries are removed at once and their neighbours are not moved.
    hopeless_log_odds: float


@cache
def shipped_rules(mode: str) -> Rules:
    weights = Weights.from_bytes(FILE.read_bytes())
    config = weights.config[mode]
    weighting = Weighting(**config["weighting"])
    return Rules(weights.array(mode, None), **config | {"weighting": weighting})


def mode_of(model: Stylometric, background: Background | None) -> str:
    return MODES[bool(model.odds and not model.caution) + 2 * bool(background)]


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
        self._likeness = Likeness(blocks, rules.weighting)
        self._styles: dict[Span, Styles] = {}
        self._judged: dict[tuple[Span, Span], float] = {}

    def divide(self) -> tuple[list[int], list[float], float | None]:
        """Give the blocks that part the hands, their log-odds, and the best of any division."""
        *divisions, (whole, _) = self.eliminations()
        strengths = [self.strength(odds) for _, odds in divisions]
        likely = list(compress(divisions, np.greater_equal(strengths, self._rules.threshold)))
        if not likely:
            return whole, [], max(strengths, default=None)
        edges, odds = max(likely, key=lambda division: self._surplus(division[1]))
        edges = [at for span in pairwise(edges) for at in self._subdivided(*span, len(odds) + 1)]
        edges.append(len(self._blocks))
        return edges, self._boundary_odds(edges), max(strengths)

    def strength(self, odds: list[float]) -> float:
        """Give the highest threshold that a division would pass, if all its changes are likely."""
        if min(odds) < 0:
            return min(odds)
        return (sum(odds) - self._rules.subdividing_margin * (len(odds) > 1)) / len(odds)

    def eliminations(self) -> Iterator[tuple[list[int], list[float]]]:
        """Give ever fewer boundaries, with the text's ends, and their log-odds."""
        edges = [*self._proposals(0, len(self._blocks)), len(self._blocks)]
        while len(edges) > 2:
            odds = np.array(self._boundary_odds(edges)) + self._penalty(len(edges) - 2)
            around = np.pad(odds, 1, constant_values=np.inf)
            is_weakest = (odds < around[:-2]) & (odds <= around[2:])
            hopeless = is_weakest & (odds < self._rules.hopeless_log_odds)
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
        return start + int(sizes[self._likeness.gains(start, end)[sizes - 1].argmax()])

    def scores(self, first: Span, second: Span) -> FloatArray:
        """Give the verifier's log-odds of two hands, and then what the text alone shows."""
        odds = 0.0
        if mode_of(self._model, self._background) != "text":
            odds = self._model.log_odds(
                self._style(first), self._style(second), self._background
            ).item()
        ours, theirs = (max(self._blocks.words(*span), 1) for span in (first, second))
        # A short side is often a single work or scene, which stands apart in any text.
        balance = log(4 * ours * theirs / (ours + theirs) ** 2)
        length = log((ours + theirs) / self._rules.usual_words)
        separations = self._likeness.separations(range(*first), range(*second))
        by_length = length * np.r_[1, balance, separations[-2:]]
        balances = balance, max(balance, self._rules.uneven_balance)
        return np.r_[-bounded(odds, MAX_LOG_ODDS), 1, balances, separations, by_length]

    def log_odds(self, first: Span, second: Span) -> float:
        """For two hands against one, at even prior odds."""
        if min(self._blocks.words(*span) for span in (first, second)) < _MIN_SIDE_WORDS:
            return -MAX_LOG_ODDS
        if (first, second) not in self._judged:
            odds = float(self.scores(first, second) @ self._rules.slopes)
            if self._candidates:
                sides = [self._blocks.cut(*span) for span in (first, second)]
                one, other = Posterior.of(self._candidates, sides)
                names = {side.named(self._candidates)[0] for side in (one, other)} - {None}
                # Two authors of one genre often look alike, so that does not outweigh two names.
                odds = (max(odds, 0) if len(names) > 1 else odds) - one.log_ratio_of_one(other)
            self._judged[first, second] = odds
        return self._judged[first, second]

    def log_odds_apart(self, first: Span, second: Span) -> float:
        """As `log_odds`, for two parts whose lengths say nothing. It reads their middles."""
        size = min(first[1] - first[0], second[1] - second[0], _REACH_BLOCKS)
        starts = (sum(first) - size) // 2, (sum(second) - size) // 2
        return self.log_odds(*((start, start + size) for start in starts))

    def _surplus(self, odds: list[float]) -> float:
        """A sure change grows surer when its neighbour is removed, which is no reason to do so."""
        margin = self._rules.subdividing_margin
        gained = sum(min(own - self._rules.threshold, margin) for own in odds)
        return gained - margin * (len(odds) > 1)

    def _subdivided(self, start: int, end: int, changes: int) -> Iterator[int]:
        """Give the starts of any hands within a part that was too short for a proposal."""
        middle = self.locate(start, end) if end - start <= 2 * _REACH_BLOCKS else None
        needed = self._rules.threshold + self._rules.subdividing_margin + self._penalty(changes)
        if middle and self._odds_at(start, middle, end) >= needed:
            yield from self._subdivided(start, middle, changes)
            yield from self._subdivided(middle, end, changes)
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
        penalty = self._penalty(max(len(edges) - 2, 1))
        found = []
        for start, at, end in zip(edges, edges[1:], edges[2:], strict=False):
            near = self._odds_at(start, at, end)
            found.append(near - penalty)
            # A difference that lasts through both sides is no chance find among many places.
            if penalty and near > 0 and min(at - start, end - at) >= _LASTING_BLOCKS:
                found[-1] = max(found[-1], min(near, self._odds_throughout(start, at, end)))
        return found

    def _odds_throughout(self, start: int, at: int, end: int) -> float:
        """Give the mean log-odds of windows from all over the two sides."""
        firsts = np.linspace((start, at), (at - _REACH_BLOCKS, end - _REACH_BLOCKS), _WINDOWS)
        odds = [
            self.log_odds((one, one + _REACH_BLOCKS), (other, other + _REACH_BLOCKS))
            for one, other in firsts.astype(np.int64).tolist()
        ]
        return sum(odds) / len(odds)

    def _odds_at(self, start: int, at: int, end: int) -> float:
        start, end = max(start, at - _REACH_BLOCKS), min(end, at + _REACH_BLOCKS)
        # A shorter stretch than is ever proposed has less room for a change.
        room = min(max(self._blocks.words(start, end), 1) / self._rules.undivided_words, 1)
        return self.log_odds((start, at), (at, end)) + log(room)

    def _penalty(self, changes: int) -> float:
        """The rarer a text's changes, the more places it has for a false one."""
        return log(max(self._blocks.words_before[-1] / changes / self._rules.usual_words, 1))

    def _style(self, span: Span) -> Styles:
        if span not in self._styles:
            if len(self._styles) == _REMEMBERED_STYLES:
                del self._styles[next(iter(self._styles))]
            self._styles[span] = self._model.styles([self._blocks.cut(*span)])
        return self._styles[span]
