"""Group texts by author, without knowing how many authors there are."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from models.arrays import FloatArray, unit_rows
from models.authorship.odds import CONFIDENT, probability
from models.authorship.stylometric.model import Stylometric
from models.authorship.tokens import Tokens, tokenise
from models.authorship.verifier import language_of, pick_model, too_short
from models.choice import Choice, Versioned

MOST_TEXTS = 1000
# Groups join at the odds at which `verify` says "same".
_JOINING_LOG_ODDS = np.log(CONFIDENT / (1 - CONFIDENT))
_MOST_IF_UNFAMILIAR = _JOINING_LOG_ODDS + 0.1
_UNRELATED, _CERTAIN = -1e6, 1e3


def cluster(choice: Choice[Stylometric], texts: Sequence[str]) -> dict[str, Any]:
    """Join by average log-odds. A text that no model can read stays alone, with the reason."""
    read = [tokenise(text) for text in texts]
    picks = [
        too_short(text, "The text") or pick_model(choice, [language_of(text)]) for text in read
    ]
    readers: dict[Versioned[Stylometric], list[int]] = defaultdict(list)
    for row, picked in enumerate(picks):
        if not isinstance(picked, str):
            readers[picked].append(row)
    log_odds = np.full((len(texts), len(texts)), _UNRELATED)
    for picked, rows in readers.items():
        log_odds[np.ix_(rows, rows)] = _log_odds(picked.model, [read[row] for row in rows])
    groups, tree = _link(log_odds)
    return {
        "groups": groups,
        "linkage": tree,
        "models": [None if isinstance(picked, str) else picked.reference for picked in picks],
        "reasons": [picked if isinstance(picked, str) else None for picked in picks],
    }


def _log_odds(model: Stylometric, texts: Sequence[Tokens]) -> FloatArray:
    styles = model.styles(texts)
    if len(texts) <= 2:
        return model.log_odds(styles, styles)
    if model.is_unfamiliar(styles):
        # What a collection of an unfamiliar kind has in common is its genre, not an author.
        vectors = unit_rows(styles.vectors - (1 - 2 / len(texts)) * styles.vectors.mean(axis=0))
        contrasts = unit_rows(model.space.contrasts.project(vectors))
        centred = replace(styles, vectors=vectors, contrasts=contrasts)
        return model.familiar_log_odds(centred, centred)
    # A few unfamiliar texts may be alike by genre alone: they can join, but only just.
    familiar, strange = model.familiar_log_odds(styles, styles), model.strangeness(styles, styles)
    return familiar - strange * np.maximum(familiar - _MOST_IF_UNFAMILIAR, 0)


def _link(log_odds: FloatArray) -> tuple[list[int], list[list[float]]]:
    if len(log_odds) < 2:
        return [0] * len(log_odds), []
    distances = _CERTAIN - np.minimum(log_odds[np.triu_indices(len(log_odds), 1)], _CERTAIN)
    tree = linkage(distances, "average")
    labels = fcluster(tree, _CERTAIN - _JOINING_LOG_ODDS, "distance").tolist()
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    tree[:, 2] = 1 - probability(_CERTAIN - tree[:, 2])
    return [numbers[label] for label in labels], tree.tolist()
