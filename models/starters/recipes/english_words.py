"""Rebuild the English word vectors of `fused`, from a sentence encoder and unlabelled sentences.

Each word starts as the encoder's vector for it alone. Ridge regression then moves it, so that the
sum over a sentence's words is near the encoder's vector for that sentence. The `vectors` starter,
whose teacher knows more of sentiment, is joined on, and a last coordinate holds the polarity.
"""

import random
import re
from pathlib import Path

import numpy as np
from scipy import sparse

from models.arrays import FloatArray, pack_strings, unit_rows
from models.informativeness.fused import english
from models.informativeness.tokens import tokenise
from models.starters.catalogue import load_starter
from models.starters.recipes.common import commonest_words, data_parser, read_corpus
from models.weights import Weights

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
WORDS = 44_000
DIMENSIONS = 254
# How many sentences are drawn from each corpus. No label of theirs is read.
SENTENCES = {
    "informativeness/en-googlenews2025": 44_000,
    "informativeness/en-headlines": 12_000,
    "authorship/en-stackexchange": 22_000,
    "authorship/en-opensource-com": 6000,
    "authorship/en-congress": 5000,
    "authorship/en-novels": 7000,
    "authorship/en-18f": 2000,
}
CREDIT = [
    f"Distilled from {TEACHER} (Reimers and Gurevych), Apache-2.0, and the `vectors` starter",
    "Words and ranks from wordfreq (Robyn Speer), CC BY-SA 4.0",
    "Polarity from VADER (Hutto and Gilbert 2014), MIT",
    f"Unlabelled sentences from {', '.join(SENTENCES)}; see docs/corpora.md",
]
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n")
_RIDGE = 1.5
_MAP_RIDGE = 30
_CONJUGATE_STEPS = 6
_STARTER_WEIGHT = 0.6
_POLARITY_WEIGHT = 0.4
# The commonest words have no polarity, but for these.
_FUNCTION_WORDS = 60
_NEGATIONS = {"not": -0.8, "no": -0.8, "never": -0.8}
# The step that gives a normal variable its least error in 16 levels (Max, 1960).
_STEP_IN_DEVIATIONS = 0.335


def choose_words() -> list[str]:
    listed = commonest_words("en", 60_000)
    return [word for word in listed if word.isascii() and word.isalpha()][:WORDS]


def choose_sentences(data: Path) -> list[str]:
    chosen = []
    for name, count in SENTENCES.items():
        split = (_SENTENCE_END.split(row["text"][:40_000]) for row in read_corpus(data, name))
        found = list(dict.fromkeys(one for all in split for one in all if 20 <= len(one) <= 130))
        chosen += random.Random(0).sample(found, min(count, len(found)))
    return chosen


def write(
    data: Path, words: list[str], alone: FloatArray, sentences: list[str], wanted: FloatArray
) -> None:
    """`alone` and `wanted` are the teacher's vectors for the words and the sentences."""
    ranks = np.arange(len(words), dtype=np.float32)
    # Smooth inverse frequency under Zipf's law.
    importance = (1 - 100 / (ranks + 101))[:, None]
    start = unit_rows(alone - alone.mean(axis=0)) * importance
    fitted = _regress(_bags(words, sentences), start, wanted - wanted.mean(axis=0))
    starter = load_starter("vectors").word_vectors(words)
    joined = np.hstack((fitted / _norms(fitted).mean(), _STARTER_WEIGHT * starter * importance))

    shares = (ranks + 30) ** -0.5
    axes = np.linalg.eigh(np.cov(joined.T, aweights=shares))[1][:, -DIMENSIONS:]
    # A rotation changes no angle, and gives every coordinate the same spread to quantise.
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(DIMENSIONS, DIMENSIONS)))[0]
    vectors = joined @ (axes @ rotation).astype(np.float32)
    steps = _STEP_IN_DEVIATIONS * vectors.std(axis=1)
    levels = (vectors / steps[:, None] + english.MIDDLE_LEVEL).round().clip(0, 15).astype(np.uint8)
    polarity = _POLARITY_WEIGHT * _polarity(data, words, np.hstack((starter, alone)))
    arrays = {
        "words": pack_strings(words),
        "levels": levels[:, ::2] << 4 | levels[:, 1::2],
        "steps": steps.astype(np.float16),
        "polarity": polarity.astype(np.float16),
    }
    english.PATH.write_bytes(Weights(arrays, {"credit": CREDIT}).to_bytes())


