"""Rebuild the `lexicon` starter: VADER's two states, and five more from seed words."""

from pathlib import Path

from models.lexicon.discriminative import train
from models.lexicon.task import DiscriminativeOptions
from models.starters.catalogue import load_starter
from models.starters.recipes.common import data_parser, read_corpus, write_starter
from models.task import Row
from models.training.run import Run

CREDIT = [
    "positive and negative: VADER (Hutto and Gilbert, 2014), MIT",
    "More of those, for reviews, news and other languages: model-labelled words and phrases",
    "The other five states: model-labelled seed words",
]
# VADER's raters disagree about the sign of words weaker than this.
WEAKEST = 0.8
# By the mark that ends a listed word: a German adjective's, and a Spanish one's.
_ENDINGS = {"*": ("", "e", "en", "er", "es"), "@": ("o", "a", "os", "as")}


def read_word_lists(path: Path) -> list[Row]:
    """Read lines that each hold a state and some of its words."""
    lines = [line.split() for line in path.read_text("utf-8").splitlines() if line[0] != "#"]
    return [{"word": word, "state": state} for state, *words in lines for word in words]


def read_polar_words(path: Path) -> list[Row]:
    lines = [line.split() for line in path.read_text("utf-8").splitlines() if line[0] != "#"]
    return [
        {
            "word": word.replace("_", " "),
            "state": state.strip("-"),
            "strength": "" if state == "-" else strength,
        }
        for state, strength, *words in lines
        for listed in words
        for word in _forms(listed)
    ]


def _forms(listed: str) -> list[str]:
    if endings := _ENDINGS.get(listed[-1]):
        return [listed[:-1] + ending for ending in endings]
    return [listed]


def starter_rows(data: Path) -> list[Row]:
    polar = read_polar_words(Path(__file__).with_name("lexicon_polar.txt"))
    replaced = {row["word"] for row in polar}
    vader = [
        row | {"strength": str(row["strength"])}
        for row in read_corpus(data, "lexicon/en-vader")
        if row["strength"] >= WEAKEST and row["word"] not in replaced
    ]
    return read_word_lists(Path(__file__).with_name("lexicon_seeds.txt")) + polar + vader


def main(data: Path) -> None:
    options, run = DiscriminativeOptions(), Run(vectors=load_starter("vectors"))
    model = train(starter_rows(data), options, run)
    del run.metrics["suspects"]
    write_starter(
        model,
        task="lexicon",
        method="discriminative",
        options=options,
        metrics=run.metrics,
        credit=CREDIT,
        version=2,
    )


if __name__ == "__main__":
    main(data_parser(__doc__).parse_args().data)
