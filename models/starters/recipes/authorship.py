"""Train the authorship starters: one for each of four languages, and one for any other."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from models.authorship.calibration import fit_odds
from models.authorship.corpus import read_works
from models.authorship.stylometric import training
from models.authorship.stylometric.background import BACKGROUND_SCORES
from models.authorship.stylometric.directions import Directions
from models.authorship.stylometric.features import Plan, learn_features
from models.authorship.stylometric.held_out import HeldOut, metrics_by_genre, well_tried
from models.authorship.stylometric.model import Stylometric
from models.authorship.stylometric.space import Space
from models.authorship.stylometric.style import Geometry
from models.authorship.task import StylometricOptions
from models.authorship.verifier import OTHER_LANGUAGES
from models.starters.recipes.common import data_parser, read_corpus, write_starter
from models.training.run import Run

_ELTEC = "ELTeC, COST Action Distant Reading (github.com/COST-ELTeC): public-domain novels"
# Each corpus is one genre of the language that its name begins with.
CREDIT = {
    "en-novels": "100 English Novels, Computational Stylistics Group "
    "(github.com/computationalstylistics/100_english_novels): public-domain texts; "
    "ELTeC-eng, COST Action Distant Reading (github.com/COST-ELTeC/ELTeC-eng): CC BY 4.0",
    "en-18f": "18F's blog (github.com/18F/18f.gsa.gov): CC0",
    "en-carpentries": "The Carpentries' blog (github.com/carpentries/carpentries.org): CC BY 4.0",
    "en-peps": "Python Enhancement Proposals (github.com/python/peps): public domain",
    "en-opensource-com": "opensource.com, through github.com/LCTT/TranslateProject: CC BY-SA",
    "en-stackexchange": "Questions and answers of seven Stack Exchange sites: CC BY-SA",
    "en-congress": "The Congressional Record (github.com/unitedstates/congressional-record): "
    "a US government work",
    "ru-prose": "RusLit (github.com/d0rj/RusLit): public-domain texts",
    "ru-duma": "Speeches in the State Duma (github.com/infoculture/opengosduma): CC0",
    "de-eltec": _ELTEC,
    "de-bundestag": "Speeches in the Bundestag (github.com/bundestag/plpr-scraper): official works",
    "es-eltec": _ELTEC,
    "es-film-reviews": "MuchoCine (github.com/ITALIC-US/Spanish-Movie-Reviews): CC BY 2.1 ES",
    "es-learner-essays": "COWS-L2H (github.com/ucdaviscl/cowsl2h): Apache-2.0",
    "pl-eltec": _ELTEC,
    "uk-eltec": _ELTEC,
}
LANGUAGES = ("en", "ru", "de", "es")
_RELEASED = ("en", "ru")
OPTIONS = StylometricOptions(passages=3600, other_genres=True)
# No word is listed: all are hashed, and the short ones stand for function words.
_ANY_PLAN = Plan(
    {
        "masked_pairs": (0, 3072, 0.5),
        "clause_lengths": (0, 512, 2),
        "ending_pairs": (0, 4096, 0.6),
        "words": (0, 8192, 1.2),
        "word_pairs": (0, 8192, 0.7),
        "letters": (0, 16384, 0.7),
        "first_words": (0, 2048, 1),
        "shape_pairs": (0, 512, 2.5),
        "shape_triples": (0, 1024, 2),
        "mark_pairs": (0, 512, 1),
    },
    function_words=0,
    short_letters=4,
)
# With no mean taken off, tempering would make a style depend on its text's length.
_ANY_GEOMETRY = Geometry(knee=1e6, rarity_power=0.7)


def corpora_of(language: str) -> list[str]:
    return [name for name in CREDIT if language in (name[:2], OTHER_LANGUAGES)]


def read_genres(data: Path, names: Iterable[str]) -> list[dict[str, Any]]:
    return [
        row | {"author": f"{name} {row['author']}", "genre": name}
        for name in names
        for row in read_corpus(data, f"authorship/{name}")
    ]


def train_for_any_language(rows: list[dict[str, Any]], run: Run) -> Stylometric:
    """Only the calibration is fitted: a background gives the rest."""
    works = read_works(rows)
    features = learn_features([works[0].tokens], _ANY_PLAN)
    nothing = np.zeros((0, len(features)), np.float32)
    space = Space(
        mean=np.zeros(len(features), np.float32),
        scale=np.sqrt(_ANY_PLAN.weights(features)),
        drifts=Directions.of(nothing),
        spreads=nothing[:, 0],
        damping=nothing[:, 0],
        contrasts=Directions.of(nothing),
    )
    model, found = Stylometric(features, space, _ANY_GEOMETRY), HeldOut()
    found.add(model, [], works, np.random.default_rng(OPTIONS.seed))
    odds = fit_odds(well_tried(found.with_background), BACKGROUND_SCORES)
    run.metrics["genres"] = metrics_by_genre(found.with_background, odds)
    return replace(model, background_odds=odds)


def main() -> None:
    parser, languages = data_parser(__doc__), (*LANGUAGES, OTHER_LANGUAGES)
    parser.add_argument("--only", nargs="+", choices=languages, default=languages)
    arguments = parser.parse_args()
    for language in arguments.only:
        corpora, run = corpora_of(language), Run()
        rows = read_genres(arguments.data, corpora)
        if language == OTHER_LANGUAGES:
            model = train_for_any_language(rows, run)
        else:
            model = training.train(rows, OPTIONS, run)
        write_starter(
            model,
            task="authorship",
            method="stylometric",
            options=OPTIONS,
            metrics=run.metrics,
            credit=list(dict.fromkeys(CREDIT[name] for name in corpora)),
            language=language,
            version=2 if language in _RELEASED else 1,
        )
        print(language, run.metrics)


if __name__ == "__main__":
    main()