def _norms(vectors: FloatArray) -> FloatArray:
    return np.linalg.norm(vectors, axis=1, keepdims=True)


def _bags(words: list[str], sentences: list[str]) -> sparse.csr_matrix:
    table = english.WordTable(english.word_keys(words), np.zeros((len(words), 1), np.float32))
    rows, starts = table.find(tokenise(sentences))
    marks = np.ones(starts[-1], np.float32), rows[: starts[-1]], starts
    return sparse.csr_matrix(marks, (len(sentences), len(words)))


def _regress(bags: sparse.csr_matrix, start: FloatArray, wanted: FloatArray) -> FloatArray:
    """First map all the words alike, then move each, by preconditioned conjugate gradients."""
    bags = sparse.diags(1 / _norms(bags @ start)[:, 0].clip(1e-3)) @ bags
    transposed, sums = bags.T.tocsr(), bags @ start
    gram = sums.T @ sums + _MAP_RIDGE * np.eye(sums.shape[1], dtype=np.float32)
    vectors = start @ np.linalg.solve(gram, sums.T @ wanted)
    inverse_diagonal = 1 / (np.asarray(transposed.power(2).sum(axis=1)) + _RIDGE)
    residual = transposed @ (wanted - bags @ vectors)
    direction, before = np.zeros_like(vectors), np.ones(1, np.float32)
    for _ in range(_CONJUGATE_STEPS):
        # The teacher has a few coordinates that are always zero.
        size = (inverse_diagonal * residual**2).sum(axis=0) + 1e-20
        direction, before = inverse_diagonal * residual + size / before * direction, size
        image = transposed @ (bags @ direction) + _RIDGE * direction
        length = size / ((direction * image).sum(axis=0) + 1e-20)
        vectors += length * direction
        residual -= length * image
    return vectors


def _polarity(data: Path, words: list[str], vectors: FloatArray) -> FloatArray:
    """Extend VADER's ratings to every word by ridge regression; an unrated word counts little."""
    rated = {
        row["word"]: row["strength"] * (1 if row["state"] == "positive" else -1)
        for row in read_corpus(data, "lexicon/en-vader")
    }
    known = np.array([rated.get(word, 0) for word in words], np.float32)
    inputs = np.pad(vectors, ((0, 0), (0, 1)), constant_values=1)
    weighted = inputs.T * np.where(known, np.float32(1), np.float32(0.15))
    guess = inputs @ np.linalg.solve(weighted @ inputs + np.eye(len(weighted)), weighted @ known)
    guess -= np.median(guess)
    # Shrunk towards zero, so that neutral words add no noise.
    guess = np.sign(guess) * np.maximum(np.abs(guess) - 0.3, 0)
    polarity = np.where(known, (known + guess) / 2, guess)
    polarity[:_FUNCTION_WORDS] = 0
    polarity[[words.index(word) for word in _NEGATIONS]] = list(_NEGATIONS.values())
    return polarity


def main() -> None:
    from models.starters.recipes.vectors import encode

    data = data_parser(__doc__).parse_args().data
    words, sentences = choose_words(), choose_sentences(data)
    alone, wanted = (encode(TEACHER, texts).astype(np.float32) for texts in (words, sentences))
    write(data, words, alone, sentences, wanted)


if __name__ == "__main__":
    main()
