"""Models of your own labels against fastText with word pairs, which runs in this process."""

import random
import re
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import fasttext
import orjson

from models.cores import CORES
from models.informativeness.fused.training import train
from models.informativeness.options import FusedOptions
from models.starters.catalogue import load_starter
from models.starters.recipes.common import read_corpus
from models.task import Row
from models.training.run import Run

ROUTE = "/v1/informativeness/classify"
# Corpus, texts in the request, its other fields.
CASES = (
    ("informativeness/en-headlines", 9000, {}),
    ("informativeness/pt-articles", 2000, {}),
    ("classification/banking77", 9000, {"top": 1}),
)
_TOKEN = re.compile(r"\w+|[^\w\s]")
_PREFIX = "__label__"


def tokenised(text: str) -> str:
    return " ".join(_TOKEN.findall(text.lower()))


def train_fasttext(rows: list[Row]) -> Any:
    with TemporaryDirectory() as folder:
        path = Path(folder, "rows.txt")
        lines = (f"{_PREFIX}{row['label']} {tokenised(row['text'])}\n" for row in rows)
        path.write_text("".join(lines), "utf-8")
        return fasttext.train_supervised(
            str(path), wordNgrams=2, epoch=25, lr=0.5, thread=CORES, verbose=0
        )


def ask_fasttext(model: Any, texts: list[str]) -> list[list[str]]:
    return model.predict(list(map(tokenised, texts)))[0]


def train_ours(rows: list[Row]) -> None:
    train(rows, FusedOptions(), Run(vectors=load_starter("vectors")))


def measure(bench: Any) -> None:
    for corpus, count, fields in CASES:
        rows, name = read_corpus(bench.data, corpus), corpus.partition("/")[2]
        random.Random(0).shuffle(rows)
        # Banking77 is too small to keep the whole request apart: its last 8,000 texts are known.
        tested = min(count, len(rows) - count)
        texts, truth = ([row[key] for row in rows[:count]] for key in ("text", "label"))
        rows, peers = rows[tested:], []
        train_ours(rows[:2000])  # Loads the kernels, as the peer's library is loaded.
        bench.compare(
            f"Training on {len(rows):,} {name}, in process",
            partial(train_ours, rows),
            lambda rows=rows, peers=peers: peers.append(train_fasttext(rows)),
            "fastText, 25 epochs",
            once=True,
        )
        body = {"model": bench.train("informativeness", rows)["model"], "texts": texts} | fields
        ours, theirs = bench.post(ROUTE, body), partial(ask_fasttext, peers.pop(), texts)
        top = ", `top: 1`" if fields else ""
        bench.compare(f"{count:,} of {name} in one request{top}", ours, theirs, "fastText")
        given = (
            [result["label"] for result in orjson.loads(ours())["results"]],
            [label.removeprefix(_PREFIX) for (label,) in theirs()],
        )
        right = [100 * sum(map(str.__eq__, own, truth[:tested])) / tested for own in given]
        title = f"Accuracy on the {tested:,} of them held out"
        bench.row(title, f"{right[0]:.1f}%", "fastText", f"{right[1]:.1f}%", "")
        del theirs  # A model takes 800 MB.
