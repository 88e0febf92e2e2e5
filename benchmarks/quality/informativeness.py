"""Print the informativeness tables of docs/reproductions.md."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import compress
from pathlib import Path
from typing import Any, get_args

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline, make_union

from benchmarks.harness import resident_megabytes
from models.arrays import FloatArray
from models.informativeness.checks import is_usable
from models.informativeness.examples import read_examples
from models.informativeness.fused import training as fused_training
from models.informativeness.fused.corpus import EMBEDDED_ROWS
from models.informativeness.options import (
    FinetuneOptions,
    FusedOptions,
    PaperClassifier,
    View,
    WienerOptions,
)
from models.informativeness.predictions import predict
from models.informativeness.wiener import training as wiener_training
from models.starters.catalogue import load_starter
from models.starters.recipes.common import data_parser, read_corpus
from models.task import Metrics, Row
from models.training.metrics import classification_metrics
from models.training.run import Run
from models.training.splits import assign_folds
from models.wiener.features import paper_features

LABELS = ["informative", "uninformative"]
CORPORA = ("ru-articles", "en-headlines", "en-articles", "es-teasers", "tr-teasers", "pt-articles")
FOLDS = 5
PUBLISHED = {"bayes": 78, "svm": 70, "knn": 70, "tree": 69, "qda": 75, "forest": 75}

Predict = Callable[[list[str]], FloatArray]


def tfidf_pipeline() -> Pipeline:
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2)
    regression = LogisticRegression(C=10, class_weight="balanced", solver="liblinear")
    return make_pipeline(make_union(words, letters), regression)


def column(rows: Sequence[Row], name: str) -> list[str]:
    return [row[name] for row in rows]


def peer(rows: list[Row]) -> Predict:
    return tfidf_pipeline().fit(column(rows, "text"), column(rows, "label")).predict_proba


def ours(train: Callable[..., Any], options: Any) -> Callable[[list[Row]], Predict]:
    def fit(rows: list[Row]) -> Predict:
        model = train(rows, options, Run(vectors=load_starter("vectors")))
        return lambda texts: predict(model, texts, None)

    return fit


def score(rows: Sequence[Row], chances: FloatArray) -> Metrics:
    truth = np.array([LABELS.index(row["label"]) for row in rows])
    return classification_metrics(LABELS, truth, chances)


def cross_validate(rows: list[Row], fit: Callable[[list[Row]], Predict]) -> Metrics:
    tested, chances = [], []
    rows = [row for row in rows if is_usable(row, "mark_links")]
    examples = read_examples(rows)
    folds = assign_folds(examples.labels, examples.units, FOLDS, seed=0)
    for fold in range(FOLDS):
        training, testing = (list(compress(rows, side)) for side in (folds != fold, folds == fold))
        tested += testing
        chances.append(fit(training)(column(testing, "text")))
    return score(tested, np.vstack(chances))


def show(*cells: str | float) -> None:
    written = (cell if isinstance(cell, str) else f"{100 * cell:.1f}" for cell in cells)
    print("|", " | ".join(written), "|", flush=True)


def heading(*names: str) -> None:
    print()
    show(*names)
    show(*["---"] * len(names))


def paper(data: Path) -> None:
    examples = read_examples(read_corpus(data, "informativeness/ru-articles"))
    features = paper_features(examples.texts, load_starter("vectors"))
    heading("`classifier`", "Published", "Here", "Deviation")
    for name in get_args(PaperClassifier):
        run = Run()
        wiener_training.fit_wiener(
            examples, features, WienerOptions(classifier=name, repeats=50), run
        )
        splits = run.metrics["repeated_splits"]
        show(name, str(PUBLISHED[name]), splits["mean_accuracy"], splits["deviation"])


def trained(data: Path) -> None:
    views = get_args(View)[1:]
    heading(
        "Corpus",
        "`wiener`",
        "TF-IDF",
        "`fused`",
        "Wrong and over 0.9",
        *(f"No {view}" for view in views),
    )
    for name in CORPORA:
        rows = read_corpus(data, f"informativeness/{name}")
        fits = [ours(wiener_training.train, WienerOptions(repeats=3)), peer]
        # Large sets of short texts use neither the Wiener features nor vectors.
        for without in (None, *views) if len(rows) <= EMBEDDED_ROWS else (None,):
            features = [view for view in get_args(View) if view != without]
            fits.append(ours(fused_training.train, FusedOptions(features=features)))
        found = [cross_validate(rows, fit) for fit in fits]
        accuracies = [metrics["balanced_accuracy"] for metrics in found]
        show(
            name,
            *accuracies[:3],
            found[2]["confident_errors"],
            *accuracies[3:] or [""] * len(views),
        )


def finetune(data: Path) -> None:
    from models.informativeness.finetune.training import train

    run = Run(vectors=load_starter("vectors"))
    train(read_corpus(data, "informativeness/es-teasers"), FinetuneOptions(), run)
    heading("Held-out rows", "`fused`", "Encoder alone", "`finetune`")
    parts = (
        run.metrics[f"{part}balanced_accuracy"] for part in ("fused_alone_", "encoder_alone_", "")
    )
    show(str(run.metrics["rows"]), *parts)


def million(data: Path) -> None:
    """Splice the halves of headlines into a million rows. This runs first, for a true peak."""
    chance, halves = random.Random(0), defaultdict(list)
    for name in ("en-headlines", "tr-teasers"):
        for row in read_corpus(data, f"informativeness/{name}"):
            middle = row["text"].find(" ", len(row["text"]) // 2)
            halves[name, row["label"]].append((row["text"][:middle], row["text"][middle:]))
    rows = [
        {"text": chance.choice(parts)[0] + chance.choice(parts)[1], "label": label}
        for (_, label), parts in halves.items()
        for _ in range(250_000)
    ]
    fused_training.train(rows, FusedOptions(), Run(vectors=load_starter("vectors")))
    heading("Rows", "Peak memory, with the rows themselves")
    show(f"{len(rows):,}", f"{resident_megabytes('self', 'VmHWM'):,.0f} MB")


def main() -> None:
    tables = {table.__name__: table for table in (million, paper, trained, finetune)}
    parser = data_parser(__doc__)
    parser.add_argument("--tables", nargs="+", choices=tables, default=list(tables))
    arguments = parser.parse_args()
    for name in arguments.tables:
        tables[name](arguments.data)


if __name__ == "__main__":
    main()
