"""Cue words in classes, such as "sensational", so that a model generalises to unseen ones.

The lists in `cues/` are model-written. "*" marks a prefix. How much a class counts, and for
which label, is learned.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from importlib.resources import files

import numpy as np

from models.arrays import Array, IntArray
from models.informativeness.tokens import NUMBER, Tokens, mix, tokenise
from models.kernels import kernel
from models.kernels.hash_table import HashTable, KeyIndex, position
from models.text import detect_language

CLASSES = {
    "pointing": "words that point ahead",
    "asking": "question words",
    "addressing": "words that address the reader",
    "urging": "calls to act",
    "sensational": "sensational words",
    "insisting": "insistent words",
    "abusing": "abusive words",
    "reporting": "words that report or attribute",
    "happening": "verbs that state an event",
    "dating": "dates",
    "governing": "words of government and business",
    "gossiping": "words of gossip",
}
NO_CUE = len(CLASSES)
_WORD_END = ord(" ")
_SAMPLED_TEXTS = 100


def common_languages(texts: Sequence[str]) -> list[str]:
    """List the languages that a tenth of the texts or more are in."""
    sample = texts[:: len(texts) // _SAMPLED_TEXTS + 1]
    found = Counter(detect_language(text[:300]) or "" for text in sample)
    return sorted(code for code, count in found.items() if code and 10 * count >= len(sample))


def cues_for(texts: Sequence[str]) -> str:
    """Join the lists of the texts' common languages."""
    paths = (files(__package__) / "cues" / f"{code}.txt" for code in common_languages(texts))
    return "".join(path.read_text("utf-8") for path in paths if path.is_file())


@lru_cache(maxsize=16)
def cue_table(listing: str) -> tuple[IntArray, IntArray, IntArray]:
    """Give a hash table of the listed words' and prefixes' hashes, and each one's class."""
    entries = [
        (word, list(CLASSES).index(name))
        for name, _, words in (line.partition(":") for line in listing.splitlines())
        for word in words.split()
    ]
    tokens = tokenise([word.rstrip("*") for word, _ in entries])
    is_prefix = np.array([word.endswith("*") for word, _ in entries], np.bool_)
    classes = np.array([cue for _, cue in entries], np.int64)
    return *KeyIndex(_entry_hashes(tokens, is_prefix)).table, classes


@kernel
def _entry_hashes(tokens: Tokens, is_prefix: Array) -> IntArray:
    hashes = np.empty(len(is_prefix), np.int64)
    for entry in range(len(hashes)):
        key = 0
        for at in range(tokens.first_letters[entry] + 1, tokens.first_letters[entry + 1] - 1):
            key = mix(key, tokens.folded[at])
        hashes[entry] = key if is_prefix[entry] else mix(key, _WORD_END)
    return hashes


@kernel
def find_cues(tokens: Tokens, slots: IntArray, keys: IntArray, classes: IntArray) -> IntArray:
    """Give each token the class of its longest match in a `cue_table`."""
    folded, places, table = tokens.folded, tokens.places, HashTable(slots, keys)
    cues = np.full(len(places), NO_CUE, np.int64)
    for token, shape in enumerate(tokens.shapes):
        if shape < NUMBER:
            key, end = 0, places[token, 1]
            for at in range(places[token, 0], end + 1):
                key = mix(key, folded[at] if at < end else _WORD_END)
                entry = position(table, key)
                if entry >= 0:
                    cues[token] = classes[entry]
    return cues
