"""Fit the classifier that sends a word to its `patterns` starter, and print its held-out errors.

Word lists are wordfreq's (Robyn Speer), CC BY-SA 4.0, and KazNERD's (ISSAI), CC BY 4.0.
"""

import zlib
from pathlib import Path

import numpy as np
import wordfreq
from scipy.sparse import csr_array
from sklearn.linear_model import SGDClassifier

from models.kernels.code_points import code_points
from models.patterns import detection
from models.patterns.detection import BUCKETS, LANGUAGES, WordClassifier, ngram_buckets, word_hash
from models.patterns.letters import WORD, count_words
from models.starters.recipes.common import data_parser
from models.starters.recipes.patterns import read_text
from models.text import fold
from models.training.run import Run
from models.weights import Weights

SIZES = {"en": 100_000, "ru": 60_000, "kk": 20_000}
SIZES |= dict.fromkeys(("tr", "de", "es", "fr", "fi", "uk"), 15_000)
SIZES |= dict.fromkeys(("it", "pt", "nl", "sv", "pl", "cs", "hu", "id", "ro", "bg", "mk"), 6_000)
SIZES |= dict.fromkeys(("da", "ca", "sh", "lt", "lv", "fil", "vi"), 2_000)
# In log odds: a doubtful word is better cut than left whole.
DOUBT = 2.5
# Kazakh has the shortest list.
CLASS_WEIGHTS = (1, 1, 3, 1)
STEPS_PER_NAT = 16


def labelled_words(data: Path) -> dict[str, str]:
    """Give each word the language in whose list it stands highest; starters' lists count more."""
    best: dict[str, tuple[float, str]] = {}
    for language, size in SIZES.items():
        if language == "kk":
            listed = list(count_words(read_text(data, "kk"), size, Run()))
        else:
            listed = wordfreq.top_n_list(language, size)
        favour = {"en": 12, "ru": 10}.get(language, 1)
        for rank, word in enumerate(map(fold, filter(WORD.fullmatch, listed))):
            if language in ("ru", "kk", "uk", "bg", "mk") and word.isascii():
                continue
            place = (rank + 30) / favour, language
            best[word] = min(place, best.get(word, place))
    return {word: language for word, (_, language) in best.items()}


def fit(words: dict[str, str]) -> Weights:
    buckets = [ngram_buckets(code_points(word)) for word in words]
    bounds = np.cumsum([0, *map(len, buckets)], dtype=np.int32)
    columns = np.concatenate(buckets).astype(np.int32)
    features = csr_array(
        (np.ones(len(columns), np.float32), columns, bounds), (len(words), BUCKETS)
    )
    labels = [LANGUAGES.index(code) if code in LANGUAGES else 0 for code in words.values()]
    weights = np.take(CLASS_WEIGHTS, labels)
    model = SGDClassifier(
        "log_loss", alpha=1e-6, learning_rate="constant", eta0=0.04, max_iter=8, tol=None
    )
    model.set_params(average=True, random_state=0).fit(features, labels, sample_weight=weights)
    bias = model.intercept_ - [DOUBT, 0, 0, 0]
    ngrams = np.rint(STEPS_PER_NAT * model.coef_.T).clip(-127, 127).astype(np.int8)
    arrays = {"ngrams": ngrams, "bias": STEPS_PER_NAT * bias.astype(np.float64)}
    plain = WordClassifier(
        Weights(arrays | {"exceptions": np.zeros(0, np.int64), "columns": np.zeros(0, np.uint8)})
    )
    wrong = {
        word_hash(code_points(word)): label
        for word, label, found in zip(words, labels, plain(list(words)), strict=True)
        if found != LANGUAGES[label]
    }
    columns = np.array(list(wrong.values()), np.uint8)
    return Weights(arrays | {"exceptions": np.array(list(wrong)), "columns": columns})


def main(data: Path) -> None:
    words = labelled_words(data)
    # By their first letters, so that no held-out word has another form among those fitted.
    held = {word for word in words if zlib.crc32(word[:5].encode()) % 10 == 0}
    fitted = {word: language for word, language in words.items() if word not in held}
    classify = WordClassifier(fit(fitted))
    for language in SIZES:
        found = classify([word for word in held if words[word] == language])
        print(language, {code: f"{found.count(code) / len(found):.1%}" for code in LANGUAGES})
    detection.WEIGHTS.write_bytes(fit(words).to_bytes())


if __name__ == "__main__":
    main(data_parser(__doc__).parse_args().data)
