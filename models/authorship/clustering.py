"""Group texts by author, without knowing how many authors there are."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypedDict

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from models.arrays import FloatArray, IntArray
from models.authorship.backgrounds import MIN_BACKGROUND_TEXTS, BackgroundSource, BackgroundTexts
from models.authorship.odds import CONFIDENT, probability
from models.authorship.quotations import shared_runs, without_any_shared, without_shared
from models.authorship.stylometric.all_pairs import all_log_odds
from models.authorship.stylometric.background import Background
from models.authorship.stylometric.domain import CAUTION
from models.authorship.stylometric.model import Stylometric
from models.authorship.tokens import WINDOW_WORDS, Tokens, tokenise_bounded
from models.authorship.verifier import (
    Comparison,
    common_language,
    language_of,
    pick_model,
    too_short,
)
from models.cancellation import cancellation_point
from models.choice import Choice, Versioned

MOST_TEXTS = 1000
# For texts that no one model reads. Low enough to keep any average below the threshold.
UNRELATED_LOG_ODDS = -1e6
# A distance is this minus the log-odds, since `linkage` takes none below zero.
_MAX_LOG_ODDS = 1e3
# Any two novels share a few stock phrases, which move no result: runs for each word of the shorter.
_NEGLIGIBLE_SHARE = 1 / 5000
# Pairs with shared passages are compared one by one, up to this many words of them in all.
_MAX_RECOMPARED_WORDS = 2_000_000
_TOO_FEW = (
    "There is no model for this language, so send a `background` of {0} or more texts of the "
    "same kind by other people, or cluster {0} or more texts."
)


class Clusters(TypedDict):
    groups: list[int]
    linkage: list[list[float]]
    models: list[str | None]
    reasons: list[str | None]
    log_odds: FloatArray
    # The probability from which groups join.
    confident: float


def cluster(
    choice: Choice[Stylometric], texts: Sequence[str], background: BackgroundSource | None = None
) -> Clusters:
    """Join by average log-odds. A text that no model can read stays alone, with the reason."""
    read = [tokenise_bounded([text])[0] for text in texts]
    models: list[str | None] = [None] * len(texts)
    reasons = [too_short(text, "The text") for text in read]
    comparable: dict[tuple[Versioned[Stylometric], str | None], list[int]] = defaultdict(list)
    for row, text in enumerate(read):
        cancellation_point()
        if not reasons[row]:
            found = [language_of(text)]
            picked = pick_model(choice, found, with_background=True)
            if isinstance(picked, str):
                reasons[row] = picked
            else:
                comparable[picked, common_language(choice, picked.model, found)].append(row)

    log_odds = np.full((len(texts), len(texts)), UNRELATED_LOG_ODDS)
    joining = {row: p.model.confident for (p, _), rows in comparable.items() for row in rows}
    for (picked, language), rows in comparable.items():
        statistics = _statistics(picked.model, language, [texts[row] for row in rows], background)
        for row in rows:
            if isinstance(statistics, str):
                reasons[row] = statistics
            else:
                models[row] = picked.reference
        if not isinstance(statistics, str):
            own = [read[row] for row in rows]
            log_odds[np.ix_(rows, rows)] = pairwise_log_odds(picked.model, own, statistics)
    groups, tree = _link(log_odds, joining)
    return {
        "groups": groups,
        "linkage": tree,
        "models": models,
        "reasons": reasons,
        "log_odds": log_odds,
        "confident": max(joining.values(), default=CONFIDENT),
    }


def pairwise_log_odds(
    model: Stylometric, texts: Sequence[Tokens], background: Background | None
) -> FloatArray:
    """Give every pair the log-odds that `verify` would, without the passages that it shares."""
    log_odds = all_log_odds(model, texts, background)
    words = np.array([text.words for text in texts])
    first, second = _sharing_pairs(texts, words)
    exact = np.cumsum(words[first] + words[second]) <= _MAX_RECOMPARED_WORDS
    for at in np.flatnonzero(exact):
        one, other = first[at], second[at]
        pair = without_shared(texts[one], texts[other])
        enough = min(text.words for text in pair) >= WINDOW_WORDS
        found = model.compare(*pair, background) if enough else Comparison(0)
        log_odds[one, other] = log_odds[other, one] = found.log_odds
        # Among other texts, an out-of-domain pair is judged beside them.
        exact[at] = len(texts) == 2 or found.caution != CAUTION
    if not exact.all():
        # The others are compared all at once, without what they share with any text.
        stripped = without_any_shared(texts)
        usable = np.array([text.words >= WINDOW_WORDS for text in stripped])
        rough = all_log_odds(model, stripped, background)
        rough *= np.outer(usable, usable)
        rest = first[~exact], second[~exact]
        log_odds[rest] = log_odds[rest[::-1]] = rough[rest]
    return log_odds


def _sharing_pairs(texts: Sequence[Tokens], words: IntArray) -> IntArray:
    """Give two rows of texts, the pairs that share most first."""
    shares = np.triu(shared_runs(texts) / np.minimum.outer(words, words), 1)
    counted = shares > _NEGLIGIBLE_SHARE
    return np.array(np.nonzero(counted), np.int32)[:, np.argsort(-shares[counted], kind="stable")]


def _statistics(
    model: Stylometric, language: str | None, texts: list[str], background: BackgroundSource | None
) -> Background | str | None:
    if background:
        return background.statistics(model, language)
    if model.odds:
        return None
    if len(texts) < MIN_BACKGROUND_TEXTS:
        return _TOO_FEW.format(MIN_BACKGROUND_TEXTS)
    return BackgroundTexts(texts).statistics(model, language)


def _link(log_odds: FloatArray, joining: dict[int, float]) -> tuple[list[int], list[list[float]]]:
    """A text joins a group from the probability at which its model's `verify` says "same"."""
    if len(log_odds) < 2:
        return [0] * len(log_odds), []
    distances = _MAX_LOG_ODDS - np.minimum(
        log_odds[np.triu_indices(len(log_odds), 1)], _MAX_LOG_ODDS
    )
    tree = linkage(distances, "average")
    tree[:, 2] = 1 - probability(_MAX_LOG_ODDS - tree[:, 2])
    thresholds = [joining.get(row, 1) for row in range(len(log_odds))]
    cuts = {least: fcluster(tree, 1 - least, "distance") for least in set(thresholds)}
    labels = [(least, cuts[least][row]) for row, least in enumerate(thresholds)]
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    return [numbers[label] for label in labels], tree.tolist()
