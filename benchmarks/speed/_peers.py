"""Peers that answer any running text, loaded and ready.

Those that need misspellings, labels or a graph are in `words`, `labels` and `wiener`.
"""

from functools import partial

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from benchmarks.quality import correction
from benchmarks.speed.collection import burrows_delta, tokenised_corpus


def peers(language, authors, known):
    """Give each route's peer, by name and as a function of the items."""
    polarity = SentimentIntensityAnalyzer().polarity_scores
    found = {"words/correct": ("symspellpy", correction.peer(language))}
    if language != "en":
        return found
    # Burrows' Delta verifies by ranking the known text's author among others.
    with_known = [*authors, {"author": "known", "text": known}]
    return found | {
        "lexicon/analyze": ("VADER", lambda texts: list(map(polarity, texts))),
        "authorship/verify": ("faststylometry", partial(_delta, tokenised_corpus(with_known))),
        "authorship/attribute": ("faststylometry", partial(_delta, tokenised_corpus(authors))),
    }


def _delta(corpus, texts):
    return burrows_delta(corpus, [{"author": "", "text": text} for text in texts])
