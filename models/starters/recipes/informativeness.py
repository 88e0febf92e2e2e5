"""Train the `informativeness` starter, in five languages."""

import math
import random
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_curve

from models.arrays import FloatArray, IntArray
from models.informativeness.classifier import nest
from models.informativeness.evaluation import evaluate
from models.informativeness.examples import read_examples
from models.informativeness.fused.corpus import build_corpus
from models.informativeness.fused.model import FusedClassifier
from models.informativeness.fused.training import fit_fused
from models.informativeness.options import FusedOptions, View
from models.informativeness.starter.multilingual import Ensemble, MultilingualClassifier, Vote
from models.informativeness.starter.network import WordNetwork
from models.informativeness.starter.views import VIEWS
from models.informativeness.starter.word_ids import vocabulary_keys
from models.informativeness.tokens import is_article, tokenise
from models.starters.catalogue import load_starter
from models.starters.recipes.common import commonest_words, data_parser, write_starter
from models.starters.recipes.headline_lessons import graded_corpora, linear_lessons, network_lessons
from models.starters.recipes.headline_network import train_network
from models.starters.recipes.headline_rows import (
    LABELS,
    Row,
    as_seen,
    is_held_out,
    notices,
    read_rows,
    split_english,
    written,
)
from models.task import Metrics
from models.training.calibration import balancing_weights
from models.training.metrics import classification_metrics
from models.training.run import Run
from models.weights import Weights

CREDIT = [
    "English posts: Webis-Clickbait-17, Potthast et al. 2018 (no terms stated; no text is shipped)",
    "English headlines: Chakraborty et al. 2016, bhargaviparanjape/clickbait (MIT)",
    "English top stories: wklnd/news-archive (MIT)",
    "English articles: Horne and Adalı 2017, This Just In, BenjaminDHorne/fakenewsdata1 "
    "(free with its notice and a citation)",
    "English teacher, and its input embeddings: RoBERTa, Liu et al. 2019, "
    "FacebookAI/roberta-base (MIT)",
    "English word vectors: those of `fused`, from all-MiniLM-L6-v2 (Apache-2.0)",
    "Russian articles: the Wiener paper's texts, KlyachinVA/WordGraph (no terms stated; "
    "no text is shipped)",
    "Russian news: NKTKLN/telegram-news-classifier (CC BY 4.0)",
    "Spanish teasers: TA1C, gmordecki/TA1C (MIT)",
    "Turkish teasers: clickbaittr/turkish-clickbait-dataset (CC BY-SA 4.0)",
    "Indonesian headlines: CLICK-ID, William and Sari 2020, "
    "ruzcmc/ClickbaitIndo-textclassifier (MIT)",
    "Common words, to tell gibberish: wordfreq (CC BY-SA 4.0)",
    "Model-written, model-labelled headlines, articles and notices, beside the recipe",
]
_WITH_VECTORS: tuple[View, ...] = ("ngrams", "style", "vectors")
# The least rows that an n-gram of the English headlines needs.
_ENGLISH_LEAST_ROWS = 14
# The linear model's vote beside the network's. More suits labels that follow from the outlet, and
# less suits people's.
_LINEAR_VOTE = 0.6
# How much the articles' headlines count beside the posts, when the probabilities are fitted.
_ARTICLES_WEIGHT = 0.5
# For a language of one corpus: the least rows that an n-gram needs, and what the model reads.
TEASERS: dict[str, tuple[int, tuple[View, ...]]] = {
    "es-teasers": (2, _WITH_VECTORS),
    "id-clickid": (3, ("ngrams", "style")),
    "tr-teasers": (5, ("ngrams", "style")),
}
# An ordinary story is this many times as likely as a false one. The informative articles are
# mostly hard political news, and with even odds much sport and entertainment would be flagged.
_ARTICLE_PRIOR_ODDS = 2.5
# A headline's vote beside the body's. Within one corpus the body looks better than it is, since
# it gives away the site.
_HEADLINE_SHARE = 0.55
# Those articles all date from one December. Neither that nor the people in its news should count.
_PERIOD = re.compile(
    r"(?i)-elect\b|\b(?:december|dec\.|january|jan\.|christmas|transition|2016"
    r"|donald|trump|barack|obama|hillary|clinton)"
)
# The inverse penalty on votes that are fitted to a few articles, from a few sites.
_FEW_ROWS_C = 0.05
# Where a label is not unanimous, one of three people gave the other.
_DISSENT = 1 / 3
# A few Turkish rows are the printed form of a list of words, and cut short.
_LIST_DUMP = ("['", '["')
_RUSSIAN_POSTS = 300
_NOTICE_COPIES = 2
_KNOWN_WORDS = 30_000


