"""The fastest library for each route that has one, loaded and ready to answer a list."""

from functools import partial

from symspellpy import Verbosity
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from benchmarks.quality import correction
from benchmarks.speed.collection import burrows_delta, tokenised_corpus
from models.starters.recipes.vocabulary_words import frequent_words


def peers(language, authors, known):
    """Give each route's peer, by name and as a function of the items."""
    speller = correction.build_symspell(frequent_words(language))
    polarity = SentimentIntensityAnalyzer().polarity_scores
    found = {
        "words/similar": (
            "symspellpy",
            lambda words: [speller.lookup(word.lower(), Verbosity.CLOSEST) for word in words],
        ),
        "words/correct": ("symspellpy", correction.peer(language)),
    }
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
