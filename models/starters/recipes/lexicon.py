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
    "The other five states: model-labelled seed words",
]
# VADER's raters disagree about the sign of words weaker than this.
WEAKEST = 0.8


def read_word_lists(path: Path) -> list[Row]:
    """Read lines that each hold a state and some of its words."""
    lines = [line.split() for line in path.read_text("utf-8").splitlines() if line[0] != "#"]
    return [{"word": word, "state": state} for state, *words in lines for word in words]


def main(data: Path) -> None:
    rows = read_word_lists(Path(__file__).with_name("lexicon_seeds.txt"))
    rows += [
        row | {"strength": str(row["strength"])}
        for row in read_corpus(data, "lexicon/en-vader")
        if row["strength"] >= WEAKEST
    ]
    options, run = DiscriminativeOptions(), Run(vectors=load_starter("vectors"))
    model = train(rows, options, run)
    del run.metrics["suspects"]
    write_starter(
        model,
        task="lexicon",
        method="discriminative",
        options=options,
        metrics=run.metrics,
        credit=CREDIT,
    )


if __name__ == "__main__":
    main(data_parser(__doc__).parse_args().data)