@dataclass
class Starter:
    parts: dict[str, Weights] = field(default_factory=dict)
    ensembles: dict[str, Ensemble] = field(default_factory=dict)
    # By corpus, from members that did not see the rows.
    metrics: dict[str, Metrics] = field(default_factory=dict)

    def model(self) -> MultilingualClassifier:
        weights = nest(
            self.parts,
            labels=list(LABELS),
            ensembles={
                name: [list(map(list, votes)), bias]
                for name, (votes, bias) in self.ensembles.items()
            },
        )
        for language in filter(str.isalpha, self.ensembles):
            words = commonest_words(language, _KNOWN_WORDS)
            weights.arrays[f"known:{language}"] = vocabulary_keys(words)[0]
        return MultilingualClassifier(weights, load_starter("vectors"))


def build(data: Path, teacher_folder: Path) -> Starter:
    starter = Starter()
    add_english(starter, data, teacher_folder)
    add_russian(starter, data)
    for name in TEASERS:
        add_teasers(starter, data, name)
    return starter


def add_english(starter: Starter, data: Path, teacher_folder: Path) -> None:
    kept, held = split_english(data)
    graded = graded_corpora(kept, teacher_folder)
    network = WordNetwork(train_network(network_lessons(graded)).save())
    linear = fit_scores(linear_lessons(graded), _ENGLISH_LEAST_ROWS, 0, _WITH_VECTORS)[0]

    def both(rows: list[Row]) -> FloatArray:
        return odds(network, rows) + _LINEAR_VOTE * odds(linear, rows)

    # Labels that follow from the outlet are too easy, so they have no part in the probabilities.
    # False stories have, since a sober headline does not rule one out.
    posts, articles = as_seen(held["en-webis17"]), read_rows(data, "en-articles")
    threshold = equal_error_threshold(both(posts), posts)
    rows = posts + view(articles, "headline")
    weights = len(rows) * np.append(_shares(posts), _ARTICLES_WEIGHT * _shares(articles))
    (slope,), _ = stack(both(rows)[:, None] - threshold, rows, weights, 1)
    starter.parts |= {"en/network": network.save(), "en": linear.save()}
    votes = [Vote("en/network", "text", slope), Vote("en", "text", slope * _LINEAR_VOTE)]
    starter.ensembles["en"] = Ensemble(votes, -slope * threshold)
    _add_english_articles(starter, articles, lambda rows: slope * (both(rows) - threshold))


def _add_english_articles(
    starter: Starter, articles: list[Row], headline_odds: Callable[[list[Row]], FloatArray]
) -> None:
    rows = articles + written("en", "articles")
    bodies = [row | {"text": _PERIOD.sub("", row["text"])} for row in view(rows, "narration")]
    body, body_odds = fit(bodies, 12, 1)
    scores = _HEADLINE_SHARE * headline_odds(view(rows, "headline")) + body_odds
    (by_body,), shift = stack(scores[:, None], rows, len(rows) * _shares(rows), _FEW_ROWS_C)
    by_headline = _HEADLINE_SHARE * by_body
    shift -= math.log(_ARTICLE_PRIOR_ODDS)
    votes, bias = starter.ensembles["en"]
    votes = [Vote(member, "headline", by_headline * weight) for member, _, weight in votes]
    votes.append(Vote("en/articles", "narration", by_body))
    starter.parts["en/articles"] = body.save()
    starter.ensembles["en/articles"] = Ensemble(votes, by_headline * bias + shift)
    found = by_body * scores + shift
    starter.metrics["en-articles"] = measure(articles, found[: len(articles)])


