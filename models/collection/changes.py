"""Divide a text by hand, and name the candidate who wrote each part."""

from itertools import pairwise
from typing import Any

import numpy as np

from models.authorship.odds import probability
from models.authorship.stylometric.background import Background
from models.authorship.stylometric.model import Stylometric
from models.authorship.tokens import WINDOW_WORDS
from models.authorship.verifier import too_short
from models.collection.attribution import Posterior, unreadable
from models.collection.blocks import Blocks
from models.collection.division import Divider, Span, mode_of, shipped_rules
from models.collection.model import Collection

Result = dict[str, Any]
# A part is compared with the hands that wrote last, which keeps the time linear.
_RECENT_HANDS = 12


def undivided(blocks: Blocks, reason: str) -> Result:
    whole = [_segment(blocks, (0, len(blocks)))] if len(blocks) else []
    return {"segments": whole, "reason": reason}


def changes(
    blocks: Blocks,
    model: Stylometric,
    background: Background | None = None,
    candidates: Collection | None = None,
    language: str | None = None,
) -> Result:
    if candidates and (reason := unreadable(candidates, blocks.tokens, language)):
        return undivided(blocks, reason)
    if reason := too_short(blocks.tokens, "For two hands, the text", 2 * WINDOW_WORDS):
        if not candidates:
            return undivided(blocks, reason)
        whole = 0, len(blocks)
        return {
            "segments": [_segment(blocks, whole) | _author(blocks, whole, candidates)],
            "reason": reason,
        }

    divider = Divider(
        blocks, model, background, shipped_rules(mode_of(model, background)), candidates
    )
    edges, odds, best_removed = divider.divide()
    spans, chances = list(pairwise(edges)), probability(np.array(odds)).tolist()
    authors = [_author(blocks, span, candidates) if candidates else {} for span in spans]
    for at in reversed(range(1, len(spans))):
        if (
            authors[at].get("author") is not None
            and authors[at]["author"] == authors[at - 1]["author"]
        ):
            assert candidates
            spans[at - 1] = spans[at - 1][0], spans.pop(at)[1]
            authors[at - 1 : at + 1] = [_author(blocks, spans[at - 1], candidates)]
            del chances[at - 1]
    groups, segments = _hands(divider, spans, [found.get("author") for found in authors]), []
    alone = None if best_removed is None else float(probability(-best_removed))
    for at, span in enumerate(spans):
        segments.append(
            _segment(blocks, span)
            | {
                "group": groups[at],
                "probability": min(chances[max(at - 1, 0) : at + 1], default=alone),
                "change": chances[at - 1] if at else None,
            }
            | authors[at]
        )
    return {"segments": segments, "reason": None}


def _segment(blocks: Blocks, span: Span) -> Result:
    start, end = blocks.offsets[[*span]].tolist()
    words = blocks.words(*span)
    unknown = dict.fromkeys(("author", "probability", "change", "stranger"))
    return {"start": start, "end": end, "words": words, "group": 0, **unknown}


def _author(blocks: Blocks, span: Span, candidates: Collection) -> Result:
    [found] = Posterior.of(candidates, [blocks.cut(*span)])
    author, chance = found.named(candidates)
    return {"author": author, "probability": chance, "stranger": found.stranger}


def _hands(divider: Divider, spans: list[Span], authors: list[str | None]) -> list[int]:
    """Number the hands. Neighbours always differ, and a named author is one hand."""
    groups: list[int] = []
    # The latest part of each hand, the most recent last.
    latest: dict[int, Span] = {}
    named: dict[str, int] = {}
    for span, author in zip(spans, authors, strict=True):
        group = named.get(author, len(latest)) if author is not None else len(latest)
        if author is None:
            earlier = [
                hand for hand in list(latest)[-_RECENT_HANDS:-1] if hand not in named.values()
            ]
            odds = [divider.log_odds_apart(latest[hand], span) for hand in earlier]
            # A new hand is as likely as all the earlier ones together.
            if odds and min(odds) < -np.log(len(odds)):
                group = earlier[int(np.argmin(odds))]
        else:
            named[author] = group
        latest.pop(group, None)
        latest[group] = span
        groups.append(group)
    return groups
