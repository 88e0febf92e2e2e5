"""Scoring over HTTP, against the encoder with logistic regression in process; and training."""

from functools import partial

from sklearn.linear_model import LogisticRegression

from benchmarks.quality.lexicon import splits_of, truth_of, words_of
from models.starters.catalogue import load_starter
from models.starters.recipes.common import read_corpus
from models.vectors.hub import fetch_encoder
from models.vectors.task import DEFAULT_ENCODER

PEER = "MiniLM and logistic regression, in process"


def measure(bench):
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
