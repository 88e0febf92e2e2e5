"""Train a stylometric model, and calibrate it by cross-validation over authors and genres."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from models.authorship.calibration import (
    Trials,
    by_length,
    fit_genre_odds,
    held_out_metrics,
    metrics_by_genre,
    well_tried,
)
from models.authorship.corpus import (
    Work,
    bundles,
    by_genre,
    languages_of,
    of_prolific_authors,
    read_works,
    sample_passages,
)
from models.authorship.genres import is_comparable, with_genres
from models.authorship.odds import Lines, Odds
from models.authorship.stylometric.background import BACKGROUND_SCORES
from models.authorship.stylometric.domain import Domain, Guard
from models.authorship.stylometric.features import Features, Plan, learn_features
from models.authorship.stylometric.held_out import HeldOut
from models.authorship.stylometric.known_genres import NO_SAMPLES, GenreSamples, KnownGenres
from models.authorship.stylometric.model import Stylometric
from models.authorship.stylometric.space import Space, fit_space
from models.authorship.stylometric.style import SCORES, Geometry
from models.authorship.task import StylometricOptions
from models.authorship.tokens import WINDOW_WORDS, Tokens, join
from models.authorship.trials import MIN_AUTHORS, author_folds, caution_for
from models.errors import TrainingError
from models.task import Rows
from models.training.run import Run

PLAN = Plan(
    {
        "masked_pairs": (2500, 256, 0.5),
        "clause_lengths": (300, 0, 2),
        "ending_pairs": (3500, 0, 0.6),
        "words": (5000, 6144, 1.2),
        "word_pairs": (4000, 6144, 0.7),
        "letters": (6000, 7168, 0.7),
        "first_words": (1500, 1024, 1),
        "typed_words": (500, 256, 0.7),
        "shape_pairs": (200, 256, 2.5),
        "shape_triples": (600, 512, 2),
        "mark_pairs": (200, 256, 1),
    },
    function_words=150,
)
# Principal components kept of the within-author and of the between-author covariance.
_COMPONENTS = (24, 20)
_PASSAGE_WORDS = 2000
_VOCABULARY_PASSAGES = 600
# A genre is described by about so many passages, of this length.
_GENRE_PASSAGES = 150
_MIN_GENRE_PASSAGES = 40
_GENRE_WORDS = 1000
_AUTHOR_FOLDS = 3
_GENRE_FOLDS = 4
# So few training authors double a guard's allowance.
_SMALL_SAMPLE_AUTHORS = 4


def train(
    rows: Rows, options: StylometricOptions, run: Run, samples: GenreSamples = NO_SAMPLES
) -> Stylometric:
    works = with_genres(read_works(rows, run))
    if options.other_genres and sum(map(is_comparable, by_genre(works).values())) < 2:
        raise TrainingError(
            f"other_genres needs two genres or more, each with {MIN_AUTHORS} authors of two works. "
            'This dataset has one: name them in a column "genre".'
        )
    model = uncalibrated(works, options, samples)
    return calibrated(model, works, *cross_validate(model, works, options, run, samples), run)


def cross_validate(
    model: Stylometric,
    works: Sequence[Work],
    options: StylometricOptions,
    run: Run,
    samples: GenreSamples,
) -> tuple[HeldOut, HeldOut]:
    """Give the trials of authors left out, and those of whole genres left out."""
    folds, random = author_folds(works, _AUTHOR_FOLDS), np.random.default_rng(options.seed)
    seen, unseen = HeldOut(), HeldOut()
    splits = [
        (seen, [folds[work.author] == fold for work in works]) for fold in range(folds.max() + 1)
    ]
    if not splits:
        seen.add(model, [], _halves(works), random)
    if options.other_genres:
        splits += [(unseen, held) for held in _genre_folds(works)]
    for done, (found, held) in enumerate(splits):
        run.report((done + 1) / (len(splits) + 1))
        if done and run.expired:
            break
        taught, tried = _split(works, held)
        # The features are learnt anew too, or the held-out authors would look too familiar.
        found.add(Stylometric(*fit(taught, options, samples), Geometry()), taught, tried, random)
    seen.plain = _recentred(seen.plain, np.count_nonzero(folds == 0) / len(folds))
    return seen, unseen


def calibrated(
    model: Stylometric, works: Sequence[Work], seen: HeldOut, unseen: HeldOut, run: Run
) -> Stylometric:
    """The trials may include those of other models, which then steady the lines for any genre."""
    folds, genres = author_folds(works, _AUTHOR_FOLDS), by_genre(works)
    known, caution = model.genres.names if model.genres else [], caution_for(folds)
    odds = fit_genre_odds(seen.plain, unseen.plain, SCORES, known)
    own, left_out = ([t for t in found.plain if t.genre in genres] for found in (seen, unseen))
    run.metrics.update(
        authors=len(folds),
        works=len(works),
        features=len(model.features),
        warning=caution,
        held_out={} if caution else held_out_metrics(well_tried(own), odds),
        genres={} if caution else metrics_by_genre(own, odds),
    )
    if left_out:
        run.metrics["genres_left_out"] = metrics_by_genre(left_out, Odds(odds.general))
    backgrounds = seen.with_background, unseen.with_background
    return replace(
        model,
        odds=odds,
        background_odds=(
            fit_genre_odds(*backgrounds, BACKGROUND_SCORES, known) if any(backgrounds) else None
        ),
        domain=None if unseen.plain else _fit_domain(seen.remoteness, len(folds)),
        languages=languages_of(works),
        caution=caution,
    )


def uncalibrated(
    works: Sequence[Work], options: StylometricOptions, samples: GenreSamples = NO_SAMPLES
) -> Stylometric:
    model, genres = Stylometric(*fit(works, options, samples), Geometry()), by_genre(works)
    genres = {name: own for name, own in genres.items() if len(own) > 1}
    if len(genres) < 2:
        return model
    styles = {name: model.styles(_typical(own)) for name, own in genres.items()}
    authors = [len({work.author for work in own}) for own in genres.values()]
    known = KnownGenres.of(
        styles, authors, model.styles(samples.texts), samples.border, model.space.between
    )
    return replace(model, genres=known)


def fit(
    works: Sequence[Work], options: StylometricOptions, samples: GenreSamples = NO_SAMPLES
) -> tuple[Features, Space]:
    by_author: dict[int, list[Tokens]] = defaultdict(list)
    for text, work in zip(*_sample(works, _VOCABULARY_PASSAGES), strict=True):
        by_author[work.author].append(text)
    features = learn_features([*map(join, by_author.values()), *samples.texts], PLAN)
    if not len(features.function_words):
        raise TrainingError("No two authors share a word. Train on texts in one language.")
    texts, owners = _sample(works, options.passages)
    words, weights = [text.words for text in texts], PLAN.weights(features)
    profiles, others = features.profiles(texts), features.profiles(samples.texts)
    return features, fit_space(profiles, owners, words, weights, others, _COMPONENTS, options.seed)


def _genre_folds(works: Sequence[Work]) -> Iterator[list[bool]]:
    """Say for each fold which works it holds out: those of whole genres."""
    genres = by_genre(works)
    names = sorted(genres, key=lambda name: -len(genres[name]))
    for fold in range(min(_GENRE_FOLDS, len(names))):
        yield [work.genre in names[fold::_GENRE_FOLDS] for work in works]


def _split(works: Sequence[Work], held: Sequence[bool]) -> tuple[list[Work], list[Work]]:
    marked = list(zip(works, held, strict=True))
    return [work for work, out in marked if not out], [work for work, out in marked if out]


def _sample(works: Sequence[Work], total: int) -> tuple[list[Tokens], list[Work]]:
    """Share the passages among the genres by the square roots of their sizes."""
    genres = by_genre(works).values()
    roots = np.sqrt([sum(work.tokens.words for work in own) for own in genres])
    texts, owners = [], []
    for own, share in zip(genres, roots / roots.sum(), strict=True):
        count = max(int(total * share), 6)
        cut = sample_passages(
            of_prolific_authors(own, count // 2), _PASSAGE_WORDS, count, whole_if_short=True
        )
        texts += cut[0]
        owners += cut[1]
    return texts, owners


def _typical(works: Sequence[Work]) -> list[Tokens]:
    """Cut passages of one length. Short ones scatter so widely that any text would fit in."""
    for words in _GENRE_WORDS, WINDOW_WORDS:
        joined = of_prolific_authors(bundles(works, words), _GENRE_PASSAGES)
        if len(texts := sample_passages(joined, words, _GENRE_PASSAGES)[0]) >= _MIN_GENRE_PASSAGES:
            break
    return texts


def _recentred(trials: Sequence[Trials], held_share: float) -> list[Trials]:
    """Sampling error in the training mean raises every held-out cosine.

    The final model, which has more authors, has less of it.
    """
    moved = []
    for found in trials:
        scores = found.scores.copy()
        scores[0] -= held_share * scores[0, ~found.same].mean()
        moved.append(replace(found, scores=scores))
    return moved


def _fit_domain(remoteness: Sequence[Trials], authors: int) -> Domain:
    """Measure remoteness from the genre that is itself the most remote."""
    lines = []
    for words, parts in by_length(well_tried(remoteness)).items():
        # Few works are longer than a passage in some corpora, too few to show their spread.
        if words <= _PASSAGE_WORDS:
            genres = sorted({part.genre for part in parts})
            pooled = (np.hstack([p.scores for p in parts if p.genre == genre]) for genre in genres)
            values = max(pooled, key=lambda values: values.mean() + values.std())
            spread = max(values.std(), 1e-6)
            lines.append((words, 1 / spread, -values.mean() / spread))
    allowance = 1 + _SMALL_SAMPLE_AUTHORS / np.clip(authors - 1, _SMALL_SAMPLE_AUTHORS, 32)
    return Domain(Guard(allowance=float(allowance)), Lines(np.array(lines or [(1, 0, 0)], float)))


def _halves(works: Sequence[Work]) -> list[Work]:
    """Let each long work stand for two, so that even a tiny corpus has pairs by one author."""
    halves: list[Work] = []
    for work in works:
        size = len(work.tokens)
        edges = (0, size // 2, size) if work.tokens.words > 3 * WINDOW_WORDS else (0, size)
        for start, end in pairwise(edges):
            halves.append(replace(work, number=len(halves), tokens=work.tokens.cut(start, end)))
    return halves
