"""Print the tables of docs/words.md: `python -m benchmarks.quality.words DATA [PART...]`."""

import gzip
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from random import Random

import numpy as np
from pymorphy3 import MorphAnalyzer
from rapidfuzz import process
from rapidfuzz.distance import OSA
from sklearn.feature_extraction.text import TfidfVectorizer
from symspellpy import Verbosity
from wordfreq import top_n_list

from benchmarks.quality.correction import build_symspell
from models.starters.catalogue import load_starter
from models.starters.recipes.common import data_parser, read_corpus
from models.starters.recipes.vocabulary_edits import TEST, fifth_of
from models.starters.recipes.vocabulary_words import english_misspellings, frequent_words
from models.starters.recipes.words import training_rows
from models.text import words
from models.training.run import Run
from models.vocabulary.index import assemble
from models.words.scores import to_int8
from models.words.shards import is_held_out
from models.words.task import TASK
from models.words.typos import known_edits

PAPER = {
    "dense": "0.086% | 0.611%",
    "pooled": "0.042% | 0.263%",
    "conv2d": "0% | ",
    "conv1d": "0.000% | 0.022%",
    "unicode": "0.000% | ",
}
SAMPLE = 3000


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


@cache
def russian_forms() -> list[str]:
    keys = MorphAnalyzer().dictionary.words.iterkeys()
    return list(dict.fromkeys(keys))


def published(method: str, given: str = "{}") -> None:
    """Train on nine tenths of the forms that fit the matrix, and decode both sides."""
    declared = TASK.methods[method]
    forms = [form for form in russian_forms() if len(form) <= 28]
    rows = [{"word": form} for form in forms]
    options = declared.options.model_validate_json(given)
    run = Run("cuda" if options.device == "cuda" else "cpu", options.max_seconds)
    model = resolve_name(declared.train)(rows, options, run)
    spent = time.monotonic() - run.started
    test = [form for form in forms if is_held_out(form)]
    train = [form for form in Random(0).sample(forms, 200_000) if not is_held_out(form)]
    if method == "pooled":
        # It is ten times slower than the others, and errs often enough for a sample.
        train, test = train[:30_000], Random(0).sample(test, 30_000)
    errors = [
        f"{len(model.inexact(side, model.encode(side))) / len(side):.4%} of {len(side):,}"
        for side in (train, test)
    ]
    row(method, model.dimensions, *errors, PAPER[method], f"{spent:.0f} s")


def unseen_words(data: Path) -> dict[str, set[str]]:
    def running(name: str, count: int) -> set[str]:
        return {word for work in read_corpus(data, name)[::count] for word in words(work["text"])}

    with gzip.open(data / "patterns/kk-news.txt.gz", "rt", encoding="utf-8") as news:
        kazakh = set(words(news.read()))
    german = top_n_list("de", 300_000)
    found = {
        "English novels": running("authorship/en-novels", 2),
        "Russian prose": running("authorship/ru-prose", 1),
        "Kazakh news, held out": kazakh,
        "German list, in three cases": {
            case(word) for word in german for case in (str.lower, str.title, str.upper)
        },
        **{f"`{code}` list": set(top_n_list(code, 20_000)) for code in ("el", "hi", "ar", "zh")},
    }
    seen = {each["word"] for each in training_rows(data) if not is_held_out(each["word"])}
    return {
        name: {word for word in group - seen if len(word) <= 28} for name, group in found.items()
    }


def exactness(data: Path) -> None:
    model, random = load_starter("words"), np.random.default_rng(0)
    row("Unseen words", "Count", "Wrong", "int8, largest at 127", "int8, 1 at 127", "3% noise")
    for name, group in unseen_words(data).items():
        listed = sorted(group)
        vectors = model.encode(listed)
        noisy = vectors + random.normal(0, 0.03 / 8, vectors.shape)
        wrong = [
            sum(map(str.__ne__, listed, (word or "" for word in model.decode(stored)[0])))
            for stored in (vectors, to_int8(vectors), np.round(127 * vectors), noisy)
        ]
        row(name, f"{len(listed):,}", *wrong)
    decoded = model.decode(random.normal(size=(100_000, model.dimensions)))[0]
    print(f"Random vectors that decode: {len(decoded) - decoded.count(None)} of {len(decoded):,}")


@cache
def misspellings(data: Path, language: str) -> list[tuple[str, str]]:
    """Sample the test fifth, where the meant word is in the vocabulary and the typed one is not."""
    if language == "en":
        pairs = english_misspellings()
    else:
        pairs = [(each["typed"], each["meant"]) for each in read_corpus(data, "words/ru-typos")]
    known = frequent_words(language)
    usable = [
        (typed, meant)
        for typed, meant in pairs
        if fifth_of(meant) == TEST and meant in known and typed not in known
    ]
    return Random(0).sample(usable, SAMPLE)


def correctors(language: str) -> dict[str, Callable[[list[str]], Sequence[str]]]:
    frequencies = frequent_words(language)
    known = np.array(list(frequencies), object)
    vocabulary, speller = assemble(frequencies, known_edits()), build_symspell(frequencies)
    encode = load_starter("words").encode
    ngrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 3), dtype=np.float32)
    vectors, weights = encode(list(known)), ngrams.fit_transform(known)
    # The list is most frequent first, so the first of equal distances is the most frequent.
    return {
        "`vocabulary`": lambda typed: [best[0]["word"] for best in vocabulary.similar(typed)],
        "rapidfuzz, then frequency": lambda typed: known[
            process.cdist(typed, known, scorer=OSA.distance, dtype=np.uint8).argmin(axis=1)
        ],
        "symspellpy": lambda typed: [
            speller.lookup(word, Verbosity.TOP, include_unknown=True)[0].term for word in typed
        ],
        "cosine of `robust` vectors": lambda typed: known[(encode(typed) @ vectors.T).argmax(1)],
        "cosine of n-gram TF-IDF": lambda typed: known[
            (weights @ ngrams.transform(typed).toarray().T).argmax(axis=0)
        ],
    }


def spelling(data: Path) -> None:
    for language in ("en", "ru"):
        typed, meant = zip(*misspellings(data, language), strict=True)
        for name, correct in correctors(language).items():
            blocks = (list(typed[start : start + 500]) for start in range(0, SAMPLE, 500))
            first = [word for block in blocks for word in correct(block)]
            row(language, name, f"{sum(map(str.__eq__, first, meant)) / SAMPLE:.1%}")


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("parts", nargs="*", default=["exactness", "spelling", *PAPER])
    parser.add_argument("--options", default="{}", help="of each training, as JSON")
    arguments = parser.parse_args()
    for part in arguments.parts:
        if part in PAPER:
            published(part, arguments.options)
        else:
            {"exactness": exactness, "spelling": spelling}[part](arguments.data)


if __name__ == "__main__":
    main()
