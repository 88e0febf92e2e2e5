"""Train the English and Russian authorship starters."""

from models.authorship.stylometric.training import train
from models.authorship.task import StylometricOptions
from models.starters.recipes.common import data_parser, read_corpus, write_starter
from models.training.run import Run

CORPORA = {"en": "authorship/en-novels", "ru": "authorship/ru-prose"}
_CREDIT = {
    "en": [
        "100 English Novels, Computational Stylistics Group "
        "(github.com/computationalstylistics/100_english_novels): public-domain texts",
        "ELTeC-eng, COST Action Distant Reading (github.com/COST-ELTeC/ELTeC-eng): CC BY 4.0",
    ],
    "ru": ["RusLit (github.com/d0rj/RusLit): public-domain texts"],
}


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    for language, corpus in CORPORA.items():
        options, run = StylometricOptions(), Run()
        model = train(read_corpus(data, corpus), options, run)
        write_starter(
            model,
            task="authorship",
            method="stylometric",
            options=options,
            metrics=run.metrics,
            credit=_CREDIT[language],
            language=language,
        )
        print(language, run.metrics)


if __name__ == "__main__":
    main()
