"""Time verification, clustering and training."""

from typing import Any

from models.starters.recipes.common import read_corpus

CORPORA = {"en": "authorship/en-novels", "ru": "authorship/ru-prose"}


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

    novels = sorted(corpora["en"][:30], key=lambda row: row["author"])
    job = bench.train("authorship", novels[:12], "a2d", steps=100, calibration_pairs=4)
    request = verification(bench, texts, 10_000, model=job["model"])
    bench.compare("verify with a2d, two 10,000-word works", request)
