"""Tell the misspellings in a frequency list from the names and new words that dictionaries lack.

A misspelling is rare beside the word that it is near, or beside the two words that it joins.
"""

from functools import cache

import numpy as np
from sklearn.linear_model import LogisticRegression

from models.arrays import Array, FloatArray
from models.kernels.code_points import to_code_points
from models.starters.recipes.vocabulary_words import (
    dictionary,
    english_misspellings,
    frequent_words,
)
from models.vocabulary.index import list_arrays
from models.vocabulary.lookup import splits
from models.vocabulary.pairs import Pairs
from models.vocabulary.word_list import WordList, lookup_keys, without_accents
from models.weights import Weights
from models.words.typos import known_edits

# Two words this long may be taken as joined although the corpora lack their pair.
_LONG_PART = 4


def word_list(frequencies: dict[str, float]) -> WordList:
    return WordList(Weights(list_arrays(frequencies, known_edits())))


def _features(listed: WordList, frequencies: dict[str, float]) -> FloatArray:
    keys = lookup_keys(list(frequencies))
    words, _, nats = listed.nearest(keys, 2)
    # The nearest word other than itself.
    nearest = np.arange(len(keys)), (nats[:, 0] == 0).astype(int)
    rarer_by = -np.log(list(frequencies.values())) - listed.costs[words[nearest]]
    return np.column_stack([rarer_by, nats[nearest].clip(max=15), np.log(list(map(len, keys)))])


@cache
def _classifier() -> LogisticRegression:
    """Fit on English, where codespell names the misspellings, against real words as rare."""
    frequencies, real = frequent_words("en", None), dictionary("en")
    wrong = {typed for typed, _ in english_misspellings()}
    listed = word_list({word: rate for word, rate in frequencies.items() if word in real})
    sample = {
        word: rate
        for place, (word, rate) in enumerate(frequencies.items())
        if word in wrong or (word in real and place > 20_000 and place % 4 == 0)
    }
    labels = [word in wrong for word in sample]
    return LogisticRegression(class_weight="balanced").fit(_features(listed, sample), labels)


def are_misspelt(
    listed: WordList, pairs: Pairs, doubtful: dict[str, float], compounds: bool
) -> Array:
    wrong = _classifier().predict(_features(listed, doubtful))
    points, bounds = to_code_points(lookup_keys(list(doubtful)))
    rows, costs = splits(points, bounds, listed.table.table, listed.costs)
    at, _, firsts, lasts, parts, shortest = rows.T
    lifts, seen = pairs.lifts(firsts, lasts)
    is_rarer = np.log(list(doubtful.values()))[at] < lifts - costs
    wrong[at[(parts == 2) & is_rarer & (seen | (shortest >= _LONG_PART) & (not compounds))]] = True
    # Accents are dropped so often that frequency does not show it.
    accented = [word.lower() for word in listed.words if not word.isascii()]
    plain = {*without_accents(accented, True), *without_accents(accented, False)}
    return wrong | [word.isascii() and word.lower() in plain for word in doubtful]
