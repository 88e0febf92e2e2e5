"""What each token and each phrase means to a lexicon, out of context."""

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np

from models.arrays import FloatArray
from models.cancellation import cancellation_point
from models.choice import language_by_script
from models.kernels.hash_table import KeyIndex
from models.lexicon import context
from models.lexicon.context import Phrases
from models.lexicon.coverage import HELD
from models.lexicon.cues import HOMOGRAPHS, ROLES, Cue
from models.lexicon.emoji import gloss
from models.lexicon.examples import word_key
from models.lexicon.model import Lexicon
from models.lexicon.negation import is_negator
from models.lexicon.tokens import token_pattern
from models.text import stems, stop_words

# Tokens, at about 200 bytes each.
_MAX_REMEMBERED = 50_000
_CHUNK = 1024
# A longer word says no more about whether its text is understood.
_TELLING_LETTERS = 8
# Longer examples are not looked for as phrases.
_MAX_PHRASE_TOKENS = 8
# What a predicted state counts for, beside an example's 1.
_PREDICTED = 0.8
# Weaker words are left out, so that a plain text has no spans.
_MIN_WEIGHT = 0.15
# The scores from which a word has its likeliest state, and any other.
_MIN_LIKELIEST = 0.6
_MIN_OTHER = 0.8
# Plain words lean toward one pole by up to about this much probability.
_MIN_LEAN = 0.5
# A borrowed vector counts for nothing at this kinship, and in full from HELD on.
_MIN_KINSHIP = 0.4
_MIN_FORM_COSINE = 0.7
_MARKS = (
    dict.fromkeys(",;:()—–-", Cue.CLAUSE_END)
    | dict.fromkeys(".…\n", Cue.SENTENCE_END)
    | {"!": Cue.EXCLAMATION, "?": Cue.QUESTION}
)
_DEGREE_STATES = {"intensity-up": Cue.BOOSTER, "intensity-down": Cue.DAMPENER}
_HOMOGRAPHS = frozenset().union(*HOMOGRAPHS.values())
_DRAWN_OUT = re.compile(r"([^\W\d])\1{2,}")


