"""Print the tables of docs/informativeness.md."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, get_args

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline, make_union

from benchmarks.harness import resident_megabytes
from models.arrays import FloatArray
from models.informativeness.examples import read_examples
from models.informativeness.fused import training as fused_training
from models.informativeness.fused.augmentation import lower_case, title_case
from models.informativeness.fused.corpus import EMBEDDED_ROWS
from models.informativeness.options import (
    FinetuneOptions,
    FusedOptions,
    PaperClassifier,
    View,
    WienerOptions,
)
from models.informativeness.predictions import predict
from models.informativeness.tokens import headlines
from models.informativeness.wiener import training as wiener_training
from models.starters.catalogue import load_starter
from models.starters.recipes import informativeness as recipe
from models.starters.recipes.common import data_parser, read_corpus
from models.task import Metrics, Row
from models.training.metrics import classification_metrics
from models.training.run import Run
from models.wiener.features import paper_features

LABELS = ["informative", "uninformative"]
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
    for fold in range(recipe.FOLDS):
        training, testing = (side[""] for side in recipe.split({"": rows}, fold))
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


def starter(data: Path) -> None:
    corpora, vectors = recipe.read_corpora(data), load_starter("vectors")
    tested, chances = defaultdict(list), defaultdict(list)
    for fold in range(recipe.FOLDS):
        training, testing = recipe.split(corpora, fold)
        model = recipe.build(training, vectors)
        for name, rows in testing.items():
            tested[name] += rows
            for recase in (str, title_case, lower_case):
                texts = column(rows, "text")
                texts = [
                    recase(start) + "\n" * (recase is not str) + text[len(start) :]
                    for text, start in zip(texts, headlines(texts), strict=True)
                ]
                chances[name, recase].append(predict(model, texts, None))
    heading(
        "Corpus",
        "Starter",
        "Wrong and over 0.9",
        "Nulls",
        "Informative: as written, Title Case",
        "Uninformative: as written, lower case",
    )
    for name, rows in tested.items():
        plain, titled, lowered = (
            score(rows, np.vstack(chances[name, recase]))
            for recase in (str, title_case, lower_case)
        )
        recalls = (
            ", ".join(f"{100 * found['labels'][label]['recall']:.1f}" for found in (plain, changed))
            for label, changed in zip(LABELS, (titled, lowered), strict=True)
        )
        accuracy, nulls = plain["balanced_accuracy"], str(plain["unanswered"])
        show(name, accuracy, plain["confident_errors"], nulls, *recalls)


def across(data: Path) -> None:
    """Test on corpora that had no part in the training."""
    corpora, model = recipe.read_corpora(data), load_starter("informativeness")
    wire = [row["text"] for row in read_corpus(data, "authorship/en-newswire")[::5]]
    portuguese = read_corpus(data, "informativeness/pt-articles")[::10]
    heading("Test", "Ours", "TF-IDF")
    found = predict(model, wire, None), peer(corpora["en-articles"])(wire)
    show("Starter: Reuters stories called informative", *(np.mean(f[:, 0] > 0.5) for f in found))
    texts = column(portuguese, "text")
    found = predict(model, texts, "es"), peer(corpora["es-teasers"])(texts)
    show(
        "Starter, told `es`, on pt-articles",
        *(score(portuguese, f)["balanced_accuracy"] for f in found),
    )
    articles = corpora["en-articles"]
    texts = headlines(column(articles, "text"))
    fits = ours(fused_training.train, FusedOptions()), peer
    accuracies = (
        score(articles, fit(corpora["en-headlines"])(texts))["balanced_accuracy"] for fit in fits
    )
    show("Trained on en-headlines, on the headlines of en-articles", *accuracies)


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
    for name in (*recipe.CORPORA, "pt-articles"):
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
    tables = {
        table.__name__: table for table in (million, paper, starter, across, trained, finetune)
    }
    parser = data_parser(__doc__)
    parser.add_argument("--tables", nargs="+", choices=tables, default=list(tables))
    arguments = parser.parse_args()
    for name in arguments.tables:
        tables[name](arguments.data)


if __name__ == "__main__":
    main()
