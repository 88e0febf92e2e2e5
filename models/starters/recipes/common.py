"""What every recipe does: read a corpus, and write the trained model into the package."""

import argparse
import gzip
import hashlib
from pathlib import Path
from typing import Any

import orjson

from models.starters.catalogue import FOLDER, Card, cards
from models.task import Metrics, Options, VectorOptions
from models.weights import Model

PART_BYTES = 7_500_000


def data_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of corpora; see docs/corpora.md")
    return parser


def read_corpus(data: Path, name: str) -> list[dict[str, Any]]:
    """Read a corpus named as "informativeness/en-headlines"."""
    with gzip.open(data / f"{name}.jsonl.gz") as lines:
        return [orjson.loads(line) for line in lines]


def commonest_words(language: str, count: int) -> list[str]:
    # Only the `benchmarks` extra has it, and the tests import recipes without that.
    import wordfreq

    return list(wordfreq.top_n_list(language, count))


def write_starter(
    model: Model,
    *,
    task: str,
    method: str,
    options: Options,
    metrics: Metrics,
    credit: list[str],
    language: str | None = None,
    version: int = 1,
) -> None:
    """Write a starter's folder. Raise `version` when replacing weights that were released."""
    weights = model.save().to_bytes()
    base = cards()[options.vectors] if isinstance(options, VectorOptions) else None
    card = Card(
        name=f"{task}-{language}" if language else task,
        version=version,
        task=task,
        method=method,
        language=language,
        options=options.model_dump(mode="json"),
        metrics=metrics,
        credit=credit,
        sha256=hashlib.sha256(weights).hexdigest(),
        vectors=f"{base.name}@{base.version}" if base else None,
        vectors_sha256=base.sha256 if base else None,
    )
    folder = FOLDER / card.name
    folder.mkdir(exist_ok=True)
    for stale in folder.glob("weights.*"):
        stale.unlink()
    for index, start in enumerate(range(0, len(weights), PART_BYTES)):
        (folder / f"weights.{index:02}").write_bytes(weights[start : start + PART_BYTES])
    layout = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    (folder / "card.json").write_bytes(orjson.dumps(card.model_dump(), option=layout))