def add_russian(starter: Starter, data: Path) -> None:
    articles = read_rows(data, "ru-articles")
    posts = [
        row for row in read_rows(data, "ru-telegram-news") if not is_held_out({"text": row["text"]})
    ]
    chosen = random.Random(0).sample(posts, _RUSSIAN_POSTS)
    short = written("ru") + view(chosen, "headline") + notices("ru") * _NOTICE_COPIES
    # The votes are fitted to a model that saw none of the articles.
    trial = fit(short, 2, 1, _WITH_VECTORS)[0]
    headline, opening = (odds(trial, view(articles, name)) for name in ("headline", "opening"))
    long_posts = [row for row in posts if is_article(row["text"])][: len(articles) // 2]
    body, body_odds = fit(articles + long_posts, 6, 1)
    scores = np.column_stack((headline, opening, body_odds[: len(articles)]))
    weights, bias = stack(scores, articles, np.ones(len(articles)), _FEW_ROWS_C)
    (slope,), shift = stack(headline[:, None], articles, np.ones(len(articles)), 1)

    final = fit(short + view(articles, "headline"), 2, 1, _WITH_VECTORS)[0]
    starter.parts |= {"ru": final.save(), "ru/articles": body.save()}
    starter.ensembles["ru"] = Ensemble([Vote("ru", "text", slope)], shift)
    votes = map(Vote, ("ru", "ru", "ru/articles"), ("headline", "opening", "text"), weights)
    starter.ensembles["ru/articles"] = Ensemble(list(votes), bias)
    starter.metrics["ru-articles"] = measure(articles, scores @ weights + bias)


def add_teasers(starter: Starter, data: Path, name: str) -> None:
    language, (least_rows, features) = name[:2], TEASERS[name]
    rows = [row for row in read_rows(data, name) if not row["text"].startswith(_LIST_DUMP)]
    taught, slope, shift = rows + notices(language) * _NOTICE_COPIES, 1.0, 0.0
    if "unanimous" in rows[0]:
        member, found = fit_scores(list(map(_with_share, taught)), least_rows, 0.1, features)
        (slope,), shift = stack(found[:, None], taught, len(taught) * _shares(taught), 1)
    else:
        member, found = fit(taught, least_rows, 0.1, features)
    starter.parts[language] = member.save()
    starter.ensembles[language] = Ensemble([Vote(language, "text", slope)], shift)
    starter.ensembles[f"{language}/articles"] = Ensemble([Vote(language, "headline", slope)], shift)
    tested = np.flatnonzero(~np.isnan(found[: len(rows)]))
    starter.metrics[name] = measure([rows[at] for at in tested], slope * found[tested] + shift)


def _with_share(row: Row) -> Row:
    """Score a row by the share of people's votes, which teaches more than the majority's label."""
    dissent = 0 if row.get("unanimous", True) else _DISSENT
    return row | {"score": abs(LABELS.index(row["label"]) - dissent)}


def fit(
    rows: list[Row], least_rows: int, vary: float, features: tuple[View, ...] = ("ngrams", "style")
) -> tuple[FusedClassifier, FloatArray]:
    """Give a model, and each row's log-odds from when it was held out, or else NaN."""
    labelled = [{"text": row["text"], "label": row["label"]} for row in rows]
    model, held, probabilities = _fit(labelled, least_rows, vary, features)
    found = np.full(len(rows), np.nan)
    found[held] = logit(probabilities[:, 1].clip(1e-6, 1 - 1e-6))
    return model, found


def fit_scores(
    rows: list[Row], least_rows: int, vary: float, features: tuple[View, ...]
) -> tuple[FusedClassifier, FloatArray]:
    """As `fit`, by regression on each row's `score`, from 0 for the first label to 1."""
    scored = [{"text": row["text"], "score": str(row["score"])} for row in rows]
    scorer, held, scores = _fit(scored, least_rows, vary, features)
    found, weights = np.full(len(rows), np.nan), scorer.save()
    low, high = weights.arrays["range"]
    found[held] = logit(((scores[:, 0] - low) / (high - low)).clip(1e-6, 1 - 1e-6))
    as_labels = weights.config | {"labels": list(LABELS), "target": "label"}
    return FusedClassifier(Weights(weights.arrays, as_labels), load_starter("vectors")), found


def _fit(
    rows: list[Row], least_rows: int, vary: float, features: tuple[View, ...]
) -> tuple[FusedClassifier, IntArray, FloatArray]:
    options = FusedOptions(features=list(features), vary=vary, clean=False)
    examples, run = read_examples(rows, options), Run(vectors=load_starter("vectors"))
    assert not examples.skipped, "The rows' numbers would be off."
    return fit_fused(build_corpus(examples, options, run, least_rows), options, run)


def stack(
    scores: FloatArray, rows: list[Row], weights: FloatArray, c: float
) -> tuple[list[float], float]:
    """Fit a vote for each column of scores, and a bias."""
    regression = LogisticRegression(C=c).fit(scores, truth(rows), sample_weight=weights)
    return regression.coef_[0].tolist(), float(regression.intercept_[0])


def equal_error_threshold(scores: FloatArray, rows: list[Row]) -> float:
    """Give the score at which as large a share of news is flagged as of clickbait is missed."""
    flagged, caught, thresholds = roc_curve(truth(rows), scores)
    return float(thresholds[np.abs(flagged + caught - 1).argmin()])


def view(rows: list[Row], name: str) -> list[Row]:
    texts = VIEWS[name]([row["text"] for row in rows])
    return [row | {"text": text} for row, text in zip(rows, texts, strict=True)]


def odds(member: FusedClassifier | WordNetwork, rows: list[Row]) -> FloatArray:
    texts = [row["text"] for row in rows]
    return member.log_odds(texts, tokenise(texts))[:, 0].astype(float)


def truth(rows: list[Row]) -> Any:
    return np.array([LABELS.index(row["label"]) for row in rows])


def measure(rows: list[Row], log_odds: FloatArray) -> Metrics:
    return classification_metrics(list(LABELS), truth(rows), expit(np.outer(log_odds, [-1, 1])))


def _shares(rows: list[Row]) -> FloatArray:
    """Give weights that add up to one, and to the same for each label."""
    weights = balancing_weights(truth(rows))
    return weights / weights.sum()


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("teacher", type=Path, help="a folder for the teacher's weights and grades")
    arguments = parser.parse_args()
    starter = build(arguments.data, arguments.teacher)
    model = starter.model()
    for name, rows in split_english(arguments.data)[1].items():
        starter.metrics[name] = evaluate(model, rows)
    write_starter(
        model,
        task="informativeness",
        method="fused",
        options=FusedOptions(),
        metrics={"measured_on": "rows that the members did not see", **starter.metrics},
        credit=CREDIT,
        version=2,
    )


if __name__ == "__main__":
    main()
