"""Train the authorship starters: one for each of four languages, and one for any other."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from models.authorship.calibration import fit_odds, metrics_by_genre, well_tried
from models.authorship.corpus import Work, read_works
from models.authorship.odds import Odds
from models.authorship.stylometric import training
from models.authorship.stylometric.background import BACKGROUND_SCORES
from models.authorship.stylometric.directions import Directions
from models.authorship.stylometric.features import Plan, learn_features
from models.authorship.stylometric.held_out import HeldOut
from models.authorship.stylometric.known_genres import GenreSamples
from models.authorship.stylometric.model import Stylometric
from models.authorship.stylometric.space import Space
from models.authorship.stylometric.style import Geometry
from models.authorship.task import StylometricOptions
from models.authorship.tokens import tokenise
from models.authorship.verifier import OTHER_LANGUAGES
from models.starters.catalogue import load_starter
from models.starters.recipes import genre_samples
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
    "en-scotus": "Opinions of the US Supreme Court (github.com/jphampton/capstone-SC-NLP): "
    "US government works",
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
# Two or three genres are too few to show what a new one is like.
_CALIBRATED_TOGETHER = (("en",), ("ru", "de", "es"))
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
_ANY_GEOMETRY = Geometry(knee=1e6)


def corpora_of(language: str) -> list[str]:
    return [name for name in CREDIT if language in (name[:2], OTHER_LANGUAGES)]


def read_genres(data: Path, names: Iterable[str]) -> list[dict[str, Any]]:
    return [
        row | {"author": f"{name} {row['author']}", "genre": name}
        for name in names
        for row in read_corpus(data, f"authorship/{name}")
    ]


def samples_of(language: str) -> GenreSamples:
    texts = list(map(tokenise, genre_samples.texts(language)))
    # The short samples of the other languages stray further from real texts than GPT-2's.
    return GenreSamples(texts) if language == "en" else GenreSamples(texts, border=0.12)


def refitted(language: str, works: Sequence[Work], passages: int = OPTIONS.passages) -> Stylometric:
    """Give a starter as it would be with only these works. Its calibration is kept."""
    options = OPTIONS.model_copy(update={"passages": passages})
    fitted = training.uncalibrated(works, options, samples_of(language))
    starter = load_starter(f"authorship-{language}")
    return replace(starter, features=fitted.features, space=fitted.space, genres=fitted.genres)


def train_for_any_language(rows: list[dict[str, Any]], run: Run) -> Stylometric:
    """Only the calibration is fitted: a background gives the rest."""
    works = read_works(rows)
    features = learn_features([works[0].tokens], _ANY_PLAN)
    nothing = np.zeros((0, len(features)), np.float32)
    space = Space(
        mean=np.zeros(len(features), np.float32),
        scale=np.sqrt(_ANY_PLAN.weights(features)),
        drifts=Directions.of(nothing),
        between=0,
        spreads=nothing[:, 0],
        damping=nothing[:, 0],
        contrasts=Directions.of(nothing),
    )
    model, found = Stylometric(features, space, _ANY_GEOMETRY), HeldOut()
    found.add(model, [], works, np.random.default_rng(OPTIONS.seed))
    odds = Odds(fit_odds(well_tried(found.with_background), BACKGROUND_SCORES))
    run.metrics["genres"] = metrics_by_genre(found.with_background, odds)
    return replace(model, background_odds=odds)


def train_together(languages: Sequence[str], data: Path) -> Iterator[tuple[str, Stylometric, Run]]:
    """Fit a space for each language, and calibrate each on the trials of all."""
    fitted, pooled = [], (HeldOut(), HeldOut())
    for language in languages:
        works, samples = read_works(read_genres(data, corpora_of(language))), samples_of(language)
        model = training.uncalibrated(works, OPTIONS, samples)
        fitted.append((language, model, works))
        trials = training.cross_validate(model, works, OPTIONS, Run(), samples)
        for pool, found in zip(pooled, trials, strict=True):
            pool.plain += found.plain
            pool.with_background += found.with_background
    for language, model, works in fitted:
        run = Run()
        yield language, training.calibrated(model, works, *pooled, run), run


def write(language: str, model: Stylometric, run: Run) -> None:
    credit = list(dict.fromkeys(CREDIT[name] for name in corpora_of(language)))
    write_starter(
        model,
        task="authorship",
        method="stylometric",
        options=OPTIONS,
        metrics=run.metrics,
        credit=credit + genre_samples.credit(language),
        language=language,
        version=2 if language in _RELEASED else 1,
    )


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    for languages in _CALIBRATED_TOGETHER:
        for trained in train_together(languages, data):
            write(*trained)
    run, rows = Run(), read_genres(data, corpora_of(OTHER_LANGUAGES))
    write(OTHER_LANGUAGES, train_for_any_language(rows, run), run)


if __name__ == "__main__":
    main()
