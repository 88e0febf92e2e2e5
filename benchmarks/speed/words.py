"""Words against the paper's model V in plain torch, and spelling against symspellpy."""

import subprocess
import sys
import timeit
from collections.abc import Callable
from typing import Any

import torch
from symspellpy import Verbosity

from benchmarks.quality.correction import build_symspell, peer, sentences
from benchmarks.quality.words import misspellings
from models.starters.catalogue import load_starter
from models.starters.recipes.vocabulary_words import frequent_words
from models.words.encodings import to_base64
from models.words.published.networks import DESIGNS

MODEL_V = "model V in torch"
BATCH = 10_000
MILLION = """
import resource, time
from wordfreq import top_n_list
from models.starters.catalogue import starter_weights
from models.training.run import Run
from models.vocabulary.task import IndexOptions
from models.vocabulary.training import train
listed = {word: None for code in ("ru", "de") for word in top_n_list(code, 600_000)}
rows = [{"word": word, "count": str(10**9 // rank)} for rank, word in enumerate(listed, 1)]
started = time.perf_counter()
train(rows[:1_000_000], IndexOptions(), Run(starter_weights=starter_weights)).save().to_bytes()
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def rate(call: Callable[[], object], words: int) -> float:
    return words / min(timeit.repeat(call, number=1, repeat=5))


def measure(bench: Any) -> None:
    torch.set_num_threads(1)
    for language, name in (("en", "English"), ("ru", "Russian")):
        measure_vectors(bench, list(frequent_words(language, BATCH)), name)
        measure_similar(bench, language, name)
        measure_correct(bench, language, name)
    lines = ["The ferries waited outside the harbour until the storm had passed."] * 1000
    for texts in (lines[:1], lines):
        body = {"model": "words", "input": texts, "encoding_format": "base64"}
        bench.compare(f"embeddings, {len(texts):,} of 11 words", bench.post("/v1/embeddings", body))
    # In a process of its own, whose peak memory is then this build's.
    output = subprocess.run([sys.executable, "-c", MILLION], check=True, capture_output=True).stdout
    seconds, megabytes = map(float, output.split())
    bench.record("vocabulary of a million words, building", seconds, "s")
    bench.record("vocabulary of a million words, peak memory", megabytes, "MB")


def measure_vectors(bench: Any, words: list[str], name: str) -> None:
    model, design = load_starter("words"), DESIGNS["unicode"]
    network = design.network().eval().requires_grad_(False)
    vectors = model.encode(words)
    # The peer is timed on ready matrices, at its fastest batch size, and checks nothing.
    matrices = torch.tensor(design.layout.write(words[:2048], "?")).split(256)
    codes = [network.encode(block) for block in matrices]
    cases = {
        "encode": (
            lambda: model.inexact(words, model.encode(words)),
            lambda: [network.encode(block) for block in matrices],
            {"words": words, "encoding": "base64"},
        ),
        "decode": (
            lambda: model.decode(vectors),
            lambda: [network.decode(block) for block in codes],
            {"vectors": to_base64(vectors)},
        ),
    }
    for route, (ours, theirs, body) in cases.items():
        in_process, label = rate(ours, len(words)), f"words/{route}, {len(words):,} {name} words"
        bench.record(f"{label}, in process", in_process, "words/s", rate(theirs, 2048), MODEL_V)
        over_http = rate(bench.post(f"/v1/words/{route}", body), len(words))
        bench.record(f"{label}, base64 over HTTP", over_http, "words/s", in_process, "in process")
    one = bench.post("/v1/words/encode", {"words": words[500:501]})
    bench.compare(f"words/encode, one {name} word", one)


def measure_similar(bench: Any, language: str, name: str) -> None:
    speller = build_symspell(frequent_words(language))
    typed = [word for word, _ in misspellings(bench.data, language)][:1000]
    for limit, verbosity in ((1, Verbosity.TOP), (10, Verbosity.CLOSEST)):
        bench.compare(
            f"words/similar, 1,000 {name} misspellings, limit {limit}",
            bench.post("/v1/words/similar", {"words": typed, "limit": limit}),
            lambda verbosity=verbosity: [speller.lookup(word, verbosity) for word in typed],
            f"symspellpy {verbosity.name}, in process",
        )
    one = bench.post("/v1/words/similar", {"words": typed[:1]})
    bench.compare(f"words/similar, one {name} word", one)


def measure_correct(bench: Any, language: str, name: str) -> None:
    typed, compound = sentences(bench.data, language)[0][:500], peer(language)
    for texts, label in ((typed, f"500 {name} sentences"), (typed[:1], f"one {name} sentence")):
        bench.compare(
            f"words/correct, {label}",
            bench.post("/v1/words/correct", {"texts": texts}),
            lambda texts=texts: compound(texts),
            "symspellpy `lookup_compound`, in process",
        )
