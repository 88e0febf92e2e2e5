"""Classes of words, such as "sensational", that let a few examples speak for many words.

The lists in `cues/` are model-written. A star ends a stem. How much a class counts, and for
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
_SLOT_BITS = 14
_WORD_END = ord(" ")
_SAMPLE = 100


def cues_for(texts: Sequence[str]) -> str:
    """Join the lists of the languages that a tenth of the texts or more are in."""
    sample = texts[:: len(texts) // _SAMPLE + 1]
    found = Counter(detect_language(text[:300]) or "" for text in sample)
    common = sorted(language for language, count in found.items() if 10 * count >= len(sample))
    paths = (files(__package__) / "cues" / f"{language}.txt" for language in common)
    return "".join(path.read_text("utf-8") for path in paths if path.is_file())


@lru_cache(maxsize=16)
def cue_table(listing: str) -> IntArray:
    """Give a hash table whose rows are a word's or a stem's hash, and its class."""
    entries = [
        (word, list(CLASSES).index(name))
        for name, _, words in (line.partition(":") for line in listing.splitlines())
        for word in words.split()
    ]
    if len(entries) > 1 << _SLOT_BITS - 1:
        raise ValueError("there are too many cue words")
    tokens = tokenise([word.rstrip("*") for word, _ in entries])
    is_stem = np.array([word.endswith("*") for word, _ in entries], np.bool_)
    return _fill(tokens, is_stem, np.array([cue for _, cue in entries], np.int64))


@kernel
def _slot(table: IntArray, key: int) -> int:
    slot = (key >> 64 - _SLOT_BITS) & len(table) - 1
    while table[slot, 1] != NO_CUE and table[slot, 0] != key:
        slot = (slot + 1) & len(table) - 1
    return slot


@kernel
def _fill(tokens: Tokens, is_stem: Array, cues: IntArray) -> IntArray:
    table = np.full((1 << _SLOT_BITS, 2), NO_CUE, np.int64)
    for entry, cue in enumerate(cues):
        key = 0
        for at in range(tokens.first_letters[entry] + 1, tokens.first_letters[entry + 1] - 1):
            key = mix(key, tokens.folded[at])
        key = key if is_stem[entry] else mix(key, _WORD_END)
        slot = _slot(table, key)
        table[slot, 0], table[slot, 1] = key, cue
    return table


@kernel
def find_cues(tokens: Tokens, table: IntArray) -> IntArray:
    """Give each token the class of its longest match."""
    folded, places = tokens.folded, tokens.places
    cues = np.full(len(places), NO_CUE, np.int64)
    for token, shape in enumerate(tokens.shapes):
        if shape < NUMBER:
            key, end = 0, places[token, 1]
            for at in range(places[token, 0], end + 1):
                key = mix(key, folded[at] if at < end else _WORD_END)
                cue = table[_slot(table, key), 1]
                if cue != NO_CUE:
                    cues[token] = cue
    return cues
