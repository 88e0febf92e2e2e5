"""Rebuild the `vectors` starter: whole words, each run through a multilingual sentence encoder."""

import numpy as np
import torch

from models.arrays import FloatArray, unit_rows
from models.starters.recipes.common import data_parser, write_starter
from models.starters.recipes.vector_words import SIZES, choose_words
from models.training.run import Run
from models.vectors.distill import compress, encode_words
from models.vectors.hub import fetch_encoder
from models.vectors.table import build_table
from models.vectors.task import DistillOptions

TEACHER = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
# The teacher was not taught Kazakh. This one was, and a linear map joins their spaces.
KAZAKH_TEACHER = "sentence-transformers/LaBSE"
BRIDGE = {"ru": 2000, "en": 500, "tr": 500}
DIMENSIONS = 128
CREDIT = [
    f"Distilled from {TEACHER} (Reimers and Gurevych), Apache-2.0",
    f"Kazakh words distilled from {KAZAKH_TEACHER} (Feng et al.), Apache-2.0",
    "Words and ranks from wordfreq (Robyn Speer), CC BY-SA 4.0",
    "Russian dictionary forms from OpenCorpora through pymorphy3, CC BY-SA 3.0",
    "English words checked against SymSpell's dictionary (Wolf Garbe), MIT",
    "Kazakh words from KazNERD (ISSAI), CC BY 4.0",
]


def encode(source: str, words: list[str]) -> FloatArray:
    encoder = fetch_encoder(source)
    # Five times as fast as float32 on a processor with bfloat16 instructions; slower on others.
    encoder.network.module.to(torch.bfloat16)
    return encode_words(encoder, words, Run())


def write(lists: dict[str, list[str]]) -> None:
    ranks: dict[str, int] = {}
    for language in sorted(lists, key=lambda code: code == "kk"):
        for rank, word in enumerate(lists[language]):
            ranks[word] = min(rank, ranks.get(word, rank))
    kazakh_only = set(lists["kk"]).difference(*(lists[code] for code in lists if code != "kk"))
    keys = list(ranks)
    taught, kazakh = keys[: -len(kazakh_only)], keys[-len(kazakh_only) :]
    vectors, kept = compress(encode(TEACHER, taught), DIMENSIONS)

    bridge = [word for code, size in BRIDGE.items() for word in lists[code][:size]]
    rows = {word: row for row, word in enumerate(taught)}
    other = encode(KAZAKH_TEACHER, bridge + kazakh).astype(np.float32)
    known, wanted = (part - part.mean(axis=0) for part in np.split(other, [len(bridge)]))
    targets = vectors[[rows[word] for word in bridge]]
    ridge = known.T @ known + 0.5 * np.eye(known.shape[1])
    mapped = wanted @ np.linalg.solve(ridge, known.T @ targets) + targets.mean(axis=0)

    matrix = np.concatenate([vectors, unit_rows(mapped)])
    write_starter(
        build_table(keys, matrix, np.array(list(ranks.values())), int8=True),
        task="vectors",
        method="distill",
        options=DistillOptions(source=TEACHER, dimensions=DIMENSIONS, max_words=len(keys)),
        metrics={
            "words": len(keys),
            "dimensions": DIMENSIONS,
            "variance_kept": round(kept, 3),
            "languages": {language: len(words) for language, words in lists.items()},
        },
        credit=CREDIT,
    )


if __name__ == "__main__":
    data = data_parser(__doc__).parse_args().data
    write({language: choose_words(language, data) for language in SIZES})
