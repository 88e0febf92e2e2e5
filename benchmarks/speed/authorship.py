"""Time verification, attribution beside faststylometry, clustering and training."""

from typing import Any

from faststylometry import Corpus, calculate_burrows_delta, tokenise_remove_pronouns_en

from models.starters.recipes.common import read_corpus

Rows = list[dict[str, Any]]
CORPORA = {"en": "authorship/en-novels", "ru": "authorship/ru-prose"}


def burrows_delta(known: Rows, questioned: Rows) -> Any:
    """faststylometry as its README uses it, with its default of 50 words."""
    corpora = Corpus(), Corpus()
    for corpus, rows in zip(corpora, (known, questioned), strict=True):
        for number, row in enumerate(rows):
            corpus.add_book(row["author"], str(number), row["text"])
        corpus.tokenise(tokenise_remove_pronouns_en)
    return calculate_burrows_delta(*corpora).idxmin()


def time_attribution(bench: Any, name: str, known: Rows, questioned: Rows) -> None:
    candidates: dict[str, list[str]] = {}
    for row in known:
        candidates.setdefault(row["author"], []).append(row["text"])
    body = {"candidates": candidates, "texts": [row["text"] for row in questioned]}
    bench.compare(
        f"attribute, {name}",
        bench.post("/v1/authorship/attribute", body),
        lambda: burrows_delta(known, questioned),
        "faststylometry",
    )


def verification(bench: Any, texts: list[str], words: int | None = None, **fields: Any) -> Any:
    known, questioned = (" ".join(text.split()[:words]) for text in texts)
    pairs = [{"known": [known], "questioned": questioned}]
    return bench.post("/v1/authorship/verify", {"pairs": pairs, **fields})


def measure(bench: Any) -> None:
    corpora = {language: read_corpus(bench.data, name) for language, name in CORPORA.items()}
    for language, rows in corpora.items():
        novels = sorted((row["text"] for row in rows), key=len, reverse=True)[:20]
        bench.compare(
            f"verify, two 2,000-word texts, {language}", verification(bench, novels[:2], 2000)
        )
        bench.compare(f"verify, two novels, {language}", verification(bench, novels[:2]))
        request = bench.post("/v1/authorship/cluster", {"texts": novels})
        bench.compare(f"cluster, 20 novels, {language}", request)

    posts = [row["text"] for row in read_corpus(bench.data, "authorship/en-opensource-com")]
    texts = [row["text"] for row in corpora["en"][40:42]]
    request = verification(bench, texts, 2000, background=posts[:100])
    bench.compare("verify, two 2,000-word texts, a background of 100 sent before", request)
    request = bench.post("/v1/authorship/cluster", {"texts": posts[:1000]})
    bench.compare("cluster, 1,000 articles", request)

    papers = read_corpus(bench.data, "authorship/federalist")
    signed = [row for row in papers if row["author"] not in ("disputed", "joint")]
    disputed = [row for row in papers if row["author"] == "disputed"]
    time_attribution(bench, "12 Federalist papers among 3 authors", signed, disputed)
    news = read_corpus(bench.data, "authorship/en-newswire")
    halves = ([row for row in news if row["split"] == split] for split in ("train", "test"))
    time_attribution(bench, "1,250 news stories among 25 authors", *halves)
    novels = sorted(corpora["en"][:30], key=lambda row: row["author"])
    known = [row for number, row in enumerate(novels) if number % 3]
    time_attribution(bench, "10 novels, from 20 known", known, novels[::3])

    job = bench.train("authorship", novels[:12], "a2d", steps=100, calibration_pairs=4)
    request = verification(bench, texts, 10_000, model=job["model"])
    bench.compare("verify with a2d, two 10,000-word works", request)
