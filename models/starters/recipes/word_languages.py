"""Fit the classifier that sends a word to its `patterns` starter, and print its errors.

Word lists are wordfreq's (Robyn Speer), CC BY-SA 4.0, and KazNERD's (ISSAI), CC BY 4.0. The English
and Russian `vocabulary` starters say which rare words are real.
"""

from itertools import compress, islice
from pathlib import Path

import numpy as np
import wordfreq
from scipy.sparse import csr_array
from sklearn.linear_model import SGDClassifier

from models.kernels.code_points import code_points, to_code_points
from models.patterns import detection
from models.patterns.detection import BUCKETS, LANGUAGES, WordClassifier, ngram_buckets, word_hash
from models.patterns.letters import WORD, count_words
from models.starters.catalogue import load_starter
from models.starters.recipes.common import commonest_words, data_parser, read_corpus
from models.starters.recipes.patterns import read_text
from models.text import fold
from models.training.run import Run
from models.weights import Weights

SIZES = {"en": 100_000, "ru": 100_000, "kk": 30_000, "uk": 150_000}
SIZES |= dict.fromkeys(("tr", "de", "es", "fr", "fi"), 60_000)
SIZES |= dict.fromkeys(("it", "pt", "nl", "sv", "pl", "cs", "hu", "id", "ro", "bg", "mk"), 25_000)
SIZES |= dict.fromkeys(("da", "ca", "sh", "lt", "lv", "fil", "vi", "nb", "sk", "sl"), 10_000)
# The lead in log odds that each column needs. Kazakh has no dictionary to fall back on.
MARGINS = (0, 0.5, -1.5, 1)
# Kazakh has the shortest list.
CLASS_WEIGHTS = (1, 1, 3, 1)
STEPS_PER_NAT = 16
# So many of the commonest English and Russian words are theirs, whichever others share them.
UNDISPUTED = 30_000
# Texts to measure on, of which none gave a list its words.
CORPORA = {
    "en": "authorship/en-reddit-stories",
    "ru": "informativeness/ru-telegram-news",
    "kk": "patterns/kk-stems",
    "tr": "informativeness/tr-teasers",
    "de": "authorship/de-bundestag",
    "es": "authorship/es-fanfic",
    "fr": "authorship/fr-eltec",
    "uk": "authorship/uk-eltec",
}


def labelled_words(data: Path) -> dict[str, str]:
    """Give each word the language in whose list it stands highest; starters' lists count more."""
    best: dict[str, tuple[float, str]] = {}
    for language, size in SIZES.items():
        if language == "kk":
            listed = list(count_words(read_text(data, "kk"), size, Run()))
        else:
            listed = commonest_words(language, size)
        favour = {"en": 12, "ru": 10}.get(language, 1)
        for rank, word in enumerate(map(fold, filter(WORD.fullmatch, listed))):
            if language in ("ru", "kk", "uk", "bg", "mk") and word.isascii():
                continue
            place = (rank + 30) / favour, language
            best[word] = min(place, best.get(word, place))
    found = {word: language for word, (_, language) in best.items()}
    common = real_words(UNDISPUTED)
    return found | {word: code for word, code in common.items() if found.get(word) != "kk"}


def are_real(words: list[str], language: str) -> list[bool]:
    return load_starter(f"vocabulary-{language}").forms.contain(*to_code_points(words)).tolist()


def real_words(limit: int | None = None) -> dict[str, str]:
    """Give those of wordfreq's commonest English and Russian words that a dictionary has."""
    found: dict[str, str] = {}
    for language in ("en", "ru"):
        spelt = filter(WORD.fullmatch, wordfreq.iter_wordlist(language))
        listed = list(map(fold, islice(spelt, limit)))
        found |= dict.fromkeys(compress(listed, are_real(listed, language)), language)
    return found


def fit(words: dict[str, str], rare: dict[str, str]) -> Weights:
    """Fit the n-grams to `words`, and list those of both that the n-grams get wrong."""
    buckets = [ngram_buckets(code_points(word)) for word in words]
    bounds = np.cumsum([0, *map(len, buckets)], dtype=np.int32)
    columns = np.concatenate(buckets).astype(np.int32)
    features = csr_array(
        (np.ones(len(columns), np.float32), columns, bounds), (len(words), BUCKETS)
    )
    known = {word: code if code in LANGUAGES else None for word, code in (rare | words).items()}
    labels = [LANGUAGES.index(known[word]) for word in words]
    weights = np.take(CLASS_WEIGHTS, labels)
    model = SGDClassifier(
        "log_loss", alpha=1e-6, learning_rate="constant", eta0=0.04, max_iter=5, tol=None
    )
    model.set_params(average=True, random_state=0).fit(features, labels, sample_weight=weights)
    bias = model.intercept_ - MARGINS
    ngrams = np.rint(STEPS_PER_NAT * model.coef_.T).clip(-127, 127).astype(np.int8)
    arrays = {"ngrams": ngrams, "bias": STEPS_PER_NAT * bias.astype(np.float64)}
    plain = WordClassifier(
        Weights(arrays | {"exceptions": np.zeros(0, np.int64), "columns": np.zeros(0, np.uint8)})
    )
    wrong = {
        word_hash(code_points(word)): LANGUAGES.index(code)
        for (word, code), found in zip(known.items(), plain(list(known)), strict=True)
        if found != code
    }
    exceptions, codes = np.array(list(wrong)), np.array(list(wrong.values()), np.uint8)
    return Weights(arrays | {"exceptions": exceptions, "columns": codes})


def distinct_words(data: Path, language: str) -> list[str]:
    """Leave out names, and words of another language that are English or Russian ones too."""
    rows = read_corpus(data, CORPORA[language])
    text = " ".join(row.get("word") or row["text"][:20_000] for row in rows)[:1_000_000]
    words = sorted({fold(word) for word in WORD.findall(text) if word.islower()})
    if language in ("ru", "uk"):
        words = [word for word in words if not word.isascii()]
    for other in () if language in LANGUAGES else ("en", "ru"):
        words = [word for word, real in zip(words, are_real(words, other), strict=True) if not real]
    return words


def main(data: Path) -> None:
    weights = fit(labelled_words(data), real_words())
    detection.WEIGHTS.write_bytes(weights.to_bytes())
    for language in CORPORA:
        found = WordClassifier(weights)(distinct_words(data, language))
        print(language, {code: f"{found.count(code) / len(found):.1%}" for code in LANGUAGES})


if __name__ == "__main__":
    main(data_parser(__doc__).parse_args().data)
