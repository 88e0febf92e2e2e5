"""An `encoder` model over HTTP, against sentence-transformers in process."""

from functools import partial

import numpy as np
import orjson
from sentence_transformers import SentenceTransformer

from benchmarks.harness import resident_megabytes
from models.starters.recipes.common import read_corpus
from models.vectors.task import DEFAULT_ENCODER


def measure(bench):
    model = bench.train("vectors", None, "encoder")["model"]
    peer = SentenceTransformer(DEFAULT_ENCODER, device="cpu")
    headlines, posts, articles = (
        [row["text"] for row in read_corpus(bench.data, f"informativeness/{name}")]
        for name in ("en-headlines", "ru-telegram-news", "en-articles")
    )
    words = [row["word"] for row in read_corpus(bench.data, "lexicon/sv-afinn")]
    cosines = []
    for name, texts in (
        ("a headline", headlines[:1]),
        ("100 headlines", headlines[:100]),
        ("200 Swedish words", words[::10][:200]),
        ("16 Russian posts", posts[:16]),
        ("an article", articles[:1]),
        ("16 articles", articles[:16]),
    ):
        ours = bench.post("/v1/embeddings", {"model": model, "input": texts})
        theirs = partial(peer.encode, texts, normalize_embeddings=True)
        bench.compare(f"embeddings, {name}", ours, theirs, "sentence-transformers, in process")
        vectors = np.array([item["embedding"] for item in orjson.loads(ours())["data"]])
        cosines += (vectors * theirs()).sum(axis=1).tolist()
    for name, cosine in (("mean", np.mean(cosines)), ("least", min(cosines))):
        bench.row(f"the {name} cosine with the peer's vectors", f"{cosine:.4f}", "", "", "")
    memory = resident_megabytes(bench.api.process.popen.pid)
    bench.record("the API's memory after these", memory, "MB")
