"""Score pairs by authors that a space was not fitted to, with and without a background."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from models.arrays import Array, FloatArray
from models.authorship.calibration import Trials
from models.authorship.corpus import (
    Work,
    bundles,
    by_genre,
    of_prolific_authors,
    sample_passages,
)
from models.authorship.stylometric.background import MIN_MEMBERS
from models.authorship.stylometric.domain import Guard
from models.authorship.stylometric.model import Stylometric
from models.authorship.stylometric.style import Styles
from models.authorship.tokens import WINDOW_WORDS
from models.authorship.trials import draw_pairs

# For each calibrated length, the passages cut from one fold's authors in one genre.
_TRIAL_PASSAGES = {WINDOW_WORDS: 180, 500: 180, 2000: 120, 8000: 60, 24_000: 40}
# Of each class, drawn from those passages.
_PAIRS = 800
# Backgrounds are tried at these sizes, and with texts of these lengths.
_BACKGROUND_SIZES = (20, 50, 120)
_BACKGROUND_WORDS = (WINDOW_WORDS, 500, 2000)

# For each length, passages' styles and the works that they are from.
_Cuts = dict[int, tuple[Styles, Array]]


@dataclass
class HeldOut:
    plain: list[Trials] = field(default_factory=list)
    with_background: list[Trials] = field(default_factory=list)
    remoteness: list[Trials] = field(default_factory=list)

    def add(
        self,
        model: Stylometric,
        taught: Sequence[Work],
        tried: Sequence[Work],
        random: np.random.Generator,
    ) -> None:
        """Add one fold, genre by genre."""
        colleagues = by_genre(taught)
        for genre, own in by_genre(tried).items():
            cuts = _cut(own, _TRIAL_PASSAGES, model)
            for words, (styles, owners) in cuts.items():
                self.plain += _trials(owners, words, model.scores(styles, styles), random)
                remoteness = Guard().remoteness(styles, styles, model.space.spreads)
                self.remoteness += _trials(owners, words, [remoteness], random)
            sizes = dict.fromkeys(_BACKGROUND_WORDS, max(_BACKGROUND_SIZES))
            others = _cut(colleagues.get(genre, []), sizes, model)
            for size in _BACKGROUND_SIZES:
                pools = (cuts, others) if others else _divided(cuts, random)
                self._add_backgrounds(model, *pools, size, random)

    def _add_backgrounds(
        self, model: Stylometric, cuts: _Cuts, others: _Cuts, size: int, random: np.random.Generator
    ) -> None:
        pools = [others[n][0] for n in _BACKGROUND_WORDS if n in others]
        pools = [pool for pool in pools if len(pool) >= MIN_MEMBERS]
        for words, (styles, owners) in cuts.items() if pools else ():
            pool = pools[random.integers(len(pools))]
            background = model.background(pool[random.permutation(len(pool))[:size]])
            scores = background.scores(styles, styles, model.adaptation)
            self.with_background += _trials(owners, words, scores, random)


def _cut(works: Sequence[Work], counts: dict[int, int], model: Stylometric) -> _Cuts:
    cuts = {}
    for words, count in counts.items():
        chosen = of_prolific_authors(bundles(works, words), count // 3)
        texts, owners = sample_passages(chosen, words, count)
        if texts:
            cuts[words] = model.styles(texts), np.array(owners)
    return cuts


def _divided(cuts: _Cuts, random: np.random.Generator) -> tuple[_Cuts, _Cuts]:
    """Deal the authors to two sides, since a background is by other people."""
    authors = sorted({work.author for _, owners in cuts.values() for work in owners})
    tried = random.permutation(authors)[: len(authors) // 2]
    sides: tuple[_Cuts, _Cuts] = {}, {}
    for words, (styles, owners) in cuts.items():
        chosen = np.isin([work.author for work in owners], tried)
        for side, rows in zip(sides, (chosen, ~chosen), strict=True):
            if rows.any():
                side[words] = styles[rows], owners[rows]
    return sides


def _trials(
    owners: Array, words: int, scores: Iterable[FloatArray], random: np.random.Generator
) -> list[Trials]:
    """Give none where there are no pairs of both kinds."""
    first, second, same = draw_pairs(owners.tolist(), _PAIRS, random)
    if same.all() or not same.any():
        return []
    drawn = np.array([matrix[first, second] for matrix in scores])
    authors = len({work.author for work in owners[first[same]]})
    return [Trials(words, owners[0].genre, authors, drawn, same)]
