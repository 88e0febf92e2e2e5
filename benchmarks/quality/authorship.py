"""Measure authorship on authors and genres that the model has not seen, beside its peers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import adjusted_rand_score

from benchmarks.quality.authorship_peers import CosineDelta, LambdaG
from models.arrays import Array
from models.authorship.a2d import training as a2d_training
from models.authorship.backgrounds import BackgroundTexts
from models.authorship.clustering import cluster
from models.authorship.corpus import read_works
from models.authorship.stylometric import training
from models.authorship.task import A2dOptions, StylometricOptions
from models.authorship.trials import auc, pair_metrics
from models.authorship.verification import verify
from models.choice import Choice, Versioned
from models.starters.catalogue import load_starter
from models.starters.recipes.authorship import LANGUAGES, corpora_of, read_genres, refitted
from models.starters.recipes.common import data_parser, read_corpus
from models.training.run import Run

Rows = list[dict[str, Any]]
Pair = tuple[list[str], str, bool]
NOVELS = "authorship/en-novels"
FOLDS = 3
# Of each set, in all folds together.
PAIRS = 900
BACKGROUND_TEXTS = 100
# No starter was trained on these, and each goes to the starter that is named.
UNSEEN_GENRES = {
    "en-blogs": "en",
    "en-reddit-stories": "en",
    "en-fanfic": "en",
    "en-git-commits": "en",
    "en-newswire": "en",
    "es-fanfic": "es",
    "fr-eltec": "any",
    "pt-eltec": "any",
}
HEADER = (
    "\n| Set | Pairs | Cosine Delta | LambdaG | AUC | Decided | Wrong | Cllr "
    "| With `background`: AUC | Decided | Wrong | Cllr |\n" + "|---" * 12 + "|"
)


@dataclass(frozen=True)
class Fold:
    model: Any
    pairs: list[Pair]
    # Texts of the pairs' genre by other authors: the peers' reference, and our background.
    others: list[str]


def named(model: Any) -> Choice[Any]:
    return Choice(Versioned("measured@1", "authorship", model))


def shelves(rows: Rows, words: int) -> list[list[str]]:
    """Give the long enough works of each author who has two or more."""
    found: dict[str, list[str]] = {}
    for row in rows:
        if len(row["text"].split(maxsplit=words)) > words:
            found.setdefault(row["author"], []).append(row["text"])
    return [works for works in found.values() if len(works) > 1]


def folds(rows: Rows, count: int = FOLDS) -> Iterator[tuple[Rows, Rows]]:
    counts = Counter(row["author"] for row in rows)
    authors = sorted(name for name, works in counts.items() if works > 1)
    for fold in range(count):
        held = set(authors[fold::count])
        yield [r for r in rows if r["author"] not in held], [r for r in rows if r["author"] in held]


def of_genre(rows: Rows, genre: str) -> Rows:
    return [row for row in rows if row["genre"] == genre]


def passages_by_author(rows: Rows, words: int) -> list[list[list[str]]]:
    """Cut up to six passages from each work, first joining an author's that are too short."""
    found: dict[str, list[list[str]]] = defaultdict(list)
    waiting: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        own = waiting[row["author"]]
        own += row["text"].split()
        if len(own) >= words:
            count = min(6, len(own) // words)
            starts = (2 * np.arange(count) + 1) * len(own) // (2 * count) - words // 2
            found[row["author"]].append([" ".join(own[at : at + words]) for at in starts])
            own.clear()
    return list(found.values())


def draw(rows: Rows, words: int, count: int) -> list[Pair]:
    """Half of the pairs are by one author, always from different works. Authors count alike."""
    random, pairs = np.random.default_rng(0), []
    authors = [own[:8] for own in passages_by_author(rows, words) if len(own) > 1]

    def pick(options: Sequence[Any]) -> Any:
        return options[int(random.integers(len(options)))]

    for at in np.resize(random.permutation(len(authors)), count // 2 if len(authors) > 1 else 0):
        known, questioned = map(pick, pick(list(permutations(authors[at], 2))))
        other = authors[(at + random.integers(1, len(authors))) % len(authors)]
        pairs += [([known], questioned, True), ([known], pick(pick(other)), False)]
    return pairs


def sample(rows: Rows, words: int) -> list[str]:
    """Take passages from the authors in turn."""
    ranked = [
        ((turn, number), text)
        for own in passages_by_author(rows, words)
        for number, work in enumerate(own)
        for turn, text in enumerate(work)
    ]
    return [text for _, text in sorted(ranked, key=lambda item: item[0])[:BACKGROUND_TEXTS]]


def fold_of(model: Any, others: Rows, held: Rows, words: int, count: int = PAIRS // FOLDS) -> Fold:
    return Fold(model, draw(held, words, count), sample(others, words))


def score(fold: Fold) -> Array:
    """Give rows of: the truth, each peer's score, and twice our probability and if we decided."""
    peers = CosineDelta(fold.others), LambdaG(fold.others)
    backgrounds = [None, BackgroundTexts(fold.others)]
    if not getattr(fold.model, "background_odds", None):
        backgrounds[1] = None
    rows = []
    for known, questioned, same in fold.pairs:
        row = [same, *(peer.score("\n".join(known), questioned) for peer in peers)]
        for background in backgrounds:
            result = verify(named(fold.model), known, questioned, background=background)
            row += [result["probability"] or 0.5, result["verdict"] != "undecided"]
        rows.append(row)
    return np.array(rows, np.float64).reshape(-1, 7)


def report(name: str, parts: list[Fold]) -> None:
    scored = np.concatenate(list(map(score, parts)))
    same = scored[:, 0] > 0
    cells = [f"{len(same):,}", *(f"{auc(column, same):.3f}" for column in scored.T[1:3])]
    for chances, decided in (scored.T[3:5], scored.T[5:7]):
        found = pair_metrics(chances, same, decided > 0)
        cells += ["{auc:.3f} | {decided:.0%} | {wrong:.1%} | {cllr:.2f}".format(**found)]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def unseen_genres(data: Path) -> None:
    print(HEADER)
    for name, language in UNSEEN_GENRES.items():
        model, rows = load_starter(f"authorship-{language}"), read_genres(data, [name])
        report(name, [fold_of(model, *split, 500) for split in folds(rows)])


def unseen_authors(language: str, data: Path) -> None:
    """Fit the starter's space without each third of the authors. Its calibration is kept."""
    rows = read_genres(data, corpora_of(language))
    parts: dict[str, list[Fold]] = defaultdict(list)
    for taught, held in folds(rows):
        model = refitted(language, read_works(taught))
        for genre in corpora_of(language):
            split = of_genre(taught, genre), of_genre(held, genre)
            for words in (500, 2000) if genre in ("en-novels", "ru-prose") else (500,):
                parts[f"{genre}, {words:,} words"].append(fold_of(model, *split, words))
    print(HEADER)
    for name, found in parts.items():
        report(name, found)


def pan(data: Path) -> None:
    """The other half of the problems gives the background, which may share their authors."""
    print(HEADER)
    for name in ("pan14-en-novels", "pan14-en-essays"):
        rows, parts = read_corpus(data, f"authorship/{name}"), []
        for own, others in (rows[::2], rows[1::2]), (rows[1::2], rows[::2]):
            pairs = [(row["known"], row["unknown"], row["same"]) for row in own]
            background = [row["unknown"] for row in others]
            parts.append(Fold(load_starter("authorship-en"), pairs, background))
        report(name, parts)


def mixed_training(data: Path) -> None:
    """Train on four genres pooled, with and without their names, and verify within each."""
    genres = ("en-blogs", "en-stackexchange", "en-opensource-com", "en-peps")
    taught, held = next(folds(read_genres(data, genres)))
    for label, rows in ("named", taught), ("unnamed", [row | {"genre": ""} for row in taught]):
        run = Run()
        model = training.train(rows, StylometricOptions(), run)
        print(f"\nGenres {label}; the job reports {run.metrics['held_out']['500']}\n{HEADER}")
        for genre in genres:
            split = of_genre(taught, genre), of_genre(held, genre)
            report(genre, [fold_of(model, *split, 500)])


def clustering(data: Path) -> None:
    """Cluster four passages by each of ten authors, with and without a background."""
    for name, language in UNSEEN_GENRES.items():
        choice, indices = named(load_starter(f"authorship-{language}")), []
        for others, held in folds(read_genres(data, [name]), 2):
            authors = [own[:4] for own in passages_by_author(held, 500) if len(own) > 2][:10]
            truth = [number for number, own in enumerate(authors) for _ in own]
            texts = [work[0] for own in authors for work in own]
            found = (
                cluster(choice, texts, b) for b in (None, BackgroundTexts(sample(others, 500)))
            )
            indices.append([adjusted_rand_score(truth, one["groups"]) for one in found])
        print(
            name,
            "adjusted Rand index {:.2f}, with a background {:.2f}".format(*np.mean(indices, 0)),
        )


def small_corpus(data: Path) -> None:
    """Train on 14 English novelists, then verify and cluster the other 19."""
    rows = read_corpus(data, NOVELS)
    authors = sorted(name for name, works in by_author(rows).items() if len(works) > 1)
    taught = [row for row in rows if row["author"] in authors[:14]]
    held = [row for row in rows if row["author"] in authors[14:]]
    model = training.train(taught, StylometricOptions(), Run())
    print(HEADER)
    report("en, 2,000 words, trained on 14 authors", [fold_of(model, taught, held, 2000, PAIRS)])
    for group in authors[14:18], authors[18:24], authors[24:]:
        print(cluster_works(model, [row for row in rows if row["author"] in group]))


def cluster_works(model: Any, rows: Rows) -> str:
    works = [(i, work) for i, shelf in enumerate(shelves(rows, 2000)) for work in shelf[:5]]
    groups = cluster(named(model), [work for _, work in works])["groups"]
    index = adjusted_rand_score([i for i, _ in works], groups)
    return f"Adjusted Rand index of {len(works)} clustered works: {index:.2f}"


def by_author(rows: Rows) -> dict[str, list[str]]:
    names = sorted({row["author"] for row in rows})
    return {name: [row["text"] for row in rows if row["author"] == name] for name in names}


def pen_names(data: Path) -> None:
    books = read_corpus(data, "authorship/irving") + read_corpus(data, NOVELS)[:30]
    groups = cluster(named(load_starter("authorship-en")), [b["text"] for b in books])["groups"]
    for book, group in zip(books, groups, strict=True):
        if group in groups[:3]:
            print(f"Group {group}: {book.get('signed', book['author'])}, {book['work']}")


def a2d(data: Path) -> None:
    print(HEADER)
    taught, held = next(folds(read_corpus(data, NOVELS)))
    network = a2d_training.train(taught, A2dOptions(), Run())
    default = training.train(taught, StylometricOptions(), Run())
    for words in (2000, 10_000):
        for name, model in ("a2d", network), ("stylometric", default):
            report(f"{name}, {words:,} words", [fold_of(model, taught, held, words, 60)])


def main() -> None:
    others = (
        unseen_genres,
        pan,
        mixed_training,
        clustering,
        small_corpus,
        pen_names,
        a2d,
    )
    parts: dict[str, Callable[[Path], None]] = {
        **{language: partial(unseen_authors, language) for language in LANGUAGES},
        **{part.__name__: part for part in others},
    }
    parser = data_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments.data)


if __name__ == "__main__":
    main()
