"""Balanced accuracy of positive against negative, on words whose first four letters are new."""

import zlib
from functools import partial
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score

from models.arrays import unit_rows
from models.lexicon import discriminative, polarity, prototypes
from models.lexicon.task import DiscriminativeOptions, QuantisedOptions
from models.starters.catalogue import load_starter
from models.starters.recipes.common import data_parser, read_corpus
from models.starters.recipes.lexicon import read_word_lists
from models.training.run import Run
from models.vectors.hub import fetch_encoder
from models.vectors.task import DEFAULT_ENCODER

DRAWS = 10


class Remembered:
    """An encoder that meets each word once."""

    def __init__(self, encoder):
        self.encoder, self.seen = encoder, {}
        self.dimensions, self.seconds_per_word = encoder.dimensions, encoder.seconds_per_word

    def word_vectors(self, words):
        new = [word for word in words if word not in self.seen]
        self.seen.update(zip(new, self.encoder.word_vectors(new), strict=True))
        return np.array([self.seen[word] for word in words])


class TokenRows:
    """The mean of a word's rows in the encoder's first layer."""

    def __init__(self, encoder):
        self.encoder = encoder
        self.rows = encoder.network.module.get_input_embeddings().weight.detach().float().numpy()

    def word_vectors(self, words):
        ids = self.encoder.token_ids(words)
        return unit_rows(np.array([self.rows[word[1:-1]].mean(axis=0) for word in ids]))


def words_of(rows):
    return [row["word"] for row in rows]


def truth_of(rows):
    return np.array([row["state"] == "positive" for row in rows])


def centroid(vectors, train, test):
    known, truth = vectors.word_vectors(words_of(train)), truth_of(train)
    direction = unit_rows(known[truth].mean(axis=0)) - unit_rows(known[~truth].mean(axis=0))
    return vectors.word_vectors(words_of(test)) @ direction > 0


def logistic(vectors, train, test):
    model = LogisticRegression(class_weight="balanced", max_iter=1000)
    model.fit(vectors.word_vectors(words_of(train)), truth_of(train))
    return model.predict(vectors.word_vectors(words_of(test)))


def ours(method, options):
    def predict(vectors, train, test):
        run = Run(vectors=vectors, starter_vectors=lambda: load_starter("vectors"))
        scores = method(train, options, run).judge(words_of(test)).scores
        return scores[:, 1] > scores[:, 0]

    return predict


def splits_of(rows, folds):
    """Settings were chosen on thirds 1 and 2, so only third 0 of a public lexicon is tested."""
    rows = [{"word": row["word"], "state": row["state"]} for row in rows]
    rows = [rows[row] for row in np.random.default_rng(0).permutation(len(rows))]
    third = [zlib.crc32(row["word"][:4].encode()) % 3 for row in rows]
    parts, told = list(zip(rows, third, strict=True)), f"{polarity.GOOD} {polarity.BAD}".split()
    return [
        (
            [row for row, part in parts if part != fold][:4000],
            [row for row, part in parts if part == fold and row["word"] not in told],
        )
        for fold in folds
    ]


def few(splits, count):
    drawn = []
    for draw in range(DRAWS):
        train, test = splits[draw % len(splits)]
        truth, choose = truth_of(train), np.random.default_rng(draw).choice
        rows = [choose(np.flatnonzero(side), count, replace=False) for side in (truth, ~truth)]
        drawn.append(([train[row] for row in np.concatenate(rows)], test))
    return drawn


def report(lexicons, name, predict, vectors, reduce=lambda splits: splits):
    def accuracy(train, test):
        return 100 * balanced_accuracy_score(truth_of(test), predict(vectors, train, test))

    cells = [np.mean([accuracy(*split) for split in reduce(splits)]) for splits in lexicons]
    print(f"| {name} | {' | '.join(f'{cell:.1f}' for cell in cells)} |", flush=True)


def main(data, bfloat16):
    lists = Path(__file__).with_name
    lexicons = [
        splits_of(read_corpus(data, "lexicon/en-vader"), [0]),
        splits_of(read_corpus(data, "lexicon/sv-afinn"), [0]),
        splits_of(read_word_lists(lists("lexicon_ru.txt")), [0, 1, 2]),
    ]
    encoder = fetch_encoder(DEFAULT_ENCODER)
    encoder.network.module.to(torch.bfloat16 if bfloat16 else torch.float32)
    starter, tokens, whole = load_starter("vectors"), TokenRows(encoder), Remembered(encoder)
    default, show = ours(discriminative.train, DiscriminativeOptions()), partial(report, lexicons)

    print("| Vectors, method | English | Swedish | Russian |\n|---|---|---|---|")
    for name, vectors in (("Token rows", tokens), ("Starter", starter), ("Encoder", whole)):
        show(f"{name}, centroid", centroid, vectors)
        show(f"{name}, logistic regression", logistic, vectors)
    show("Starter, `discriminative`", default, starter)
    show("Encoder, `discriminative`", default, whole)
    alone = ours(discriminative.train, DiscriminativeOptions(add_starter=False))
    show("Encoder, `discriminative` without the starter", alone, whole)
    for count in (10, 50):
        for name, predict in (("centroid", centroid), ("`discriminative`", default)):
            show(f"Starter, {count} a state, {name}", predict, starter, partial(few, count=count))
    early = ours(prototypes.train_quantised, QuantisedOptions(late_epochs=0))
    show("Starter, `quantised`, no late phase", early, starter)
    for distance in ("divergence", "divergence-cosine", "l1-cosine"):
        late = ours(prototypes.train_quantised, QuantisedOptions(distance=distance))
        show(f"Starter, `quantised`, `{distance}`", late, starter)

    neutral, shares = read_word_lists(lists("lexicon_neutral.txt")), []
    for language, ((train, test), *_) in zip(("en", "sv", "ru"), lexicons, strict=True):
        lexicon = discriminative.train(train, DiscriminativeOptions(), Run(vectors=starter))
        plain = [row for row in neutral if row["state"] == language]
        shares.append([np.mean(lexicon.judge(words_of(rows)).best < 0) for rows in (plain, test)])
    for name, cells in zip(("neutral", "polar"), zip(*shares, strict=True), strict=True):
        print(f"| Null for {name} words | {' | '.join(f'{cell:.0%}' for cell in cells)} |")


if __name__ == "__main__":
    parser = data_parser(__doc__)
    parser.add_argument("--bfloat16", action="store_true", help="faster on some processors")
    main(**vars(parser.parse_args()))
