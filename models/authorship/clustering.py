"""Group texts by author, without knowing how many authors there are."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from models.arrays import FloatArray
from models.authorship.odds import CONFIDENT, probability
from models.authorship.stylometric.model import Stylometric
from models.authorship.tokens import Tokens, tokenise_bounded
from models.authorship.verifier import language_of, pick_model, too_short
from models.cancellation import cancellation_point
from models.choice import Choice, Versioned

MOST_TEXTS = 1000
# Groups join at the odds at which `verify` says "same".
_JOINING_LOG_ODDS = np.log(CONFIDENT / (1 - CONFIDENT))
# Out-of-domain texts may be alike by genre alone: they can join, but only just.
_MAX_OUT_OF_DOMAIN_LOG_ODDS = _JOINING_LOG_ODDS + 0.1
# For texts that no one model reads. Low enough to keep any average below the threshold.
_UNRELATED_LOG_ODDS = -1e6
# A distance is this minus the log-odds, since `linkage` takes none below zero.
_MAX_LOG_ODDS = 1e3


def cluster(choice: Choice[Stylometric], texts: Sequence[str]) -> dict[str, Any]:
    """Join by average log-odds. A text that no model can read stays alone, with the reason."""
    read = [tokenise_bounded([text])[0] for text in texts]
    picks = [_pick(choice, text) for text in read]
    rows_by_model: dict[Versioned[Stylometric], list[int]] = defaultdict(list)
    for row, picked in enumerate(picks):
        if not isinstance(picked, str):
            rows_by_model[picked].append(row)
    log_odds = np.full((len(texts), len(texts)), _UNRELATED_LOG_ODDS)
    for picked, rows in rows_by_model.items():
        log_odds[np.ix_(rows, rows)] = _log_odds(picked.model, [read[row] for row in rows])
    groups, tree = _link(log_odds)
    return {
        "groups": groups,
        "linkage": tree,
        "models": [None if isinstance(picked, str) else picked.reference for picked in picks],
        "reasons": [picked if isinstance(picked, str) else None for picked in picks],
    }


def _pick(choice: Choice[Stylometric], text: Tokens) -> Versioned[Stylometric] | str:
    cancellation_point()
    return too_short(text, "The text") or pick_model(choice, [language_of(text)])


def _log_odds(model: Stylometric, texts: Sequence[Tokens]) -> FloatArray:
    styles = model.styles(texts)
    if len(texts) <= 2:
        return model.log_odds(styles, styles)
    if model.is_out_of_domain(styles):
        # Out-of-domain texts share a large common offset, which is their genre: centre on it.
        styles.centre(1 - 2 / len(texts), model.space)
        return model.in_domain_log_odds(styles, styles)
    log_odds, out_of_domain = (
        model.in_domain_log_odds(styles, styles),
        model.out_of_domain(styles, styles),
    )
    return log_odds - out_of_domain * np.maximum(log_odds - _MAX_OUT_OF_DOMAIN_LOG_ODDS, 0)


def _link(log_odds: FloatArray) -> tuple[list[int], list[list[float]]]:
    if len(log_odds) < 2:
        return [0] * len(log_odds), []
    distances = _MAX_LOG_ODDS - np.minimum(
        log_odds[np.triu_indices(len(log_odds), 1)], _MAX_LOG_ODDS
    )
    tree = linkage(distances, "average")
    labels = fcluster(tree, _MAX_LOG_ODDS - _JOINING_LOG_ODDS, "distance").tolist()
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    tree[:, 2] = 1 - probability(_MAX_LOG_ODDS - tree[:, 2])
    return [numbers[label] for label in labels], tree.tolist()
