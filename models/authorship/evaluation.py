"""Measure a model on pairs of passages from a dataset's different works."""

import numpy as np

from models.authorship.corpus import read_works, sample_passages
from models.authorship.genres import with_genres
from models.authorship.odds import probability
from models.authorship.quotations import without_shared
from models.authorship.tokens import WINDOW_WORDS
from models.authorship.trials import draw_pairs, pair_metrics
from models.authorship.verifier import Comparison, Verifier
from models.task import Metrics, Rows

_PASSAGE_WORDS = 2000
_PASSAGES = 1000
_PAIRS_PER_CLASS = 300


def evaluate(model: Verifier, rows: Rows) -> Metrics:
    """The pairs depend on the rows alone, so that versions can be compared."""
    texts, owners = sample_passages(
        with_genres(read_works(rows)), _PASSAGE_WORDS, _PASSAGES, whole_if_short=True
    )
    first, second, same = draw_pairs(owners, _PAIRS_PER_CLASS, np.random.default_rng(0))
    found = []
    for one, other in zip(first, second, strict=True):
        pair = without_shared(texts[one], texts[other])
        enough = min(text.words for text in pair) >= WINDOW_WORDS
        found.append(model.compare(*pair) if enough else Comparison(0))
    chances = probability(np.array([comparison.log_odds for comparison in found]))
    allowed = np.array([comparison.caution is None for comparison in found], np.bool_)
    return pair_metrics(chances, same, allowed, model.confident)
