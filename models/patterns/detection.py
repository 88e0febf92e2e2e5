"""The language of a single word, as far as the starters go: one of theirs, or some other.

It is logistic regression on hashed letter n-grams, with a list of the words that it gets wrong.
The detector of texts cannot tell one word.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from models.arrays import FloatArray, IntArray
from models.kernels import kernel, leaf_kernel
from models.kernels.code_points import to_code_points
from models.kernels.hash_table import HashTable, KeyIndex, position
from models.patterns.crf import extend
from models.patterns.letters import letter_runs
from models.weights import Weights

WEIGHTS = Path(__file__).with_name("detection.safetensors")
# The columns of the weights.
LANGUAGES = (None, "en", "kk", "ru")
BUCKETS = 2**17
NGRAM = 5


class WordClassifier:
    def __init__(self, weights: Weights) -> None:
        self._ngrams = weights.array("ngrams", BUCKETS, len(LANGUAGES))
        self._bias = weights.array("bias", len(LANGUAGES))
        self._exceptions = KeyIndex(weights.array("exceptions", None))
        self._columns = weights.array("columns", len(self._exceptions))

    def __call__(self, words: Sequence[str]) -> list[str | None]:
        spelled = [" ".join([run for run, _ in letter_runs(word)]) for word in words]
        tables = self._ngrams, self._bias, self._exceptions.table, self._columns
        points, starts = to_code_points(spelled)
        return [LANGUAGES[best] for best in _classify(points, starts, *tables).tolist()]


def detect_languages(words: Sequence[str]) -> list[str | None]:
    return _classifier()(words)


@cache
def _classifier() -> WordClassifier:
    return WordClassifier(Weights.from_bytes(WEIGHTS.read_bytes()))


@leaf_kernel
def word_hash(word: IntArray) -> int:
    digest = 0
    for letter in word:
        digest = extend(digest, letter)
    return digest


@kernel
def ngram_buckets(word: IntArray) -> IntArray:
    """Hash the n-grams of a word with a zero on each side."""
    size = len(word) + 2
    found, count = np.empty(size * NGRAM, np.int64), 0
    for start in range(size):
        digest = 0
        for at in range(start, min(start + NGRAM, size)):
            digest = extend(digest, word[at - 1] if 0 < at < size - 1 else 0)
            found[count] = digest & (BUCKETS - 1)
            count += 1
    return found[:count]


@kernel
def _classify(
    points: IntArray,
    starts: IntArray,
    ngrams: IntArray,
    bias: FloatArray,
    exceptions: HashTable,
    columns: IntArray,
) -> IntArray:
    best = np.zeros(len(starts) - 1, np.int64)
    for word in range(len(best)):
        letters, scores = points[starts[word] : starts[word + 1]], bias.copy()
        for bucket in ngram_buckets(letters):
            for column in range(len(scores)):
                scores[column] += ngrams[bucket, column]
        # Hashes collide, so the script has the last word: English is Latin, the others Cyrillic.
        latin = (letters < 0x250).sum() - (letters == 32).sum()
        cyrillic = ((letters >= 0x400) & (letters < 0x500)).sum()
        scores[1] -= 1e9 * (2 * latin <= len(letters))
        scores[2:] -= 1e9 * (2 * cyrillic <= len(letters))
        listed = position(exceptions, word_hash(letters))
        best[word] = columns[listed] if listed >= 0 else scores.argmax()
    return best