class Entries:
    """Remembers the tokens that it has met, since judging a word costs ten times reading it."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._remembered: dict[str, bytes] = {}
        self._stop_words = stop_words("en") | stop_words("ru")
        self._stem_numbers: dict[str, int] = {}
        self._by_stem: dict[str, str] = {}
        edges: dict[int, int] = {}
        phrases: dict[int, str] = {}
        # A lexicon's own phrase comes later, and wins over a cue.
        listed = [*ROLES, *lexicon.example_rows]
        for start in range(0, len(listed), _CHUNK):
            cancellation_point()
            keys = listed[start : start + _CHUNK]
            for key, stem in zip(keys, self._stems(keys), strict=True):
                if key.isalpha() and key not in ROLES:
                    self._by_stem.setdefault(stem, key)
                elif 1 < len(tokens := token_pattern().findall(key)) <= _MAX_PHRASE_TOKENS:
                    edge = -1
                    for part in self._stems(tokens):
                        known = self._stem_numbers.setdefault(part, len(self._stem_numbers) + 1)
                        edge = edges.setdefault((edge + 1) << 32 | known, len(edges))
                    phrases[edge] = key
        entries = np.full((len(edges), context.WIDTH), -1, np.float32)
        entries[list(phrases)] = self._weigh(list(phrases.values()))
        self.phrases = Phrases(KeyIndex(np.array(list(edges))).table, entries)

    def __call__(self, tokens: list[str]) -> FloatArray:
        # Another thread may replace the dictionary, but never removes from it.
        remembered = self._remembered
        if len(remembered) > _MAX_REMEMBERED:
            remembered = self._remembered = {}
        try:
            joined = bytearray().join(map(remembered.__getitem__, tokens))
        except KeyError:
            new = list(set(tokens).difference(remembered))
            for start in range(0, len(new), _CHUNK):
                chunk = new[start : start + _CHUNK]
                rows = self._describe(chunk).view(f"V{4 * context.WIDTH}").ravel().tolist()
                remembered.update(zip(chunk, rows, strict=True))
            joined = bytearray().join(map(remembered.__getitem__, tokens))
        return np.frombuffer(joined, np.float32).reshape(-1, context.WIDTH)

    def _describe(self, tokens: list[str]) -> FloatArray:
        examples = self._lexicon.example_rows
        keys = [token.lower() if token.isascii() else _unstressed(token) for token in tokens]
        kinship = self._lexicon.coverage.kinship(keys).tolist()
        stemmed, words, heads = self._stems(keys), [], []
        inflected = self._inflected_examples(keys, stemmed, kinship)
        for token, key, held, stem in zip(tokens, keys, kinship, stemmed, strict=True):
            cue, word, letters = 0, "", 0.0
            if key in ROLES and not key[0].isalpha():
                cue = ROLES[key]
            elif face := gloss(token):
                cue, word = Cue.SYMBOL, key if key in examples else face
            elif token[0] in _MARKS:
                cue = Cue.QUESTION if "?" in token else _MARKS[token[0]]
            elif key[:1].isalpha() and "/" not in key and "." not in key:
                word = inflected.get(key) or (key if held == 1 else self._shortened(key))
                # A name says little about the language of its text.
                letters = min(len(key), _TELLING_LETTERS) / (1 if token == key or held == 1 else 3)
            elif key in examples:
                word = key
            held_letters = letters * (held >= HELD or word in examples or word in ROLES)
            shouted = len(word) > 2 and cue != Cue.SYMBOL and token.isupper()
            words.append(word)
            heads.append(
                (
                    cue,
                    self._stem_numbers.get(stem, 0),
                    letters,
                    held_letters,
                    shouted,
                    key in _HOMOGRAPHS or key.startswith("))"),
                )
            )
        entries, found = self._weigh(words), np.array(heads, np.float32)
        found[:, context.CUE] = np.maximum(found[:, context.CUE], entries[:, context.CUE])
        entries[:, : context.STATES] = found
        return entries

    def _stems(self, keys: list[str]) -> list[str]:
        """Examples match in any inflection, but function words only as they are."""
        found: dict[str, str] = {}
        for language in ("en", "ru"):
            some = [key for key in keys if language_by_script(key) == language]
            found.update(zip(some, stems(some, language), strict=True))
        return [key if key in self._stop_words or key in ROLES else found[key] for key in keys]

    def _inflected_examples(
        self, keys: list[str], stemmed: list[str], kinship: list[float]
    ) -> dict[str, str]:
        """Give the example that each word is a form of. "Гора" has only the stem of "горе"."""
        pairs = {
            key: example
            for key, stem, held in zip(keys, stemmed, kinship, strict=True)
            # The English stemmer also strips derivations, which a word's own vector tells better.
            if (held < 1 or not key.isascii())
            if (example := self._by_stem.get(stem)) and key not in self._lexicon.example_rows
        }
        cosines = self._lexicon.cosines(list(pairs), list(pairs.values()))
        return dict(compress(pairs.items(), cosines >= _MIN_FORM_COSINE))

    def _shortened(self, key: str) -> str:
        """Give "good" for "gooood"."""
        examples = self._lexicon.example_rows
        if key in examples or not _DRAWN_OUT.search(key):
            return key
        forms = [_DRAWN_OUT.sub(kept, key) for kept in (r"\1\1", r"\1")]
        listed = [form for form in forms if form in examples or form in ROLES]
        return listed[0] if listed else forms[int(self._lexicon.coverage.kinship(forms).argmax())]

    def _weigh(self, keys: Sequence[str]) -> FloatArray:
        """Give entries that hold each word's or phrase's cue and heaviest states."""
        lexicon, examples = self._lexicon, self._lexicon.example_rows
        entries = np.zeros((len(keys), context.WIDTH), np.float32)
        cues = [Cue.NEGATOR if is_negator(key) else ROLES.get(key, Cue.NONE) for key in keys]
        rows = []
        for row, key in enumerate(keys):
            # "Kind" is an example and "kind of" a cue; a lexicon may also say that "no" is bad.
            if key in examples and (" " in key or cues[row] != Cue.NEGATOR):
                rows.append(row)
                if " " in key or cues[row] == Cue.IDIOM:
                    cues[row] = Cue.NONE
            elif not (cues[row] or len(key) < 2 or key in self._stop_words):
                rows.append(row)
        entries[:, context.CUE] = cues
        for start in range(0, len(rows), _CHUNK):
            chunk = np.array(rows[start : start + _CHUNK])
            weights = self._state_weights([keys[row] for row in chunk])
            heaviest = np.argsort(-weights, axis=1, kind="stable")[:, : context.MAX_STATES]
            kept = heaviest.shape[1]
            entries[chunk, context.STATES : context.STATES + kept] = heaviest
            entries[chunk, context.WEIGHTS : context.WEIGHTS + kept] = np.take_along_axis(
                weights, heaviest, axis=1
            )
            for state, cue in _DEGREE_STATES.items():
                if state in lexicon.columns:
                    alone = (heaviest[:, 0] == lexicon.columns[state]) & (weights.max(axis=1) > 0)
                    entries[chunk[alone & (entries[chunk, context.CUE] == 0)], context.CUE] = cue
        return entries

    def _state_weights(self, keys: list[str]) -> FloatArray:
        lexicon = self._lexicon
        rows = np.array([lexicon.example_rows.get(key, -1) for key in keys])
        new = rows < 0
        scores, strengths = lexicon.members[rows].astype(float), lexicon.strengths[rows]
        judged = lexicon.judge(list(compress(keys, new)))
        scores[new], strengths[new] = np.nan_to_num(judged.scores), judged.strengths
        likeliest = np.arange(len(lexicon.states)) == judged.best[:, None]
        weights = scores.copy()
        weights[new] *= judged.scores > np.where(likeliest, _MIN_LIKELIEST, _MIN_OTHER)
        if lexicon.poles:
            positive, negative = lexicon.poles
            lean = scores[:, positive] - scores[:, negative]
            lean = np.sign(lean) * (np.abs(lean) - _MIN_LEAN).clip(0) / (1 - _MIN_LEAN)
            weights[:, positive], weights[:, negative] = lean.clip(0), (-lean).clip(0)
        trust = ((judged.kinship - _MIN_KINSHIP) / (HELD - _MIN_KINSHIP)).clip(0, 1)
        weights[new] *= _PREDICTED * trust[:, None]
        weights *= lexicon.relative_strengths(strengths)[:, None]
        return weights * (~new[:, None] | (weights >= _MIN_WEIGHT))


def _unstressed(token: str) -> str:
    return word_key(token).replace("\u0301", "")
