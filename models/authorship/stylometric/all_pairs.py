"""Score every pair of many texts, with only some of their styles in memory at a time."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.special import logit

from models.arrays import FloatArray
from models.authorship.stylometric.background import Background
from models.authorship.stylometric.model import Stylometric
from models.authorship.stylometric.style import Styles
from models.authorship.tokens import Tokens

# A style takes 180 KB. So many are held, while the later texts pass by a few at a time.
_HELD_TEXTS = 100
_PASSING_TEXTS = 32
# A larger request may take more memory: one more is held for each so many words.
_WORDS_PER_HELD_TEXT = 6000


def all_log_odds(
    model: Stylometric, texts: Sequence[Tokens], background: Background | None
) -> FloatArray:
    if background or not model.domain or len(texts) <= 2:
        return _matrices(texts, model.styles, partial(model.log_odds, background=background))[0]
    remote, log_odds = _matrices(texts, model.styles, model.out_of_domain, model.in_domain_log_odds)
    if remote[np.triu_indices(len(texts), 1)].mean() > 0.5:
        # Out-of-domain texts share a large common offset, which is their genre: centre on it.
        total = sum(model.styles([text]).vectors[0] for text in texts)
        offset = np.asarray(total) * (1 - 2 / len(texts)) / len(texts)
        return _matrices(
            texts,
            lambda some: model.styles(some).shifted(offset, model.space),
            model.in_domain_log_odds,
        )[0]
    # The few that are out of domain may be alike by genre alone.
    ceiling = float(logit(model.confident)) + model.domain.guard.joining_margin
    return log_odds - remote * np.maximum(log_odds - ceiling, 0)


def _matrices(
    texts: Sequence[Tokens],
    styles: Callable[[Sequence[Tokens]], Styles],
    *scores: Callable[[Styles, Styles], FloatArray],
) -> FloatArray:
    """Give a square matrix for each score."""
    matrices = np.empty((len(scores), len(texts), len(texts)))
    size = _HELD_TEXTS + sum(text.words for text in texts) // _WORDS_PER_HELD_TEXT
    for first in range(0, len(texts), size):
        rows = slice(first, first + size)
        held = styles(texts[rows])
        matrices[:, rows, rows] = [score(held, held) for score in scores]
        for later in range(rows.stop, len(texts), _PASSING_TEXTS):
            columns = slice(later, later + _PASSING_TEXTS)
            passing = styles(texts[columns])
            matrices[:, rows, columns] = [score(held, passing) for score in scores]
            matrices[:, columns, rows] = matrices[:, rows, columns].swapaxes(1, 2)
            del passing
        del held
    return matrices
