"""Train the patterns starters for English, Russian and Kazakh."""

import gzip
import random
from pathlib import Path

from models.patterns.task import BatchOptions
from models.patterns.training import train, vocabulary
from models.starters.recipes.common import data_parser, read_corpus, write_starter
from models.starters.recipes.kazakh import segmented_rows
from models.task import Row
from models.training.run import Run

CREDITS = {
    "en": [
        "100 English Novels, by the Computational Stylistics Group: public-domain texts",
        "ELTeC-eng, by COST Action Distant Reading: CC BY 4.0",
    ],
    "ru": ["RusLit, collected by d0rj: public-domain texts"],
    "kk": [
        "KazNERD, by ISSAI (IS2AI): CC BY 4.0",
        "Stems from UD_Kazakh-KTB, by Universal Dependencies: CC BY-SA 4.0",
        "Its endings were split by a model-labelled list of inflections",
    ],
}
# The paper's sizes. The French in Russian novels would otherwise ask for the larger one.
SIZES = {"en": 28, "ru": 28, "kk": 36}
VERSIONS = {"en": 1, "ru": 1, "kk": 2}
WORDS = {"en": 1_500_000, "ru": 550_000}


def read_text(data: Path, language: str, words: int | None = None) -> list[Row]:
    """Give the Kazakh news, or whole works in a fixed random order up to so many words."""
    if language == "kk":
        return [{"text": gzip.decompress((data / "patterns/kk-news.txt.gz").read_bytes()).decode()}]
    works = read_corpus(data, {"en": "authorship/en-novels", "ru": "authorship/ru-prose"}[language])
    random.Random(0).shuffle(works)
    rows, left = [], words or WORDS[language]
    for work in works:
        if taken := work["text"].split()[:left]:
            rows.append({"text": " ".join(taken)})
            left -= len(taken)
    return rows


def kazakh_rows(data: Path, treebank: list[Row]) -> list[Row]:
    news = read_text(data, "kk")
    rows = news + segmented_rows(treebank, vocabulary(news, Run()))
    return [{"text": "", "word": "", "parts": ""} | row for row in rows]


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=CREDITS, default=list(CREDITS))
    arguments = parser.parse_args()
    for language in arguments.only:
        options, run = BatchOptions(size=SIZES[language]), Run()
        if language == "kk":
            rows = kazakh_rows(arguments.data, read_corpus(arguments.data, "patterns/kk-stems"))
        else:
            rows = read_text(arguments.data, language)
        model = train(rows, options, run)
        # Most of the held-out words were cut by rules, so these would flatter the model.
        for name in ("f1", "precision", "recall"):
            run.metrics.pop(name, None)
        write_starter(
            model,
            task="patterns",
            method="batch",
            options=options,
            metrics=run.metrics,
            credit=CREDITS[language],
            version=VERSIONS[language],
            language=language,
        )
        print(language, run.metrics)


if __name__ == "__main__":
    main()
