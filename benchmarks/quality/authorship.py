"""Measure authorship on authors that the model has not seen, beside its peers."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import adjusted_rand_score
from sklearn.svm import LinearSVC

from models.arrays import Array, unit_rows
from models.authorship.a2d import training as a2d_training
from models.authorship.attribution import attribute
from models.authorship.clustering import cluster
from models.authorship.stylometric import training
from models.authorship.task import A2dOptions, StylometricOptions
from models.authorship.trials import auc, pair_metrics
from models.authorship.verification import verify
from models.choice import Choice, Versioned
from models.starters.catalogue import load_starter
from models.starters.recipes.authorship import CORPORA
from models.starters.recipes.common import data_parser, read_corpus
from models.training.run import Run

Rows = list[dict[str, Any]]
Pair = tuple[list[str], str, bool]
Encoder = Callable[[list[str]], Array]
FOLDS, PAIRS = 3, 500
HEADER = (
    "\n| Set | Pairs | PAN 4-grams | Cosine Delta | Ours | Decided | Wrong |\n" + "|---" * 7 + "|"
)


def named(model: Any) -> Choice[Any]:
    return Choice(Versioned("measured@1", "authorship", model))


def passage(text: str, words: int, random: np.random.Generator) -> str:
    """Cut from a random place; no word takes twelve characters on average."""
    start = random.integers(max(1, len(text) - 12 * words))
    return " ".join(text[start : start + 12 * words].split()[1 : words + 1])


def shelves(rows: Rows, words: int) -> list[list[str]]:
    """Give the long enough works of each author who has two or more."""
    found: dict[str, list[str]] = {}
    for row in rows:
        if len(row["text"].split(maxsplit=words)) > words:
            found.setdefault(row["author"], []).append(row["text"])
    return [works for works in found.values() if len(works) > 1]


def folds(rows: Rows) -> Iterator[tuple[Rows, Rows]]:
    authors = [
        name for name, works in Counter(r["author"] for r in rows).most_common() if works > 1
    ]
    for fold in range(FOLDS):
        held = set(authors[fold::FOLDS])
        yield [r for r in rows if r["author"] not in held], [r for r in rows if r["author"] in held]


def draw(rows: Rows, words: int, count: int) -> list[Pair]:
    """Half of the pairs are by one author, always from different works."""
    random, authors, pairs = np.random.default_rng(0), shelves(rows, words), []
    for same in [True, False] * (count // 2):
        one, other = (authors[i] for i in random.permutation(len(authors))[:2])
        first, second = random.permutation(len(one))[:2]
        texts = one[first], one[second] if same else other[random.integers(len(other))]
        pairs.append(([passage(texts[0], words, random)], passage(texts[1], words, random), same))
    return pairs


def peers(rows: Rows) -> list[Encoder]:
    """PAN's baseline (TF-IDF of 3,000 character 4-grams), and Cosine Delta on 500 words."""
    random = np.random.default_rng(0)
    sample = [passage(row["text"], 2000, random) for row in rows for _ in range(2)]
    grams = TfidfVectorizer(analyzer="char", ngram_range=(4, 4), max_features=3000).fit(sample)
    words = CountVectorizer(token_pattern=r"\w+", max_features=500).fit(sample)

    def rates(texts: list[str]) -> Array:
        return words.transform(texts).toarray() / [[len(text.split())] for text in texts]

    known = rates(sample)
    mean, spread = known.mean(axis=0), known.std(axis=0)
    return [
        lambda texts: grams.transform(texts).toarray(),
        lambda texts: unit_rows((rates(texts) - mean) / spread),
    ]


def score(model: Any, encoders: list[Encoder], pairs: list[Pair]) -> Array:
    """Give rows of: each peer's cosine, our probability, whether we decided, and the truth."""
    sides = ["\n".join(known) for known, _, _ in pairs], [text for _, text, _ in pairs]
    cosines = [(encode(sides[0]) * encode(sides[1])).sum(axis=1) for encode in encoders]
    results = [verify(named(model), known, text) for known, text, _ in pairs]
    ours = [(r["probability"] or 0.5, r["verdict"] != "undecided") for r in results]
    return np.column_stack([*cosines, ours, [same for _, _, same in pairs]])


def report(name: str, scored: Array) -> None:
    same = scored[:, 4] > 0
    figures = pair_metrics(scored[:, 2], same, scored[:, 3] > 0)
    areas = " | ".join(f"{auc(column, same):.3f}" for column in scored.T[:3])
    verdicts = f"{figures['decided']:.0%} | {figures['wrong']:.1%}"
    print(f"| {name} | {len(same):,} | {areas} | {verdicts} |", flush=True)


def unseen_authors(language: str, data: Path) -> None:
    scored: dict[int, list[Array]] = {2000: [], 500: []}
    for taught, held in folds(read_corpus(data, CORPORA[language])):
        model, encoders = training.train(taught, StylometricOptions(), Run()), peers(taught)
        for words, parts in scored.items():
            parts.append(score(model, encoders, draw(held, words, PAIRS)))
    print(HEADER)
    for words, parts in scored.items():
        report(f"{language}, {words:,} words", np.concatenate(parts))


