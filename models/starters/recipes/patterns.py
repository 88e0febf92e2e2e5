"""Train the patterns starters for English, Russian and Kazakh."""

import gzip
import random
from pathlib import Path

from models.patterns.task import BatchOptions
from models.patterns.training import train
from models.starters.recipes.common import data_parser, read_corpus, write_starter
from models.task import Row
from models.training.run import Run

CREDITS = {
    "en": [
        "100 English Novels, by the Computational Stylistics Group: public-domain texts",
        "ELTeC-eng, by COST Action Distant Reading: CC BY 4.0",
    ],
    "ru": ["RusLit, collected by d0rj: public-domain texts"],
    "kk": ["KazNERD, by ISSAI (IS2AI): CC BY 4.0"],
}
# The paper's sizes. The French in Russian novels would otherwise ask for the larger one.
SIZES = {"en": 28, "ru": 28, "kk": 36}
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


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    for language, credit in CREDITS.items():
        options, run = BatchOptions(size=SIZES[language]), Run()
        model = train(read_text(data, language), options, run)
        write_starter(
            model,
            task="patterns",
            method="batch",
            options=options,
            metrics=run.metrics,
            credit=credit,
            language=language,
        )
        print(language, run.metrics)


if __name__ == "__main__":
    main()
