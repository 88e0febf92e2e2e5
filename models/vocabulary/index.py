"""The `index` model: a list of words, and what is known of their forms and their neighbours."""

import re
from collections.abc import Sequence

import numpy as np

from models.arrays import Array, FloatArray, IntArray, pack_strings
from models.kernels.code_points import to_code_points
from models.vocabulary.compounds import compound_parts
from models.vocabulary.forms import Forms
from models.vocabulary.pairs import Pairs, Rivals
from models.vocabulary.ranker import Ranker
from models.vocabulary.suggestions import SimilarWord, suggest
from models.vocabulary.trigrams import Trigrams
from models.vocabulary.word_list import WordList
from models.weights import Weights, reports_damage
from models.words.typos import Edits

# A slip may give any letter of the keyboard, also one that no listed word has.
_KEYBOARD_LETTERS = ("a-z", "а-я")
_MIN_LETTERS_OF_A_SCRIPT = 3
# To put one of these in a text is worse than to leave a slip: "fsck" is a program.
_OBSCENE = (
    "fuck fucks fucked fucker fucking shit shits cunt cock bitch whore slut nigger nigga faggot "
    "fag хуй хуя хуи пизда пиздец блядь блять бля сука ебать мудак "
    "ficken fotze hure arsch scheiße puta puto coño mierda polla joder"
)


class Vocabulary:
    @reports_damage()
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self.listed = WordList(weights)
        # Most frequent first.
        self.words = self.listed.words
        self.forms = Forms(weights)
        self.pairs = Pairs(weights, len(self.words))
        self.rivals = Rivals(weights, len(self.words))
        self.ranker = Ranker(weights)
        points, bounds = self.listed.index.points, self.listed.index.bounds
        self.trigrams = Trigrams(points, bounds)
        self.foreign_letter = _foreign_letter(self.trigrams.letters)
        # A code is no correction for a word.
        self.is_offered = ~np.logical_or.reduceat((points >= 48) & (points <= 57), bounds[:-1])
        obscene = self.listed.find(*to_code_points(_OBSCENE.split()))
        self.is_offered[obscene[obscene >= 0]] = False
        # A last entry serves the number -1, of a rare form.
        self.is_name = np.append(_read_flags(weights, "names", len(self.words)), False)
        # In no dictionary, or surely a name: `is_name` also marks the words that no text had.
        self.is_unusual = _read_flags(weights, "unusual", len(self.words))
        self.is_unusual |= self.is_name[:-1] & self.pairs.counted_words()
        language = weights.config.get("language")
        self.capitalises_nouns = language == "de"
        self.opens_compound, self.closes_compound = compound_parts(self.listed, language)
        # A trained vocabulary's forms only keep real words from being changed.
        self.offers_forms = bool(weights.config.get("offers_forms"))
        self.seconds_per_word = 2e-5 + 4e-10 * len(self.words)

    def similar(self, words: Sequence[str], limit: int = 10) -> list[list[SimilarWord]]:
        """List for each word what may have been meant, with its probability, best first."""
        return suggest(self, words, limit)

    def word_costs(self, points: IntArray, bounds: IntArray) -> FloatArray:
        """Give -log P of each real word, and infinity for any other."""
        rare = np.where(self.forms.contain(points, bounds), self.listed.costs[-1] + 2, np.inf)
        return self.listed.cost_of(self.listed.find(points, bounds), rare)

    def save(self) -> Weights:
        return self._weights


def _read_flags(weights: Weights, name: str, size: int) -> Array:
    if name not in weights.arrays:
        return np.zeros(size, np.bool_)
    return np.unpackbits(weights.array(name, None, dtype=np.uint8), count=size).astype(np.bool_)


def _foreign_letter(letters: str) -> re.Pattern[str]:
    ranges = [
        script
        for script in _KEYBOARD_LETTERS
        if len(re.findall(f"[{script}]", letters)) >= _MIN_LETTERS_OF_A_SCRIPT
    ]
    own = re.sub(r"['’ .,]", "", letters)
    return re.compile(rf"[^\d{''.join(ranges)}{re.escape(own)}]")


def list_arrays(counts: dict[str, float], edits: Edits) -> dict[str, Array]:
    words = sorted(counts, key=counts.__getitem__, reverse=True)
    return {
        "words": pack_strings(words),
        "counts": np.array([counts[word] for word in words], np.float64),
        "edits": pack_strings(side for edit in edits for side in edit),
        "edit_costs": np.array(list(edits.values()), np.float32),
    }


def assemble(counts: dict[str, float], edits: Edits) -> Vocabulary:
    return Vocabulary(Weights(list_arrays(counts, edits)))
