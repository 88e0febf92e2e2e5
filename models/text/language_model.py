"""py3langid's naive Bayes model of byte n-grams, in the form that a kernel reads quickly."""

from functools import cache
from typing import NamedTuple

import numpy as np
import regex
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from models.arrays import Array, IntArray
from models.kernels.code_points import BMP_SIZE, code_points

# Costs are negative log probabilities, rounded to this many steps a nat so that one fits a byte.
STEPS_PER_NAT = 16
# How a character is read.
SPACE = 0
LETTER = 1
JOINER = 2
IGNORED = 3

# The model's labels that have another ISO 639-1 code. Those with none are left out.
_ISO_CODES = {
    "ary": "ar",
    "arz": "ar",
    "fuv": "ff",
    "grc": "el",
    "gug": "gn",
    "hbo": "he",
    "kik": "ki",
    "nn": "no",
    "sdh": "ku",
    "uzs": "uz",
    "wuu": "zh",
    "yue": "zh",
}
# Log priors in nats: a few words are likelier in a widely written language than in its rarer
# neighbour. They are large because overlapping n-grams count the same evidence several times.
_PRIORS = {
    "en": 23,
    "id": 19,
    "de es ru tr": 17,
    "ar bg bn ca cs da el et fa fi fr he hi hr hu is it ja kk ko lt lv mk nl no pl pt": 15,
    "ro sk sl sr sv ta th tl uk ur vi zh": 15,
    "af az be gl": 8,
}
_KNOWN_SCRIPTS = (
    "Latin Cyrillic Greek Arabic Hebrew Armenian Georgian Ethiopic Devanagari Bengali Gurmukhi "
    "Gujarati Oriya Tamil Telugu Kannada Malayalam Sinhala Thai Lao Tibetan Myanmar Khmer Hangul "
    "Han Hiragana Katakana"
)
# Stress marks, Hebrew and Arabic vowel points and tatweel are rare in the model's training text.
_OPTIONAL = r"[\p{Cf}\u0640]|(?=\p{M})[\u0300-\u036f\u0591-\u06ed]"


class Tables(NamedTuple):
    # By code point: SPACE, LETTER, JOINER or IGNORED.
    kinds: Array
    # An Aho-Corasick automaton. A state's transitions, by byte, start at 256 times its row.
    transitions: Array
    rows: Array
    # By state: the n-gram that ends there, or -1.
    ngrams: IntArray
    # By n-gram and label.
    costs: Array
    # By label: the cost of its prior, and the first label with the same code.
    priors: IntArray
    languages: IntArray


@cache
def language_model() -> tuple[list[str], Tables]:
    """Give each label's ISO 639-1 code, and the tables."""
    model = LanguageIdentifier.from_model_file(MODEL_FILE)
    named = [_ISO_CODES.get(label, label) for label in model.nb_classes]
    kept = [column for column, code in enumerate(named) if len(code) == 2]
    codes = [named[column] for column in kept]
    priors = {code: nats for listed, nats in _PRIORS.items() for code in listed.split()}
    return codes, Tables(
        kinds=_kinds(),
        transitions=np.asarray(model.tk_nextmove),
        rows=np.asarray(model.tk_row),
        ngrams=np.array(model.tk_output, np.int32),
        costs=_costs(model.nb_ptc, kept),
        priors=np.array([-STEPS_PER_NAT * priors.get(code, 0) for code in codes], np.int32),
        languages=np.array([codes.index(code) for code in codes], np.int32),
    )


def _costs(log_probabilities: Array, columns: list[int]) -> Array:
    costs = np.empty((len(log_probabilities), len(columns)), np.uint8)
    # In blocks, since a float32 copy of the whole takes 50 MB.
    for start in range(0, len(costs), 1000):
        block = log_probabilities[start : start + 1000].take(columns, axis=1).astype(np.float32)
        costs[start : start + 1000] = 0.5 - STEPS_PER_NAT * block
    return costs


def _kinds() -> Array:
    characters = np.arange(BMP_SIZE, dtype=np.int32).tobytes().decode("utf-32-le", "replace")
    scripts = "".join(rf"\p{{{script}}}" for script in _KNOWN_SCRIPTS.split())
    kinds = np.full(BMP_SIZE + 1, SPACE, np.uint8)
    for kind, pattern in (
        (LETTER, rf"(?V1)[[{scripts}ー]&&[\p{{L}}\p{{M}}]]+"),
        (IGNORED, _OPTIONAL),
        (JOINER, "['’ʻʼ\u200c-]"),
    ):
        kinds[code_points("".join(regex.findall(pattern, characters)))] = kind
    return kinds
