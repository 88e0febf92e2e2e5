"""The starter table over HTTP, against a sentence encoder in process; and training."""

from functools import partial

import numpy as np
from sentence_transformers import SentenceTransformer

from models.starters.recipes.common import read_corpus
from models.text import sentences
from models.vectors.task import DEFAULT_ENCODER


def measure(bench):
    encoder = SentenceTransformer(DEFAULT_ENCODER, device="cpu")
    for language, corpus in (("English", "en-articles"), ("Russian", "ru-articles")):
        articles = read_corpus(bench.data, f"informativeness/{corpus}")
        texts = [sentence for row in articles for sentence in sentences(row["text"])]
        for batch in (texts[:1], texts[:100]):
            body = {"model": "vectors", "input": batch, "encoding_format": "base64"}
            bench.compare(
                f"embeddings of `vectors`, {language} sentences, a batch of {len(batch)}",
                bench.post("/v1/embeddings", body),
                partial(encoder.encode, batch),
                "MiniLM, in process",
            )

    words = " ".join(texts).split()[:20_000]
    train = partial(bench.train, "vectors", [{"text": " ".join(words)}], "next-word")
    bench.compare(f"vectors `next-word`, a job on {len(words):,} words", train, once=True)
    numbers = " ".join(f"{value:.5f}" for value in np.random.default_rng(0).normal(size=300))
    for count in (2_000, 20_000):
        lines = [{"text": f"word{number} {numbers}"} for number in range(count)]
        train = partial(bench.train, "vectors", lines, "import")
        bench.compare(f"vectors `import`, a job on {count:,} vectors of 300", train, once=True)
