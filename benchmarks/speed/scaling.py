"""Every list route through every interface, on one item and on many, beside its fastest peer."""

import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import orjson

from benchmarks.harness import duration, median_seconds
from benchmarks.speed._peers import peers
from benchmarks.speed.authorship import CORPORA
from lexigraph import Client
from models.starters.catalogue import load_starter
from models.starters.recipes.common import read_corpus
from models.words.encodings import to_base64

WORDS = 5000
AUTHORS = 30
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
    "authorship/verify": ("verify", "chapters"),
    "authorship/attribute": ("attribute", "chapters"),
    "authorship/changes": ("changes", "chapters"),
}
INTERFACES = ("HTTP", "Client", "CLI", "Batch")
# These commands take a file for one text, and the others a line.
_WHOLE_FILES = ("wiener", "verify", "attribute", "changes")
# The option in which a route takes the collection.
_COLLECTION_FIELDS = {"verify": "background", "attribute": "collection"}
_BUDGET_SECONDS = 0.3
# Time enough for the worker to start the next job's process.
_REST_SECONDS = 1


class Asked(NamedTuple):
    """The same question, as each interface takes it."""

    body: dict
    arguments: dict
    command: list
    standard_input: bytes
    rows: list


def measure(bench):
    bench.heading("Route", "Items", *INTERFACES, "Growth", "Peer", "Peer's time", "Ratio")
    for language in CORPORA:
        measure_language(bench, language)


def measure_language(bench, language):
    works = read_corpus(bench.data, CORPORA[language])[:AUTHORS]
    running = " ".join(work["text"] for work in works).split()
    words = list(dict.fromkeys(filter(str.isalpha, running)))[:WORDS]
    given = {"words": words, "vectors": load_starter("words").encode(words)}
    for kind, (count, size) in TEXTS.items():
        given[kind] = [" ".join(running[at : at + size]) for at in range(0, count * size, size)]
    endings = [{"author": str(at), "text": w["text"][-20_000:]} for at, w in enumerate(works)]
    collection, known = bench.train("collection", endings)["model"], works[-1]["text"][:20_000]
    others, timed = peers(language, endings, known), partial(median_seconds, budget=_BUDGET_SECONDS)
    for route, (name, kind) in ROUTES.items():
        fields = {_COLLECTION_FIELDS[name]: collection} if name in _COLLECTION_FIELDS else {}
        for items in (given[kind][:1], given[kind]):
            with TemporaryDirectory() as folder, Client(bench.url, bench.key) as client:
                asked = _ask(route, items, known, Path(folder))
                seconds = [timed(call) for call in _calls(bench, client, route, asked, fields)]
                seconds.append(_time_batch(client, route, asked.rows, fields))
            growth, compared = "", ["", "", ""]
            if len(items) > 1:
                tenth = {field: sent[::10] for field, sent in asked.body.items()}
                growth = f"{seconds[0] / timed(bench.post(f'/v1/{route}', tenth | fields)):.1f}x"
            if route in others:
                peer, answer = others[route]
                theirs = timed(partial(answer, items))
                compared = [peer, duration(theirs), f"{theirs / seconds[0]:.3g}x"]
            count = f"{len(items):,} {kind if len(items) > 1 else kind[:-1]}, {language}"
            bench.row(f"`{route}`", count, *map(duration, seconds), growth, *compared)


def _time_batch(client, route, rows, fields):
    dataset = client.upload(rows)["id"]
    time.sleep(_REST_SECONDS)
    submit = partial(client.batch, route, dataset, options=fields)
    return median_seconds(lambda: client.wait(submit()), once=True)


def _ask(route, items, known, folder):
    name, kind = ROUTES[route]
    field = "texts" if kind in TEXTS else kind
    sent = to_base64(items) if field == "vectors" else items
    rows = [{field.removesuffix("s"): item} for item in sent]
    asked = Asked({field: sent}, {field: items}, [], "\n".join(sent).encode(), rows)
    if name == "decode":
        return asked._replace(
            standard_input=orjson.dumps({"model": "words", field: items.tolist()})
        )
    if name in _WHOLE_FILES:
        (texts := folder / "texts").mkdir()
        for number, text in enumerate(items):
            (texts / f"{number}.txt").write_text(text)
        asked = asked._replace(command=[texts], standard_input=b"")
    if name == "verify":
        (folder / "known.txt").write_text(known)
        body = {"pairs": [{"known": [known], "questioned": text} for text in items]}
        rows = [{"known": known, "questioned": text} for text in items]
        return Asked(body, body, [folder / "known.txt", texts], b"", rows)
    return asked


def _calls(bench, client, route, asked, fields):
    name = ROUTES[route][0]
    command = [name, "--json", *(f"--{f}={value}" for f, value in fields.items()), *asked.command]
    return (
        bench.post(f"/v1/{route}", asked.body | fields),
        partial(getattr(client, name), **asked.arguments, **fields),
        partial(bench.run, "lexigraph", *command, input=asked.standard_input),
    )
