"""Print the tables of docs/labels.md, and those on your own labels in docs/reproductions.md."""

import json
import random
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import balanced_accuracy_score, f1_score, mean_squared_error
from sklearn.svm import LinearSVC

from benchmarks.quality.informativeness import column, heading, show, tfidf_pipeline
from models.informativeness.evaluation import evaluate
from models.informativeness.examples import read_examples
from models.informativeness.fused.training import train
from models.informativeness.options import FusedOptions
from models.starters.catalogue import load_starter
from models.starters.recipes.common import data_parser, read_corpus
from models.task import Row
from models.training.run import Run
from models.training.splits import hold_out

SHOTS = 16
DRAWS = 5
TESTED_ROWS = 600
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WHOLE = (
    "classification/trec",
    "classification/banking77",
    "informativeness/es-teasers",
    "informativeness/id-clickid",
    "informativeness/pt-articles",
)


def fit(rows: list[Row]) -> tuple[Any, Run]:
    run = Run(vectors=load_starter("vectors"))
    return train(rows, FusedOptions(), run), run


def split(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """Hold out a fifth."""
    examples, sides = read_examples(rows), ([], [])
    held = hold_out(examples.labels, examples.units, 0.2, seed=1)
    for position, side in zip(examples.positions, held.tolist(), strict=True):
        sides[side].append(rows[position])
    return sides


def tfidf(training: list[Row], testing: list[Row]) -> tuple[Any, Any]:
    vectoriser = tfidf_pipeline()[0]
    fitted = vectoriser.fit_transform(column(training, "text"))
    return fitted, vectoriser.transform(column(testing, "text"))


def peer_accuracy(estimator: Any, inputs: tuple[Any, Any], *sides: list[Row]) -> float:
    training, testing = (column(rows, "label") for rows in sides)
    return balanced_accuracy_score(testing, estimator.fit(inputs[0], training).predict(inputs[1]))


def few_row_tasks(data: Path) -> dict[str, list[Row]]:
    def relabelled(name: str, label: Callable[[Any], str | None]) -> list[Row]:
        rows = ({"text": row["text"][:250], "label": label(row)} for row in read_corpus(data, name))
        return [row for row in rows if row["label"]]

    def sentiment(row: Any) -> str | None:
        return None if abs(row["rating"]) < 0.8 else ("negative", "positive")[row["rating"] > 0]

    return {
        "News topics": relabelled("informativeness/en-broadcaster", lambda row: row["topic"]),
        "Film sentiment": relabelled("lexicon/en-rated-films", sentiment),
        "Question types": relabelled("classification/trec", lambda row: row["label"]),
        "Intents": relabelled("classification/banking77", lambda row: row["label"]),
    }


def few(data: Path) -> None:
    from sentence_transformers import SentenceTransformer

    encoder, means = SentenceTransformer(ENCODER, device="cpu"), []
    heading("Task", "Labels", "TF-IDF", "MiniLM", "`fused`", "`fused`, labels numbered")
    for name, rows in few_row_tasks(data).items():
        by_label, chance, found = defaultdict(list), random.Random(1), []
        for row in rows:
            by_label[row["label"]].append(row)
        size = SHOTS + max(TESTED_ROWS // len(by_label), 10)
        pools = [chance.sample(own, min(size, len(own))) for own in by_label.values()]
        texts = [row["text"] for pool in pools for row in pool]
        vectors = dict(zip(texts, encoder.encode(texts), strict=True))
        numbers = {label: str(number) for number, label in enumerate(by_label)}
        for _ in range(DRAWS):
            for pool in pools:
                chance.shuffle(pool)
            parts = slice(SHOTS), slice(SHOTS, None)
            sides = [[row for pool in pools for row in pool[part]] for part in parts]
            embedded = [[vectors[row["text"]] for row in side] for side in sides]
            numbered = [[row | {"label": numbers[row["label"]]} for row in side] for side in sides]
            found.append(
                [
                    peer_accuracy(LinearSVC(), tfidf(*sides), *sides),
                    peer_accuracy(LogisticRegression(C=10, max_iter=500), embedded, *sides),
                    *(evaluate(fit(a)[0], b)["balanced_accuracy"] for a, b in (sides, numbered)),
                ]
            )
        means.append(np.mean(found, axis=0))
        show(name, str(len(by_label)), *means[-1])
    show("Mean", "", *np.mean(means, axis=0))


def whole(data: Path) -> None:
    heading("Corpus", "Rows", "TF-IDF", "`fused`")
    for name in WHOLE:
        sides = split(rows := read_corpus(data, name))
        peer = peer_accuracy(LinearSVC(class_weight="balanced"), tfidf(*sides), *sides)
        ours = evaluate(fit(sides[0])[0], sides[1])["balanced_accuracy"]
        show(name.partition("/")[2], f"{len(rows):,}", peer, ours)


def flips(data: Path) -> None:
    heading("Corpus", "Accuracy", "In the first 2% of the list", "In the first 4%")
    for name in ("informativeness/en-headlines", *WHOLE):
        chance, rows = random.Random(0), read_corpus(data, name)
        rows = chance.sample(rows, min(len(rows), 20_000))
        labels = set(column(rows, "label"))
        flipped = set(chance.sample(range(len(rows)), len(rows) // 50))
        for position in flipped:
            rows[position]["label"] = chance.choice(sorted(labels - {rows[position]["label"]}))
        _, run = fit(rows)
        found = np.cumsum([position in flipped for position, _ in run.results]) / len(flipped)
        shares = (found[times * len(flipped) - 1] for times in (1, 2))
        show(name.partition("/")[2], run.metrics["accuracy"], *shares)


def scores(data: Path) -> None:
    posts = read_corpus(data, "informativeness/en-webis17")
    sides = split([{"text": row["text"], "score": str(row["score"])} for row in posts])
    known, wanted = (list(map(float, column(rows, "score"))) for rows in sides)
    fitted, asked = tfidf(*sides)
    peer = mean_squared_error(wanted, Ridge(alpha=5).fit(fitted, known).predict(asked))
    ours = evaluate(fit(sides[0])[0], sides[1])["mean_squared_error"]
    heading("Corpus", "Measure", "TF-IDF", "`fused`")
    show("en-webis17", "Mean squared error", f"{peer:.4f}", f"{ours:.4f}")


def tags(data: Path) -> None:
    """The peer's thresholds are the best on a tenth of the training rows."""
    comments = read_corpus(data, "classification/goemotions")
    sides = [[row for row in comments if row["split"] == part] for part in ("train", "dev")]
    (fitted, asked), cut, found = tfidf(*sides), len(sides[0]) // 10, []
    for tag in sorted({tag for row in comments for tag in row["label"]}):
        known, wanted = (np.array([tag in row["label"] for row in side]) for side in sides)
        model = LinearSVC(C=0.1).fit(fitted[cut:], known[cut:])
        margins = model.decision_function(fitted[:cut])
        bar = max(np.linspace(-1, 0, 21), key=lambda bar: f1_score(known[:cut], margins > bar))
        found.append(f1_score(wanted, model.decision_function(asked) > bar))
    training, testing = (
        [{"text": row["text"], "labels": json.dumps(row["label"])} for row in side]
        for side in sides
    )
    ours = evaluate(fit(training)[0], testing)["macro_f1"]
    heading("Corpus", "Measure", "TF-IDF", "`fused`")
    show("goemotions", "Macro F1", f"{np.mean(found):.3f}", f"{ours:.3f}")


def main() -> None:
    tables = {table.__name__: table for table in (few, whole, flips, scores, tags)}
    parser = data_parser(__doc__)
    parser.add_argument("--tables", nargs="+", choices=tables, default=list(tables))
    arguments = parser.parse_args()
    for name in arguments.tables:
        tables[name](arguments.data)


if __name__ == "__main__":
    main()
