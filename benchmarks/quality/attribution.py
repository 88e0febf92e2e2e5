"""Measure attribution, and how often a stranger is named, on sets that nothing was fitted to."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from models.choice import Choice
from models.collection.attribution import attribute
from models.collection.candidates import of_candidates
from models.starters.catalogue import task_starters
from models.starters.recipes.common import data_parser, read_corpus

Known = Mapping[str, Sequence[str]]
TEXT_WORDS = 500
# Each corpus, its numbers of candidates, and how many times they are drawn. None is all.
SEARCHES = (
    ("en-blogs", None, 1),
    ("en-blogs", 150, 2),
    ("en-blogs", 20, 18),
    ("en-blogs", 3, 80),
    ("en-git-commits", 20, 6),
    ("en-reddit-stories", 20, 6),
    ("en-fanfic", 20, 6),
    ("es-fanfic", 20, 6),
    ("pt-eltec", 5, 20),
    ("fr-eltec", 5, 20),
)
HEADER = (
    "| Set | Candidates | SVM first | First | Named rightly | Named wrongly | Strangers named |\n"
    + "|---" * 7
    + "|"
)


def starters() -> Choice[Any]:
    return Choice(None, task_starters("authorship"))


def by_author(rows: Iterable[Mapping[str, Any]]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for row in rows:
        found[row["author"]].append(row["text"])
    return dict(found)


def held_out(rows: Iterable[Mapping[str, Any]]) -> tuple[Known, dict[str, str]]:
    """Take each author's questioned text from their last works, and leave those works out."""
    known, questioned = {}, {}
    for author, works in by_author(rows).items():
        words: list[str] = []
        while works and len(words) < TEXT_WORDS:
            words += works.pop().split()
        if sum(len(work.split()) for work in works) >= TEXT_WORDS:
            known[author], questioned[author] = works, " ".join(words[:TEXT_WORDS])
    return known, questioned


def answers(known: Known, texts: Iterable[str]) -> list[dict[str, Any]]:
    return attribute(of_candidates(starters(), known)[1], list(texts))


def svm_answers(known: Known, texts: Sequence[str]) -> list[str]:
    """The usual baseline: a linear SVM on TF-IDF of character 3-grams."""
    grams = TfidfVectorizer(analyzer="char", ngram_range=(3, 3), sublinear_tf=True)
    taught = grams.fit_transform([text for own in known.values() for text in own])
    names = [name for name, own in known.items() for _ in own]
    return LinearSVC(class_weight="balanced").fit(taught, names).predict(grams.transform(texts))


def outcomes(known: Known, texts: Sequence[tuple[str, str]], peer: bool) -> dict[str, list[bool]]:
    found = defaultdict(list)
    for (author, _), result in zip(texts, answers(known, (text for _, text in texts)), strict=True):
        if author in known:
            found["first"].append([r["author"] for r in result["ranking"]] == [author])
            found["rightly"].append(result["author"] == author)
            found["wrongly"].append(result["author"] not in (author, None))
        else:
            found["strangers"].append(result["author"] is not None)
    if peer:
        authors, own = zip(*(pair for pair in texts if pair[0] in known), strict=True)
        found["peer"] = list(np.array(authors) == svm_answers(known, own))
    return found


def report(name: str, size: int, parts: Sequence[Mapping[str, list[bool]]]) -> None:
    columns = ("peer", "first", "rightly", "wrongly", "strangers")
    pooled = [[value for part in parts for value in part[column]] for column in columns]
    cells = (f"{np.mean(values):.1%}" if values else "" for values in pooled)
    print(f"| {name} | {size} | {' | '.join(cells)} |", flush=True)


def searches(data: Path, peer: bool) -> None:
    """As many strangers as candidates are asked about, where the corpus has them."""
    for corpus, size, draws in SEARCHES:
        known, questioned = held_out(read_corpus(data, f"authorship/{corpus}"))
        random, size, parts = np.random.default_rng(0), size or len(known), []
        for _ in range(draws):
            drawn = random.permutation(list(known))[: 2 * size].tolist()
            texts = [(name, questioned[name]) for name in drawn]
            parts.append(outcomes({name: known[name] for name in drawn[:size]}, texts, peer))
        report(corpus, size, parts)


def newswire(data: Path, peer: bool) -> None:
    rows = read_corpus(data, "authorship/en-newswire")
    known = by_author(row for row in rows if row["split"] == "train")
    texts = [(row["author"], row["text"]) for row in rows if row["split"] == "test"]
    for size in (25, 20):
        report("en-newswire", size, [outcomes(dict([*known.items()][:size]), texts, peer)])


def federalist(data: Path, _: bool) -> None:
    papers = by_author(read_corpus(data, "authorship/federalist"))
    for asked, names in (
        ("disputed", ("Hamilton", "Madison", "Jay")),
        ("disputed", ("Hamilton", "Madison")),
        ("Jay", ("Hamilton", "Madison")),
        ("Madison", ("Hamilton", "Jay")),
        ("Hamilton", ("Madison", "Jay")),
    ):
        found = answers({name: papers[name] for name in names}, papers[asked])
        print(f"{asked}, among {names}:", Counter(result["author"] for result in found))


def main() -> None:
    parts: dict[str, Callable[[Path, bool], None]] = {
        part.__name__: part for part in (searches, newswire, federalist)
    }
    parser = data_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--peer", action="store_true", help="run the SVM too")
    arguments = parser.parse_args()
    print(HEADER)
    for name in arguments.only:
        parts[name](arguments.data, arguments.peer)


if __name__ == "__main__":
    main()
