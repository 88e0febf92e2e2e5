"""Every list route through every interface, and every default training, at two sizes."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from benchmarks.harness import median_seconds
from benchmarks.speed.authorship import CORPORA
from lexigraph import Client
from models.starters.catalogue import load_starter
from models.starters.recipes.common import read_corpus
from models.words.encodings import to_base64

WORDS, TEXTS = 5000, 200
# Route: the client's method and command, the request's field, and a batch's column.
ROUTES = {
    "words/encode": ("encode", "words", "word"),
    "words/decode": ("decode", "vectors", "vector"),
    "words/similar": ("similar", "words", "word"),
    "patterns/segment": ("segment", "words", "word"),
    "patterns/trace": ("trace", "words", "word"),
    "lexicon/score": ("score", "words", "word"),
    "informativeness/classify": ("classify", "texts", "text"),
    "wiener/features": ("wiener", "texts", "text"),
}


def measure(bench):
    novels = {language: read_corpus(bench.data, name) for language, name in CORPORA.items()}
    bench.heading("Route", "Items", "HTTP, a tenth", "HTTP", "Growth", "Client", "CLI", "Batch")
    with TemporaryDirectory() as folder, Client(bench.url, bench.key) as client:
        for language, works in novels.items():
            running = " ".join(work["text"] for work in works[:30]).split()
            words = list(dict.fromkeys(filter(str.isalpha, running)))[:WORDS]
            texts = [" ".join(running[start : start + 300]) for start in range(0, 300 * TEXTS, 300)]
            given = {"words": words, "texts": texts, "vectors": load_starter("words").encode(words)}
            for route, (_, field, _) in ROUTES.items():
                seconds = _time_route(bench, client, Path(folder), route, given[field])
                items = f"{len(given[field]):,} {field}, {language}"
                bench.row(f"`{route}`", items, *_growth(*seconds[:2]), *map(_time, seconds[2:]))

    bench.heading("Job, with default options", "Data", "A tenth", "All", "Growth")
    for task, data, rows in _trainings(bench.data, novels):
        jobs = (bench.train(task, part) for part in (rows[::10], rows))
        bench.row(f"`{task}`", data, *_growth(*(job["metrics"]["seconds"] for job in jobs)))


def _time_route(bench, client, folder, route, items):
    name, field, column = ROUTES[route]
    sent = to_base64(items) if field == "vectors" else items
    lines = "\n".join(sent).encode()
    command = [Path(sys.executable).with_name("lexigraph"), "--url", bench.url, name, "--json"]
    if name == "decode":
        lines = orjson.dumps({"model": "words", "vectors": items.tolist()})
    elif name == "wiener":
        for number, text in enumerate(items):
            (folder / f"{number}.txt").write_text(text)
        command.append(folder)
    run = partial(subprocess.run, env=bench.api.process.environment, capture_output=True)
    dataset = client.upload({column: item} for item in sent)["id"]
    calls = (
        *(bench.post(f"/v1/{route}", {field: part}) for part in (sent[::10], sent)),
        partial(getattr(client, name), items),
        partial(run, command, input=lines, check=True),
    )
    batch = median_seconds(lambda: client.wait(client.batch(route, dataset)), once=True)
    return [*map(median_seconds, calls), batch]


def _trainings(data, novels):
    for language, works in novels.items():
        words = [{"word": word} for word in load_starter(f"vocabulary-{language}").words]
        for task in ("words", "vocabulary"):
            yield task, f"{len(words):,} words, {language}", words
        running = " ".join(work["text"] for work in works).split()[:300_000]
        pages = [{"text": " ".join(running[at : at + 300])} for at in range(0, len(running), 300)]
        for task in ("vectors", "patterns"):
            yield task, f"{len(running):,} running words, {language}", pages
        chapters = [
            work | {"text": work["text"][at : at + 10_000]}
            for work in works
            for at in range(0, min(len(work["text"]), 100_000), 10_000)
        ]
        yield "authorship", f"{len(chapters):,} chapters, {language}", chapters
    for task, name in (("informativeness", "tr-teasers"), ("lexicon", "en-vader")):
        rows = read_corpus(data, f"{task}/{name}")
        yield task, f"{len(rows):,} rows of `{name}`", rows


def _growth(small, large):
    return _time(small), _time(large), f"{large / small:.1f}x"


def _time(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"
