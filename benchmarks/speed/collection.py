"""Time attribution beside faststylometry, a search of 100,000 authors, and changes of hand."""

from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
from faststylometry import Corpus, calculate_burrows_delta, tokenise_remove_pronouns_en

from app.serving.memory import deep_size
from benchmarks.harness import median_seconds
from benchmarks.quality.attribution import by_author, held_out, starters
from models.authorship.tokens import tokenise
from models.collection.attribution import attribute
from models.collection.candidates import of_candidates
from models.collection.index import SignIndex, rotated
from models.collection.model import Collection
from models.starters.recipes.common import read_corpus

Rows = list[dict[str, Any]]
AUTHORS = 100_000
# A made-up author takes each part of their direction from a real one.
PARTS = 6
# Each asks about other posts. One alone leaves a point of chance in the comparison.
SPLITS = 4


def tokenised_corpus(rows: Rows) -> Any:
    corpus = Corpus()
    for number, row in enumerate(rows):
        corpus.add_book(row["author"], str(number), row["text"])
    corpus.tokenise(tokenise_remove_pronouns_en)
    return corpus


def burrows_delta(known: Any, questioned: Rows) -> Any:
    """faststylometry as its README uses it, with its default of 50 words."""
    return calculate_burrows_delta(known, tokenised_corpus(questioned)).idxmin()


def time_attribution(bench: Any, name: str, known: Rows, questioned: Rows) -> None:
    texts, turns = [row["text"] for row in questioned], count()

    def request(suffix: str) -> Any:
        candidates = {author + suffix: own for author, own in by_author(known).items()}
        return bench.post("/v1/authorship/attribute", {"candidates": candidates, "texts": texts})

    def peer() -> Any:
        return burrows_delta(tokenised_corpus(known), questioned)

    # Other names make other candidates, which the server has not seen.
    bench.compare(f"attribute, {name}", lambda: request(str(next(turns)))(), peer, "faststylometry")
    bench.compare("The same candidates again", request(""))


def crowded(real: Collection, parents: Any) -> tuple[Collection, Any, Any]:
    """Add made-up authors. Give also the real ones' exact parts, and whose parts all have."""
    size = len(real.names)
    directions = np.array([real.index.direction(row) for row in range(size)])
    signs = SignIndex.empty(*directions.shape)
    signs.put(slice(None), directions.T)
    sources = np.random.default_rng(0).choice(parents, (AUTHORS, PARTS))
    # The real authors come last, since the first are always scored in full.
    sources[-size:] = np.arange(size)[:, None]
    parts = np.hstack([signs.heads, signs.tails]).reshape(size, PARTS, -1)
    heads, tails = (
        parts[sources[:, own], own].reshape(AUTHORS, -1)
        for own in np.split(np.arange(PARTS), [PARTS // 3])
    )
    made = replace(
        real,
        names=[f"made up {row}" for row in range(AUTHORS - size)] + real.names,
        words=real.words[sources[:, 0]],
        index=SignIndex(np.ascontiguousarray(heads), np.ascontiguousarray(tails), signs.features),
        rates=replace(real.rates, by_author=real.rates.by_author[sources[:, 0]]),
    )
    return made, rotated(directions).reshape(size, PARTS, -1), sources


def firsts(known: Any, questioned: dict[str, str]) -> tuple[Collection, list[list[bool]]]:
    """Ask about half of the bloggers among authors made from the other half, and then swap."""
    real = of_candidates(starters(), known)[1]
    assert isinstance(real, Collection)
    rows, found = np.arange(len(real.names)), []
    for half in (0, 1):
        made, exact, sources = crowded(real, rows[1 - half :: 2])
        for row in rows[half::2]:
            vector = real.direction(tokenise(questioned[real.names[row]]))
            partial = np.einsum("apd,pd->ap", exact, rotated(vector).reshape(PARTS, -1))
            scores = made.index.scores(vector), partial[sources, np.arange(PARTS)].sum(axis=1)
            found.append([own.argmax() == AUTHORS - len(rows) + row for own in scores])
    return made, found


def time_search(bench: Any, posts: Rows) -> None:
    random, found = np.random.default_rng(0), []
    for _ in range(SPLITS):
        known, questioned = held_out([posts[at] for at in random.permutation(len(posts))])
        made, more = firsts(known, questioned)
        found += more
    seconds = median_seconds(lambda: attribute(made, [questioned[made.names[-1]]], limit=10))
    bench.record(f"attribute among {AUTHORS:,} authors, in process", 1000 * seconds, "ms")
    bench.record("That collection in memory", deep_size(made, made.model) / 2**20, "MB")
    for name, share in zip(("its index", "an exact scan"), np.mean(found, axis=0), strict=True):
        bench.record(f"The true author scores highest, by {name}", 100 * share, "%")


def measure(bench: Any) -> None:
    papers = read_corpus(bench.data, "authorship/federalist")
    signed = [row for row in papers if row["author"] not in ("disputed", "joint")]
    disputed = [row for row in papers if row["author"] == "disputed"]
    time_attribution(bench, "12 Federalist papers among 3 authors", signed, disputed)
    news = read_corpus(bench.data, "authorship/en-newswire")
    halves = ([row for row in news if row["split"] == split] for split in ("train", "test"))
    time_attribution(bench, "1,250 news stories among 25 authors", *halves)
    novels = sorted(
        read_corpus(bench.data, "authorship/en-novels")[:30], key=lambda row: row["author"]
    )
    known = [row for number, row in enumerate(novels) if number % 3]
    time_attribution(bench, "10 novels, from 20 known", known, novels[::3])
    book = " ".join(row["text"] for row in novels[:2])
    request = bench.post("/v1/authorship/changes", {"texts": [book]})
    bench.compare(f"changes, {len(book.split()):,} words of fiction", request)

    blogs = read_corpus(bench.data, "authorship/en-blogs")
    posts, questioned = held_out(blogs)
    job = bench.train(
        "collection",
        [{"author": name, "text": text} for name, own in posts.items() for text in own],
    )
    bench.record(f"Training a collection of {len(posts)} bloggers", job["metrics"]["seconds"], "s")
    body = {"collection": job["model"], "texts": [next(iter(questioned.values()))], "limit": 10}
    bench.compare("attribute, 500 words among them", bench.post("/v1/authorship/attribute", body))
    time_search(bench, blogs)
