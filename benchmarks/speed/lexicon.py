"""Scoring over HTTP, against the encoder with logistic regression in process; and training."""

from functools import partial

from sklearn.linear_model import LogisticRegression
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from benchmarks.quality.lexicon import splits_of, truth_of, words_of
from models.starters.catalogue import load_starter
from models.starters.recipes.common import read_corpus
from models.vectors.hub import fetch_encoder
from models.vectors.task import DEFAULT_ENCODER

PEER = "MiniLM and logistic regression, in process"


def measure_analyze(bench):
    texts = [row["text"] for row in read_corpus(bench.data, "lexicon/en-rated-films")]
    score = SentimentIntensityAnalyzer().polarity_scores
    for name, batch, once in (
        ("5,000 sentences whose words are new to the server", texts[:5000], True),
        ("the next 5,000 sentences, once", texts[5000:10_000], True),
        ("5,000 sentences", texts[:5000], False),
        ("100 sentences", texts[:100], False),
        ("1 sentence", texts[:1], False),
        ("a text of 100 sentences", [" ".join(texts[:100])], False),
    ):
        bench.compare(
            f"lexicon/analyze, {name}",
            bench.post("/v1/lexicon/analyze", {"texts": batch}),
            lambda batch=batch: list(map(score, batch)),
            "VADER, in process",
            once=once,
        )


def measure(bench):
    measure_analyze(bench)
    ((rows, unseen),) = splits_of(read_corpus(bench.data, "lexicon/en-vader"), [0])
    for method in ("centroid", "quantised", "discriminative"):
        for count in (400, 4000):
            train = partial(bench.train, "lexicon", rows[:count], method)
            bench.compare(f"lexicon `{method}`, a job on {count:,} words", train, once=True)

    encoder = fetch_encoder(DEFAULT_ENCODER)
    peer = LogisticRegression().fit(encoder.embed(words_of(rows[:100])), truth_of(rows[:100]))
    russian = load_starter("vocabulary-ru").words[5000:]
    for language, words in (("English", words_of(unseen)), ("Russian", russian)):
        for batch in (words[:1], words[:100], words[:1000]):
            bench.compare(
                f"lexicon/score, {language}, a batch of {len(batch):,}",
                bench.post("/v1/lexicon/score", {"words": batch}),
                lambda batch=batch: peer.predict_proba(encoder.embed(batch)),
                PEER,
            )
    largest = bench.post("/v1/lexicon/score", {"words": russian[:32_000]})
    bench.compare("lexicon/score, Russian, a batch of 32,000", largest)
    expand = bench.post("/v1/lexicon/expand", {"state": "danger", "among": 45_000})
    bench.compare("lexicon/expand, among 45,000 words", expand)
