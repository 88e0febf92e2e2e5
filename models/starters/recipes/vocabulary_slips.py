"""Made-up slips in right text, on which a ranker is fitted."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from models.starters.recipes.vocabulary_edits import TEST, fifth_of
from models.starters.recipes.vocabulary_words import LETTERS, WORDS, english_misspellings
from models.text import stop_words
from models.words.typos import EDGE, known_edits

# For a word of six letters; longer ones are misspelt more often.
_SLIP_RATE = {"en": 0.11, "ru": 0.08, "de": 0.08, "es": 0.08}
_JOIN_RATE = 0.005
# Some lines are cut into queries, in which more is wrong.
_QUERY_SHARE = 0.3
_QUERY_SLIP_RATE = 0.12
_QUERY_JOIN_RATE = 0.3
# Edited text has fewer new words and nicknames than users' text, so some are put in.
_RARE_WORD_RATE = {"en": 0.008, "ru": 0.012, "de": 0.012, "es": 0.012}
_RARE_NAME_RATE = 0.04
# Shares of the slips.
_CUT = 0.025
_SECOND_EDIT = 0.17
_RANDOM_EDIT = {"en": 0.55, "ru": 0.35, "de": 0.35, "es": 0.35}
# Of slips that give another real word, this share is kept: writers notice many. Where pairs come
# from few genres, other genres' words look like slips, and a lower share guards against that.
_REAL_WORD_KEPT = {"en": 0.7, "ru": 0.4, "de": 0.15, "es": 0.15}
_HYPHEN = re.compile("(-)")
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})


class Slips:
    def __init__(self, language: str, real: set[str], rare: Sequence[str], seed: int = 0) -> None:
        self._language, self._real, self._rare = language, real, rare
        self._random = Random(seed)
        self._word = re.compile(rf"(?<![\w'’])({WORDS[language]})(?![\w'’])", re.IGNORECASE)
        is_own = re.compile(f"[{LETTERS[language]}{EDGE}]*").fullmatch
        self._letters = [letter for letter in map(chr, range(ord("a"), 0x460)) if is_own(letter)]
        self._edits = defaultdict(list)
        for (meant, typed), nats in known_edits().items():
            if is_own(typed) and "ё" not in meant + typed:
                self._edits[meant].append((typed, math.exp(-nats)))
        self._misspellings = defaultdict(list)
        for typed, meant in english_misspellings() if language == "en" else ():
            if fifth_of(meant) != TEST:
                self._misspellings[meant].append(typed)

    def spoil(self, lines: Sequence[str]) -> tuple[str, dict[int, tuple[int, str]]]:
        """Give the lines with slips, and by each slip's start its end and what was meant."""
        written, meant, size = [], {}, 0
        for line in lines:
            is_query = self._random.random() < _QUERY_SHARE
            for right, typed in self._type(self._queries(line) if is_query else line, is_query):
                if typed.lower() != right.lower():
                    meant[size] = size + len(typed), right
                written.append(typed)
                size += len(typed)
        return "".join(written), meant

    def _type(self, line: str, is_query: bool) -> Iterator[tuple[str, str]]:
        """Yield the line's parts, each as meant and as typed."""
        random = self._random
        gap, *parts = self._word.split(line + "\n")
        yield gap, gap
        while parts:
            right, gap, *parts = parts
            typed = right.lower()
            rate = (_QUERY_SLIP_RATE if is_query else _SLIP_RATE[self._language]) * min(
                len(right) / 6, 1.5
            )
            rare_rate = _RARE_NAME_RATE if right[0].isupper() else _RARE_WORD_RATE[self._language]
            if len(right) > 3 and self._rare and random.random() < rare_rate:
                typed = random.choice(self._rare).lower()
                right = typed.capitalize() if right[0].isupper() else typed
            elif gap == " " and parts and random.random() < _join_rate(right, parts[0], is_query):
                second, gap, *parts = parts
                right, typed = f"{right} {second}", typed + second.lower()
            elif random.random() < rate * self._proneness(right):
                typed = self._slip(typed)
            if typed == right.lower():
                typed = right
            typed = typed[0].upper() + typed[1:] if right[0].isupper() else typed
            # The parts of a hyphenated word are corrected one by one.
            meant_parts, typed_parts = _HYPHEN.split(right), _HYPHEN.split(typed)
            in_parts = len(meant_parts) == len(typed_parts) and " " not in right
            yield from zip(meant_parts, typed_parts, strict=True) if in_parts else [(right, typed)]
            yield gap, gap

    def _queries(self, line: str) -> str:
        """Cut a line into queries of a few words, in lower case and with few function words."""
        random, common = self._random, stop_words(self._language)
        words = [word.strip(".,") for word in line.lower().split()]
        words = [word for word in words if word not in common or random.random() < 0.25]
        # Many of a query's pairs are in no corpus.
        if random.random() < 0.5:
            random.shuffle(words)
        return "".join(word + random.choice("  \n") for word in words)

    def _proneness(self, word: str) -> float:
        has_marks = self._language in ("de", "es") and not word.isascii()
        return (2.5 if has_marks or "-" in word else 1) * (0.5 if word[0].isupper() else 1)

    def _slip(self, word: str) -> str:
        random = self._random
        if "-" in word and random.random() < 0.6:
            return word.replace("-", random.choice(["", " "]), 1)
        if self._language in ("de", "es") and not word.isascii() and random.random() < 0.6:
            if self._language == "de":
                return word.translate(_SPELT_OUT)
            return unicodedata.normalize("NFD", word).encode("ascii", "ignore").decode()
        if len(word) > 4 and random.random() < _CUT:
            cuts = range(2, len(word) - 1)
            real = [at for at in cuts if word[:at] in self._real and word[at:] in self._real]
            cut = random.choice(real or cuts)
            return f"{word[:cut]} {word[cut:]}"
        if word in self._misspellings and random.random() < 0.4:
            return random.choice(self._misspellings[word])
        typed = self._edit(word)
        if len(word) > 4 and random.random() < _SECOND_EDIT:
            typed = self._edit(typed)
        is_noticed = typed in self._real and random.random() > _REAL_WORD_KEPT[self._language]
        return word if is_noticed else typed

    def _edit(self, word: str) -> str:
        random = self._random
        if random.random() < _RANDOM_EDIT[self._language]:
            # The first letter is seldom wrong.
            at = max(random.randrange(len(word)), random.randrange(2) % len(word))
            own, tail, other = word[at], word[at + 1 :], random.choice(self._letters)
            ways, odds = zip(
                (tail, 10),
                (tail[:1] + own + tail[1:], 4),
                (own * 2 + tail, 3),
                (own * 4 + tail, 0.5),
                (other + tail, 3),
                (own + other + tail, 2),
                strict=True,
            )
            return word[:at] + random.choices(ways, odds)[0] or word
        padded = EDGE + word + EDGE
        options = [
            (padded[:at] + typed + padded[at + size :], odds)
            for at in range(len(padded) - 1)
            for size in (1, 2)
            for typed, odds in self._edits[padded[at : at + size]]
        ]
        return random.choices(*zip(*options, strict=True))[0].strip() or word if options else word


def _join_rate(first: str, second: str, is_query: bool) -> float:
    if is_query:
        return _QUERY_JOIN_RATE
    return _JOIN_RATE * (3 if min(len(first), len(second)) < 3 else 1)
