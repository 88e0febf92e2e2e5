"""Every list route through every interface, at two sizes."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from benchmarks.harness import duration, growth, median_seconds
from benchmarks.speed.authorship import CORPORA
from lexigraph import Client
from models.starters.catalogue import load_starter
from models.starters.recipes.common import read_corpus
from models.words.encodings import to_base64

WORDS = 5000
# Each kind of text: how many, and the words in each.
TEXTS = {"phrases": (1000, 10), "pages": (200, 300), "chapters": (20, 3000)}
# Route: the client's method and command, and the kind of item.
ROUTES = {
    "words/encode": ("encode", "words"),
    "words/decode": ("decode", "vectors"),
    "words/similar": ("similar", "words"),
    "words/correct": ("correct", "phrases"),
    "patterns/segment": ("segment", "words"),
    "patterns/trace": ("trace", "words"),
    "lexicon/score": ("score", "words"),
    "lexicon/analyze": ("analyze", "pages"),
    "informativeness/classify": ("classify", "pages"),
    "wiener/features": ("wiener", "pages"),
    "authorship/attribute": ("attribute", "chapters"),
    "authorship/changes": ("changes", "chapters"),
}
# These commands take a file for one text, and the others a line.
_WHOLE_FILES = ("wiener", "attribute", "changes")


def measure(bench):
    bench.heading("Route", "Items", "HTTP, a tenth", "HTTP", "Growth", "Client", "CLI", "Batch")
    for language, corpus in CORPORA.items():
        works = read_corpus(bench.data, corpus)[:30]
        running = " ".join(work["text"] for work in works).split()
        words = list(dict.fromkeys(filter(str.isalpha, running)))[:WORDS]
        given = {"words": words, "vectors": load_starter("words").encode(words)}
        for kind, (count, size) in TEXTS.items():
            given[kind] = [" ".join(running[at : at + size]) for at in range(0, count * size, size)]
        endings = [{"author": str(at), "text": w["text"][-20_000:]} for at, w in enumerate(works)]
        collection = bench.train("collection", endings)["model"]
        for route, (name, kind) in ROUTES.items():
            fields = {"collection": collection} if name == "attribute" else {}
            with TemporaryDirectory() as folder, Client(bench.url, bench.key) as client:
                seconds = _time_route(bench, client, Path(folder), route, given[kind], fields)
            items = f"{len(given[kind]):,} {kind}, {language}"
            bench.row(f"`{route}`", items, *growth(*seconds[:2]), *map(duration, seconds[2:]))


def _time_route(bench, client, folder, route, items, fields):
    name, kind = ROUTES[route]
    field = "texts" if kind in TEXTS else kind
    sent = to_base64(items) if field == "vectors" else items
    lines = "\n".join(sent).encode()
    command = [Path(sys.executable).with_name("lexigraph"), "--url", bench.url, name, "--json"]
    command += [f"--{option}={value}" for option, value in fields.items()]
    if name == "decode":
        lines = orjson.dumps({"model": "words", "vectors": items.tolist()})
    elif name in _WHOLE_FILES:
        for number, text in enumerate(items):
            (folder / f"{number}.txt").write_text(text)
        command.append(folder)
    run = partial(subprocess.run, env=bench.api.process.environment, capture_output=True)
    dataset = client.upload({field.removesuffix("s"): item} for item in sent)["id"]
    calls = (
        *(bench.post(f"/v1/{route}", {field: part} | fields) for part in (sent[::10], sent)),
        partial(getattr(client, name), **{field: items}, **fields),
        partial(run, command, input=lines, check=True),
    )
    submit = partial(client.batch, route, dataset, options=fields)
    batch = median_seconds(lambda: client.wait(submit()), once=True)
    return [*map(median_seconds, calls), batch]
