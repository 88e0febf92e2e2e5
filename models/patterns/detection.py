"""The language of a single word, as far as the starters go: one of theirs, or some other.

It is logistic regression on hashed letter n-grams, with a list of the known words that it gets
wrong. That list lets it be strict with unknown ones. The detector of texts cannot tell one word.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.kernels import kernel, leaf_kernel
from models.kernels.code_points import alphabet_table, code_points, to_code_points
from models.kernels.hash_table import HashTable, KeyIndex, position
from models.patterns.crf import extend
from models.patterns.letters import letter_runs
from models.weights import Weights

WEIGHTS = Path(__file__).with_name("detection.safetensors")
# The columns of the weights.
LANGUAGES = (None, "en", "kk", "ru")
BUCKETS = 2**17
NGRAM = 5
_RUSSIAN = "абвгдежзийклмнопрстуфхцчшщъыьэюя"
# By column, folded. A word with any other letter is the language's only if it is listed.
_ALPHABETS = {1: "abcdefghijklmnopqrstuvwxyz", 2: _RUSSIAN + "әғқңөұүһі", 3: _RUSSIAN}


class WordClassifier:
    def __init__(self, weights: Weights) -> None:
        self._ngrams = weights.array("ngrams", BUCKETS, len(LANGUAGES))
        self._bias = weights.array("bias", len(LANGUAGES))
        self._exceptions = KeyIndex(weights.array("exceptions", None))
        self._columns = weights.array("columns", len(self._exceptions))
        points = code_points("".join(sorted({" ", "'"}.union(*_ALPHABETS.values()))))
        self._letters = alphabet_table(points, 1, 0)
        self._is_foreign = np.zeros((len(points) + 1, len(LANGUAGES)), np.bool_)
        for column, alphabet in _ALPHABETS.items():
            self._is_foreign[:, column] = True
            self._is_foreign[self._letters[code_points(alphabet + " '")], column] = False

    def __call__(self, words: Sequence[str]) -> list[str | None]:
        spelled = [" ".join([run for run, _ in letter_runs(word)]) for word in words]
        tables = self._ngrams, self._bias, self._exceptions.table, self._columns
        points, starts = to_code_points(spelled)
        is_foreign = self._is_foreign[self._letters.take(points, mode="clip")]
        return [LANGUAGES[best] for best in _classify(points, starts, is_foreign, *tables).tolist()]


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
    is_foreign: Array,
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
        for place in range(starts[word], starts[word + 1]):
            for column in range(len(scores)):
                scores[column] -= 1e9 * is_foreign[place, column]
        listed = position(exceptions, word_hash(letters))
        best[word] = columns[listed] if listed >= 0 else scores.argmax() * (len(letters) > 0)
    return best
