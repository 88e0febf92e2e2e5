"""Choose a state's new words from a vocabulary, which also lists inflections and foreign words."""

from collections.abc import Iterable, Iterator
from itertools import compress

from models.choice import language_by_script
from models.lexicon.examples import word_key
from models.lexicon.model import Lexicon
from models.text import identify_language, stems
from models.vocabulary.index import Vocabulary

# A frequency list's commonest words are all of its own language.
_SURELY_NATIVE = 3000
# Past those, shorter ones are mostly abbreviations, whose vectors are some foreign word's.
_MIN_LETTERS = 4
# A word that ranks this many times higher in a multilingual table is common in another language.
_FOREIGN_RANK_RATIO = 3
# Stemmers leave some forms of a word apart, by up to two letters after a stem this long.
_MIN_SHARED_STEM = 4


def native_words(
    lexicon: Lexicon, column: int, starter: Vocabulary, count: int, language: str
) -> Iterator[tuple[str, float]]:
    """Rank a starter's commonest words, without names and words of other languages."""
    listed = starter.words[:count]
    # A borrowed vector only repeats what a word with a row says, or is a lookalike's.
    words = list(
        compress(listed, (lexicon.coverage.kinship(listed) == 1) & ~starter.is_unusual[:count])
    )
    places = {word: place for place, word in enumerate(listed)}
    for word, score in lexicon.rank(column, words):
        if places[word] >= _SURELY_NATIVE:
            if len(word) < _MIN_LETTERS:
                continue
            suspect = _FOREIGN_RANK_RATIO * lexicon.coverage.rank(word) < places[word]
            # Repeated, or the detector's preference for English would decide.
            if suspect and identify_language(f"{word} " * 3).code != language:
                continue
        yield word, score


def distinct_words(
    lexicon: Lexicon, ranked: Iterable[tuple[str, float]], language: str | None
) -> Iterator[tuple[str, float]]:
    """Keep the first form of each word, and no form of an example."""

    def stem_of(key: str) -> str:
        return stems([key], language or language_by_script(key))[0]

    seen = set(map(stem_of, lexicon.example_rows))
    shortened: set[str] = set()
    for word, score in ranked:
        stem = stem_of(word_key(word))
        shorter = {stem[:-cut] for cut in (1, 2) if len(stem) - cut >= _MIN_SHARED_STEM}
        if stem not in seen and stem not in shortened and seen.isdisjoint(shorter):
            seen.add(stem)
            shortened |= shorter
            yield word, score
