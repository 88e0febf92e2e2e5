"""Make new headlines from real ones, for the teacher to grade.

They need not be true, or even quite grammatical: they show the network how the teacher's grade
moves with the wording.
"""

import random
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from models.arrays import unit_rows
from models.informativeness.fused.english import english_words
from models.informativeness.tokens import tokenise
from models.starters.recipes.common import commonest_words

_VOCABULARY = 20_000
# The commonest words carry the grammar, so they are where texts are joined, and are never replaced.
_FUNCTION_WORDS = 120
_NEIGHBOURS = 25
_REPLACED_SHARE = 0.3
_MIN_WORDS = 4
_MAX_WORDS = 18
_CHUNK_WORDS = 1000


def variations(texts: list[str]) -> Iterator[str]:
    """Yield without end: two texts joined at a word that they share, with synonyms, or both."""
    chance, similar = random.Random(0), _similar_words()
    function_words = set(commonest_words("en", _FUNCTION_WORDS))
    split, endings = [text.split() for text in texts], defaultdict(list)
    for words in split:
        for at, word in enumerate(words[1:], 1):
            if word.lower() in function_words:
                endings[word.lower()].append(words[at:])

    def replace(word: str) -> str:
        if word.lower() not in similar or chance.random() > _REPLACED_SHARE:
            return word
        other = chance.choice(similar[word.lower()])
        return other if word.islower() else other.capitalize()

    while True:
        varied = words = chance.choice(split)
        joints = [at for at, word in enumerate(words) if at and word.lower() in endings]
        if joints and chance.random() < 0.7:
            at = chance.choice(joints)
            varied = words[:at] + chance.choice(endings[words[at].lower()])
        if varied == words or chance.random() < 0.4:
            varied = list(map(replace, varied))
        if varied != words and _MIN_WORDS <= len(varied) <= _MAX_WORDS:
            yield " ".join(varied)


def _similar_words() -> dict[str, list[str]]:
    words = list(filter(str.isalpha, commonest_words("en", _VOCABULARY)[_FUNCTION_WORDS:]))
    vectors, similar = unit_rows(english_words().sums(tokenise(words))), {}
    for start in range(0, len(words), _CHUNK_WORDS):
        distances = -vectors[start : start + _CHUNK_WORDS] @ vectors.T
        nearest = np.sort(distances.argpartition(_NEIGHBOURS)[:, :_NEIGHBOURS])
        for word, others in zip(words[start:], nearest.tolist(), strict=False):
            similar[word] = [words[at] for at in others if words[at] != word]
    return similar