def small_corpus(data: Path) -> None:
    """Train on 14 English novelists, then verify, attribute and cluster the other 19."""
    rows = read_corpus(data, CORPORA["en"])
    authors = sorted(name for name, works in by_author(rows).items() if len(works) > 1)
    taught = [row for row in rows if row["author"] in authors[:14]]
    model = training.train(taught, StylometricOptions(), Run())
    print(HEADER)
    pairs = draw([row for row in rows if row["author"] in authors[14:]], 2000, FOLDS * PAIRS)
    report("en, 2,000 words, trained on 14 authors", score(model, peers(taught), pairs))
    for group in authors[14:18], authors[18:24], authors[24:]:
        print(attribute_and_cluster(model, [row for row in rows if row["author"] in group]))


def attribute_and_cluster(model: Any, rows: Rows) -> str:
    """Every third author is a stranger; the others are candidates, with two works each."""
    random, authors = np.random.default_rng(0), shelves(rows, 2000)
    candidates = {str(i): works[1:3] for i, works in enumerate(authors) if i % 3 != 2}
    truth = np.repeat([str(i) if i % 3 != 2 else "None" for i in range(len(authors))], 10)
    texts = [passage(works[0], 2000, random) for works in authors for _ in range(10)]
    answers = np.array([str(r["author"]) for r in attribute(named(model), candidates, texts)[1]])
    right, strangers = answers == truth, truth == "None"
    works = [(i, work) for i, shelf in enumerate(authors) for work in shelf[:5]]
    groups = cluster(named(model), [work for _, work in works])["groups"]
    return (
        f"{right[~strangers].mean():.0%} attributed to the right one of {len(candidates)}, "
        f"{(answers[~strangers] == 'None').mean():.0%} to none; {right[strangers].mean():.0%} of "
        f"strangers refused; adjusted Rand index of {len(works)} clustered works "
        f"{adjusted_rand_score([i for i, _ in works], groups):.2f}"
    )


def other_genres(data: Path) -> None:
    print(HEADER)
    model, encoders = load_starter("authorship-en"), peers(read_corpus(data, CORPORA["en"]))
    for name in ("pan14-en-novels", "pan14-en-essays"):
        rows = read_corpus(data, f"authorship/{name}")
        report(name, score(model, encoders, [(r["known"], r["unknown"], r["same"]) for r in rows]))
    for name, words in ("en-newswire", 500), ("federalist", 1500):
        rows = read_corpus(data, f"authorship/{name}")
        signed = [row for row in rows if row["author"] not in ("joint", "disputed")]
        report(f"{name}, {words:,} words", score(model, encoders, draw(signed, words, 300)))


def by_author(rows: Rows) -> dict[str, list[str]]:
    names = sorted({row["author"] for row in rows})
    return {name: [row["text"] for row in rows if row["author"] == name] for name in names}


def attribution(data: Path) -> None:
    choice = named(load_starter("authorship-en"))

    def answers(candidates: dict[str, list[str]], texts: list[str]) -> Array:
        return np.array([str(r["author"]) for r in attribute(choice, candidates, texts)[1]])

    papers = by_author(read_corpus(data, "authorship/federalist"))
    for names in ("Hamilton", "Madison", "Jay"), ("Hamilton", "Madison"):
        candidates = {name: papers[name] for name in names}
        print(
            f"Disputed, among {names}:", Counter(answers(candidates, papers["disputed"]).tolist())
        )
    print("Jay's papers, without Jay:", Counter(answers(candidates, papers["Jay"]).tolist()))

    rows = read_corpus(data, "authorship/en-newswire")
    taught, held = ([r for r in rows if r["split"] == split] for split in ("train", "test"))
    texts, truth = [r["text"] for r in held], np.array([r["author"] for r in held])
    grams = TfidfVectorizer(analyzer="char", ngram_range=(3, 3), sublinear_tf=True)
    svm = LinearSVC().fit(
        grams.fit_transform([r["text"] for r in taught]), [r["author"] for r in taught]
    )
    theirs, ours = svm.predict(grams.transform(texts)), answers(by_author(taught), texts)
    print(
        f"Newswire errors: SVM {(theirs != truth).mean():.1%}, ours {(ours != truth).mean():.1%}, "
        f"counting {(ours == 'None').mean():.1%} given to none"
    )
    fewer = dict(list(by_author(taught).items())[:20])
    refused = answers(fewer, texts)[~np.isin(truth, list(fewer))] == "None"
    print(f"Newswire, five authors left out of the candidates: {refused.mean():.0%} refused")


def pen_names(data: Path) -> None:
    books = read_corpus(data, "authorship/irving") + read_corpus(data, CORPORA["en"])[:30]
    groups = cluster(named(load_starter("authorship-en")), [b["text"] for b in books])["groups"]
    for book, group in zip(books, groups, strict=True):
        if group in groups[:3]:
            print(f"Group {group}: {book.get('signed', book['author'])}, {book['work']}")


def a2d(data: Path) -> None:
    print(HEADER)
    taught, held = next(folds(read_corpus(data, CORPORA["en"])))
    network, encoders = a2d_training.train(taught, A2dOptions(), Run()), peers(taught)
    default = training.train(taught, StylometricOptions(), Run())
    for words in (2000, 10_000):
        pairs = draw(held, words, 60)
        report(f"a2d, {words:,} words", score(network, encoders, pairs))
        report(f"stylometric, {words:,} words", score(default, encoders, pairs))


def main() -> None:
    parts: dict[str, Callable[[Path], None]] = {
        **{language: partial(unseen_authors, language) for language in CORPORA},
        **{f.__name__: f for f in (other_genres, attribution, small_corpus, pen_names, a2d)},
    }
    parser = data_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments.data)


if __name__ == "__main__":
    main()
