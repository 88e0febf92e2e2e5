"""Train the `words` starter on word lists of many languages and on running text."""

import gzip
from pathlib import Path

from models.starters.recipes.common import commonest_words, data_parser, read_corpus, write_starter
from models.task import Row
from models.text import words
from models.training.run import Run
from models.words.robust.training import train
from models.words.task import RobustOptions

LARGE_LISTS = {"en": 90_000, "ru": 90_000, "de": 40_000}
SMALL_LISTS = (
    "ar bg bn ca cs da el es fa fi fr he hi hu id is it ja ko lt lv mk nb nl pl pt ro sh sk sl sv "
    "ta tr uk ur vi zh"
)
CREDIT = [
    "wordfreq word lists for 40 languages (Robyn Speer), CC BY-SA 4.0",
    "Kazakh news from KazNERD (ISSAI), CC BY 4.0",
    "English headlines (Chakraborty et al. 2016), MIT",
    "Edit costs counted from codespell's dictionary, CC BY-SA 3.0",
]


def training_rows(data: Path) -> list[Row]:
    sizes = LARGE_LISTS | dict.fromkeys(SMALL_LISTS.split(), 3000)
    found = [word for language, size in sizes.items() for word in commonest_words(language, size)]
    # Running text brings capitals, digits, hyphens and apostrophes.
    with gzip.open(data / "patterns/kk-news.txt.gz", "rt", encoding="utf-8") as news:
        found += words(news.read())
    for headline in read_corpus(data, "informativeness/en-headlines")[::4]:
        found += words(headline["text"])
    return [{"word": word} for word in found]


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    options, run = RobustOptions(steps=2800), Run()
    model = train(training_rows(data), options, run)
    write_starter(
        model, task="words", method="robust", options=options, metrics=run.metrics, credit=CREDIT
    )


if __name__ == "__main__":
    main()
