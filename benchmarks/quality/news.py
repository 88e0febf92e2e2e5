"""Print the tables of the `informativeness` starter, in docs/informativeness.md."""

import html
import random
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.quality.informativeness import column, heading, peer, show
from models.arrays import FloatArray
from models.informativeness.predictions import predict
from models.starters.catalogue import load_starter
from models.starters.recipes.common import data_parser, read_corpus
from models.starters.recipes.headline_rows import Row, split_english
from models.starters.recipes.informativeness import truth

_QUESTION = re.compile(r"(?i)(?:which|what|who|how|why|is|are|do|does|did|can|could|should|will) ")
# (headline, outlet) -> the headline as a feed might deliver it.
_WRAPPINGS: dict[str, Callable[[str, str], str]] = {
    "`headline - Outlet`": "{} - {}".format,
    "`headline \\| Outlet`": "{} | {}".format,
    "`[Outlet] headline`": "[{1}] {0}".format,
    "`Outlet: headline`": "{1}: {0}".format,
    "A link after it": lambda text, _: f"{text} https://t.co/x9Yz",
    "HTML around it": lambda text, _: f'<p><a href="/you-need">{html.escape(text)}</a>&nbsp;</p>',
}


def flagged(texts: list[str]) -> FloatArray:
    """Give the probability of `uninformative`, or NaN."""
    return predict(load_starter("informativeness"), texts, None)[:, 1]


def right(rows: list[Row], chances: FloatArray) -> float:
    """Give the balanced accuracy, in which a null is wrong."""
    labels, hits = truth(rows), np.where(truth(rows), chances > 0.5, chances <= 0.5)
    return float(np.mean([hits[labels == label].mean() for label in set(labels)]))


def english(data: Path) -> None:
    def read(name: str) -> list[Row]:
        return read_corpus(data, f"informativeness/{name}")

    def news(texts: list[str]) -> list[Row]:
        return [{"text": text, "label": "informative"} for text in texts]

    (kept, held), stories = split_english(data), read("en-broadcaster")
    wire = column(read_corpus(data, "authorship/en-newswire")[::5], "text")
    tests = held | {
        "en-savedyouaclick": read("en-savedyouaclick"),
        "en-broadcaster": stories,
        "en-broadcaster, headlines": news([row["text"].partition("\n")[0] for row in stories]),
        "en-newswire": news(wire),
        "en-newswire, leads": news([text.partition("\n")[0] for text in wire]),
        "en-articles, headlines": [
            row | {"text": row["text"].partition("\n")[0]} for row in read("en-articles")
        ],
    }
    tfidf = peer(kept["en-webis17"] + kept["en-headlines"])
    heading("Rows", "Count", "Starter", "AUC", "Wrong and over 0.9", "TF-IDF", "AUC")
    for name, rows in tests.items():
        ours, theirs = flagged(column(rows, "text")), tfidf(column(rows, "text"))[:, 1]
        our_area, their_area = (
            f"{roc_auc_score(truth(rows), np.nan_to_num(found, nan=0.5)):.3f}"
            if np.ptp(truth(rows))
            else ""
            for found in (ours, theirs)
        )
        sure = float(np.mean(abs(ours - truth(rows)) > 0.9))
        show(
            name,
            f"{len(rows):,}",
            right(rows, ours),
            our_area,
            sure,
            right(rows, theirs),
            their_area,
        )


def stability(data: Path) -> None:
    chance, held = random.Random(0), split_english(data)[1]
    rows = held["en-webis17"] + held["en-headlines"]
    texts = column(rows, "text")
    outlets = sorted(set(column(held["en-googlenews2025"], "source")))
    before = flagged(texts) > 0.5
    heading(f"Change, with one of {len(outlets)} held-out outlets", "Labels changed")
    for name, wrap in _WRAPPINGS.items():
        after = flagged([wrap(text, chance.choice(outlets)) for text in texts]) > 0.5
        show(name, float(np.mean(before != after)))
    bait = column([row for row in rows if row["label"] == "uninformative"], "text")
    asked = [text.rstrip("?") for text in bait if _QUESTION.match(text)]
    made_news = (flagged(asked) > 0.5) & (flagged([f"{text}?" for text in asked]) <= 0.5)
    show("Clickbait made news by a question mark", float(made_news.mean()))
    polish = column(read_corpus(data, "informativeness/pl-clickbait"), "text")
    show("Polish headlines that get null", float(np.isnan(flagged(polish)).mean()))


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    english(data)
    stability(data)


if __name__ == "__main__":
    main()
