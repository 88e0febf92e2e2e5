"""Balanced accuracy of `finetune` with 16 rows a label, beside `fused` and frozen encoders."""

import random
from collections import defaultdict

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score

from models.informativeness.finetune.training import train
from models.informativeness.limits import as_read
from models.informativeness.options import FinetuneOptions
from models.starters.catalogue import load_starter
from models.starters.recipes.common import data_parser, read_corpus
from models.training.run import Run
from models.vectors.encoder import for_serving
from models.vectors.hub import fetch_encoder
from models.vectors.task import DEFAULT_ENCODER

ROWS_PER_LABEL = 16
TEST_ROWS = 600
TASKS = {
    "topic": ("informativeness/en-broadcaster", lambda row: (row["text"][:250], row["topic"])),
    "sentiment": (
        "lexicon/en-rated-films",
        lambda row: abs(row["rating"]) >= 0.8 and (row["text"], str(row["rating"] > 0)),
    ),
    "question type": ("classification/trec", lambda row: (row["text"], row["label"])),
    "intent": ("classification/banking77", lambda row: (row["text"], row["label"])),
}


def draw(pairs, seed):
    """Give training and test pairs, with no text on both sides."""
    by_label = defaultdict(list)
    for text, label in random.Random(seed).sample(sorted(dict(pairs).items()), len(dict(pairs))):
        by_label[label].append((text, label))
    end = ROWS_PER_LABEL + TEST_ROWS // len(by_label)
    return (
        [pair for own in by_label.values() for pair in own[part]]
        for part in (slice(ROWS_PER_LABEL), slice(ROWS_PER_LABEL, end))
    )


def accuracies(pairs, seed, frozen):
    fitted, tested = draw(pairs, seed)
    (texts, labels), (unseen, truth) = zip(*fitted, strict=True), zip(*tested, strict=True)
    peer = LogisticRegression(C=10, max_iter=1000).fit(frozen.embed(texts), labels)
    rows = [{"text": text, "label": label} for text, label in fitted]
    model = train(rows, FinetuneOptions(seed=seed), Run(vectors=load_starter("vectors")))
    read = [as_read(text, model.cleaning) for text in unseen]
    ours = [np.take(each.labels, each.score(read).argmax(axis=1)) for each in (model.fused, model)]
    guesses = (peer.predict(frozen.embed(unseen)), *ours)
    return [100 * balanced_accuracy_score(truth, guess) for guess in guesses]


def main():
    parser = data_parser(__doc__)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    arguments = parser.parse_args()
    frozen, table = for_serving(fetch_encoder(DEFAULT_ENCODER), {}), []

    def show(name, figures):
        print(f"| {name} | {' | '.join(f'{x:.1f}' for x in np.mean(figures, 0))} |", flush=True)

    print("| Task | MiniLM, logistic regression | `fused` | `finetune` |\n|---|---|---|---|")
    for task in arguments.tasks:
        corpus, pair_of = TASKS[task]
        pairs = list(filter(None, map(pair_of, read_corpus(arguments.data, corpus))))
        figures = [accuracies(pairs, seed, frozen) for seed in arguments.seeds]
        show(task, figures)
        table += figures
    show("mean", table)


if __name__ == "__main__":
    main()
