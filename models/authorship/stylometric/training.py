"""Train a stylometric model, and calibrate it by cross-validation over authors and genres."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from models.authorship.calibration import Trials, by_length, fit_odds, held_out_metrics
from models.authorship.corpus import (
    Work,
    by_genre,
    languages_of,
    of_prolific_authors,
    read_works,
    sample_passages,
)
from models.authorship.genres import with_genres
from models.authorship.odds import Lines
from models.authorship.stylometric.background import BACKGROUND_SCORES
from models.authorship.stylometric.domain import Domain, Guard
from models.authorship.stylometric.features import Features, Plan, learn_features
from models.authorship.stylometric.held_out import HeldOut, metrics_by_genre, well_tried
from models.authorship.stylometric.known_genres import KnownGenres
from models.authorship.stylometric.model import Stylometric, count_scores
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
_COMPONENTS = (38, 20)
_PASSAGE_WORDS = 2000
_VOCABULARY_PASSAGES = 600
_GENRE_PASSAGES = 150
# Of the training passages.
_LARGE_SHARE = 0.22
_AUTHOR_FOLDS = 3
_GENRE_FOLDS = 3
# A genre is left out once, and tried in every fold of authors: its authors count this many times.
_UNSEEN_WEIGHT = 2
# The genres left out are few, and nearer to the rest than some that will come. Log-odds times
# these keep wrong verdicts to about 8% on corpora that no fit has seen.
_UNSEEN_SHRINKAGE = 0.75
_BACKGROUND_SHRINKAGE = 0.85
# So few training authors double a guard's allowance.
_SMALL_SAMPLE_AUTHORS = 4


def train(rows: Rows, options: StylometricOptions, run: Run) -> Stylometric:
    works = with_genres(read_works(rows, run))
    if options.other_genres and len(by_genre(works)) < 2:
        raise TrainingError(
            f"other_genres needs two genres or more, each with {MIN_AUTHORS} authors of two works. "
            'This dataset has one: name them in a column "genre".'
        )
    folds, random = author_folds(works, _AUTHOR_FOLDS), np.random.default_rng(options.seed)
    genres = large_genres(works)
    model = uncalibrated(works, genres, options)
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
        found.add(uncalibrated(taught, genres, options), taught, tried, random)

    plain = _recentred(seen.plain, np.count_nonzero(folds == 0) / len(folds))
    strange = [replace(found, authors=_UNSEEN_WEIGHT * found.authors) for found in unseen.plain]
    odds = fit_odds(well_tried(plain + strange), count_scores(model.genres))
    with_background = well_tried(seen.with_background + unseen.with_background)
    background_odds = fit_odds(with_background, BACKGROUND_SCORES) if with_background else None
    if unseen.plain:
        odds = _shrunk(odds, _UNSEEN_SHRINKAGE, SCORES)
        if background_odds:
            background_odds = _shrunk(background_odds, _BACKGROUND_SHRINKAGE, BACKGROUND_SCORES)
    caution = caution_for(folds)
    run.metrics.update(
        authors=len(folds),
        works=len(works),
        features=len(model.features),
        warning=caution,
        held_out={} if caution else held_out_metrics(well_tried(plain), odds),
        genres={} if caution else metrics_by_genre(plain, odds),
    )
    if unseen.plain:
        run.metrics["genres_left_out"] = metrics_by_genre(unseen.plain, odds)
    domain = None if unseen.plain else _fit_domain(seen.remoteness, len(folds))
    return replace(
        model,
        odds=odds,
        background_odds=background_odds,
        domain=domain,
        languages=languages_of(works),
        caution=caution,
    )


def large_genres(works: Sequence[Work]) -> list[str]:
    """List the genres that shape the space, if there are several genres.

    A small one gains less from a line of its own than its unknown neighbours would lose by it.
    """
    genres = by_genre(works)
    shares = _shares(genres.values()) if len(genres) > 1 else [0]
    return [name for name, share in zip(genres, shares, strict=True) if share >= _LARGE_SHARE]


def uncalibrated(
    works: Sequence[Work], genres: Sequence[str], options: StylometricOptions
) -> Stylometric:
    """`genres` get lines of their own. They are the same in every fold."""
    model, own = Stylometric(*fit(works, options), Geometry()), by_genre(works)
    if not genres:
        return model
    styles = [
        model.styles(_sample(own[genre], _GENRE_PASSAGES)[0]) if genre in own else None
        for genre in genres
    ]
    between = min(len(own) - 1, len(model.space.spreads))
    return replace(model, genres=KnownGenres.of(styles, between))


def fit(works: Sequence[Work], options: StylometricOptions) -> tuple[Features, Space]:
    by_author: dict[int, list[Tokens]] = defaultdict(list)
    for text, work in zip(*_sample(works, _VOCABULARY_PASSAGES), strict=True):
        by_author[work.author].append(text)
    features = learn_features([join(texts) for texts in by_author.values()], PLAN)
    if not len(features.function_words):
        raise TrainingError("No two authors share a word. Train on texts in one language.")
    texts, owners = _sample(works, options.passages)
    words, weights = [text.words for text in texts], PLAN.weights(features)
    return features, fit_space(
        features.profiles(texts), owners, words, weights, _COMPONENTS, options.seed
    )


def _genre_folds(works: Sequence[Work]) -> Iterator[list[bool]]:
    """Say for each fold which works it holds out: those of whole genres."""
    genres = by_genre(works)
    names = sorted(genres, key=lambda name: -len(genres[name]))
    for fold in range(min(_GENRE_FOLDS, len(names))):
        yield [work.genre in names[fold::_GENRE_FOLDS] for work in works]


def _split(works: Sequence[Work], held: Sequence[bool]) -> tuple[list[Work], list[Work]]:
    marked = list(zip(works, held, strict=True))
    return [work for work, out in marked if not out], [work for work, out in marked if out]


def _shares(genres: Iterable[Sequence[Work]]) -> list[float]:
    """Share the passages among the genres by the square roots of their sizes."""
    roots = np.sqrt([sum(work.tokens.words for work in own) for own in genres])
    return (roots / roots.sum()).tolist()


def _sample(works: Sequence[Work], total: int) -> tuple[list[Tokens], list[Work]]:
    genres = by_genre(works).values()
    texts, owners = [], []
    for own, share in zip(genres, _shares(genres), strict=True):
        count = max(int(total * share), 6)
        cut = sample_passages(
            of_prolific_authors(own, count // 2), _PASSAGE_WORDS, count, whole_if_short=True
        )
        texts += cut[0]
        owners += cut[1]
    return texts, owners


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


def _shrunk(odds: Lines, factor: float, scores: int) -> Lines:
    """Scale the line that all pairs share. A genre's own line takes up the difference."""
    rows, slopes = odds.rows.copy(), slice(1, scores + 1)
    shared = np.column_stack([rows[:, -1], rows[:, slopes]])
    rows[:, slopes] *= factor
    rows[:, -1] *= factor
    own = rows[:, scores + 1 : -1]
    own += np.tile((1 - factor) * shared, own.shape[1] // (scores + 1))
    return Lines(rows)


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
