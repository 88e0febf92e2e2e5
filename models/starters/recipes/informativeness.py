"""Train the `informativeness` starter: English, Russian, Spanish and Turkish."""

import random
import re
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import Any

import wordfreq

from models.informativeness.checks import is_usable
from models.informativeness.evaluation import evaluate
from models.informativeness.examples import read_examples
from models.informativeness.fused.corpus import build_corpus
from models.informativeness.fused.model import FusedClassifier
from models.informativeness.fused.multilingual import OTHER, MultilingualClassifier
from models.informativeness.fused.training import fit_fused
from models.informativeness.options import FusedOptions, View
from models.informativeness.tokens import headlines
from models.starters.catalogue import load_starter
from models.starters.recipes.common import data_parser, read_corpus, write_starter
from models.task import Row
from models.training.run import Run
from models.training.splits import assign_folds

Corpora = dict[str, list[Row]]

CORPORA = ("ru-articles", "en-headlines", "en-articles", "es-teasers", "tr-teasers")
FOLDS = 5
CREDIT = [
    "English headlines: Chakraborty et al. 2016, bhargaviparanjape/clickbait (MIT)",
    "English articles: Horne and Adalı 2017, This Just In, BenjaminDHorne/fakenewsdata1 "
    "(free with its notice and a citation)",
    "Russian articles: the Wiener paper's texts, KlyachinVA/WordGraph (no terms stated; "
    "no text is shipped)",
    "Spanish teasers: TA1C, gmordecki/TA1C (MIT)",
    "Turkish teasers: clickbaittr/turkish-clickbait-dataset (CC BY-SA 4.0)",
    "Words of 26 languages, to tell them apart: wordfreq (CC BY-SA 4.0)",
    "220 model-written, model-labelled English and Russian headlines, beside the recipe",
]
# The votes of an article's whole text and of its headline. They add up to less than one, since
# so few articles, from so few sites, overstate how sure an answer for another site can be.
_VOTES = {"en": (0.45, 0.1), "ru": (0.6, 0.3)}
# The informative English articles all date from one December. Neither that nor the people in
# its news should count.
_PERIOD = re.compile(
    r"(?i)-elect\b|\b(?:december|dec\.|january|jan\.|christmas|transition|2016"
    r"|donald|trump|barack|obama|hillary|clinton)"
)
# Of each language, for the router. Close relatives of the covered ones get the most.
_ROUTER_ROWS = 1200
_RELATIVES = ("pt", "ca", "it", "fr", "uk", "bg", "mk", "de", "nl")
_STRANGERS = ("ro", "sv", "da", "fi", "hu", "pl", "cs", "sh", "id", "vi", "fil", "lt", "lv")


def read_corpora(data: Path) -> Corpora:
    return {name: read_corpus(data, f"informativeness/{name}") for name in CORPORA}


def split(corpora: Corpora, fold: int) -> tuple[Corpora, Corpora]:
    """Give the rows to train on, and the fold to test on."""
    sides: tuple[Corpora, Corpora] = ({}, {})
    for name, rows in corpora.items():
        examples = read_examples(rows)
        folds = assign_folds(examples.labels, examples.units, FOLDS, seed=0)
        for row, dealt in zip(filter(is_usable, rows), folds, strict=True):
            sides[int(dealt == fold)].setdefault(name, []).append(row)
    return sides


def build(corpora: Corpora, vectors: Any) -> MultilingualClassifier:
    def member(rows: list[Row], least_rows: int, vary: float, *features: View) -> FusedClassifier:
        options, run = FusedOptions(features=list(features), vary=vary), Run(vectors=vectors)
        return fit_fused(build_corpus(read_examples(rows), options, run, least_rows), options, run)[
            0
        ]

    english, russian = corpora["en-articles"], corpora["ru-articles"]
    short = {
        "en": corpora["en-headlines"] + _headlines_of(english) + _written("en"),
        "ru": _headlines_of(russian) + _written("ru"),
        "es": corpora["es-teasers"],
        "tr": corpora["tr-teasers"],
    }
    timeless = [row | {"text": _PERIOD.sub("", row["text"])} for row in english]
    members = {
        "en": member(short["en"], 4, 0.5, "ngrams", "style"),
        "ru": member(short["ru"], 2, 1, "ngrams", "style", "vectors"),
        "es": member(short["es"], 2, 0.3, "ngrams", "style", "vectors"),
        "tr": member(short["tr"], 5, 0.3, "ngrams", "style"),
        # Only n-grams that many articles share, which leaves out most names and topics.
        "en/articles": member(timeless, 30, 1, "ngrams", "style", "wiener"),
        "ru/articles": member(russian, 6, 1, "ngrams", "style", "wiener", "vectors"),
    }
    return MultilingualClassifier(member(_by_language(short), 14, 0.3, "ngrams"), members, _VOTES)


def _by_language(short: Corpora) -> list[Row]:
    """Label real headlines, and words drawn by their frequency, with their language."""
    chance, rows = random.Random(0), []
    for language, own in short.items():
        sample = chance.sample(own, min(len(own), _ROUTER_ROWS))
        rows += [{"text": row["text"][:150], "label": language} for row in sample]
    for languages, share in (short, 1), (_RELATIVES, 0.4), (_STRANGERS, 0.1):
        for language in languages:
            words = wordfreq.get_frequency_dict(language, "small")
            drawn = iter(chance.choices(list(words), list(words.values()), k=10 * _ROUTER_ROWS))
            texts = [" ".join(islice(drawn, 10)) for _ in range(int(share * _ROUTER_ROWS))]
            label = language if language in short else OTHER
            rows += [{"text": text.capitalize(), "label": label} for text in texts]
    return rows


def _headlines_of(articles: list[Row]) -> list[Row]:
    starts = headlines([row["text"] for row in articles])
    return [row | {"text": start} for row, start in zip(articles, starts, strict=True)]


def _written(language: str) -> list[Row]:
    folder = files("models.starters.recipes") / "headlines"
    return [
        {"text": line, "label": label}
        for label in ("informative", "uninformative")
        for line in (folder / f"{language}-{label}.txt").read_text("utf-8").splitlines()
    ]


def main() -> None:
    corpora, vectors = read_corpora(data_parser(__doc__).parse_args().data), load_starter("vectors")
    training, testing = split(corpora, 0)
    trial = build(training, vectors)
    metrics = {name: evaluate(trial, rows) for name, rows in testing.items()}
    write_starter(
        build(corpora, vectors),
        task="informativeness",
        method="fused",
        options=FusedOptions(),
        metrics={"measured_on": "a fifth of each corpus, by a model of the rest", **metrics},
        credit=CREDIT,
    )


if __name__ == "__main__":
    main()
