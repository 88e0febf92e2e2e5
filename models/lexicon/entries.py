"""What each token and each phrase means to a lexicon, out of context."""

import re
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from models.arrays import Array, FloatArray
from models.cancellation import cancellation_point
from models.choice import language_by_script
from models.kernels.hash_table import KeyIndex
from models.lexicon import context
from models.lexicon.context import Phrases
from models.lexicon.coverage import HELD
from models.lexicon.cues import COMPARING, HOMOGRAPHS, ROLES, Cue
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
# Words with these cues may have states of their own.
_VERBS = (Cue.RELIEF, Cue.LOSS)
_HOMOGRAPHS = frozenset().union(*HOMOGRAPHS.values())
_DRAWN_OUT = re.compile(r"([^\W\d])\1{2,}")


class Entries:
    """Remembers the tokens that it has met, since judging a word costs ten times reading it."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._remembered: dict[str, bytes] = {}
        self._stop_words = stop_words("en") | stop_words("ru")
        self._unstemmed = self._stop_words | ROLES.keys()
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
        examples, count = self._lexicon.example_rows, len(tokens)
        keys = [token.lower() if token.isascii() else _unstressed(token) for token in tokens]
        kinship, stemmed = self._lexicon.coverage.kinship(keys), self._stems(keys)
        inflected = self._inflected_examples(keys, stemmed, kinship.tolist())
        cues, words, is_word = np.zeros(count), list(keys), np.ones(count, bool)
        for at, (key, held) in enumerate(zip(keys, kinship.tolist(), strict=True)):
            # Shorter ones may be emoticons, as "xD" is.
            if not (key.isalpha() and len(key) > 3):
                cues[at], words[at], is_word[at] = self._classify(tokens[at], key)
            if (held < 1 or key in inflected) and is_word[at]:
                words[at] = inflected.get(key) or self._shortened(key)

        entries = self._weigh(words)
        # A name says little about the language of its text.
        is_name = _flags(map(str.__ne__, tokens, keys)) & (kinship < 1)
        letters = np.fromiter(map(len, keys), float, count).clip(max=_TELLING_LETTERS)
        letters *= is_word / np.where(is_name, 3, 1)
        is_held = (kinship >= HELD) | _flags([word in examples or word in ROLES for word in words])
        entries[:, context.CUE] = np.maximum(cues, entries[:, context.CUE])
        entries[:, context.STEM] = [self._stem_numbers.get(stem, 0) for stem in stemmed]
        entries[:, context.LETTERS], entries[:, context.HELD_LETTERS] = letters, letters * is_held
        for at in np.flatnonzero(_flags(map(str.isupper, tokens)) & (cues != Cue.SYMBOL)).tolist():
            entries[at, context.SHOUTED] = len(words[at]) > 2
        entries[:, context.HOMOGRAPH] = [
            key in _HOMOGRAPHS or token in _HOMOGRAPHS or key[:2] == "))"
            for token, key in zip(tokens, keys, strict=True)
        ]
        entries[:, context.COMPARES] = [key in COMPARING or key[-3:] == "ier" for key in keys]
        return entries

    def _classify(self, token: str, key: str) -> tuple[int, str, bool]:
        """Give a token's cue, what to judge in its place, and whether it is a word."""
        is_example = key in self._lexicon.example_rows
        if key in ROLES and not key[0].isalpha():
            return ROLES[key], "", False
        if face := gloss(token):
            return Cue.SYMBOL, key if is_example else face, False
        if token[0] in _MARKS:
            return Cue.QUESTION if "?" in token else _MARKS[token[0]], "", False
        is_word = key[:1].isalpha() and "/" not in key and "." not in key
        return Cue.NONE, key if is_word or is_example else "", is_word

    def _stems(self, keys: list[str]) -> list[str]:
        """Examples match in any inflection, but function words only as they are."""
        found = stems(keys, "en")
        russian = [at for at, key in enumerate(keys) if not key.isascii()]
        russian = [at for at in russian if language_by_script(keys[at]) == "ru"]
        for at, stem in zip(russian, stems([keys[at] for at in russian], "ru"), strict=True):
            found[at] = stem
        # "Cant wait" is "can't wait".
        return [
            key.replace("n't", "nt") if key in self._unstemmed else stem
            for key, stem in zip(keys, found, strict=True)
        ]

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
        cues = [ROLES.get(key) or (Cue.NEGATOR if key[-3:] == "n't" else 0) for key in keys]
        rows = []
        for row, (key, cue) in enumerate(zip(keys, cues, strict=True)):
            # "Kind" is an example and "kind of" a cue; a lexicon may also say that "no" is bad.
            if key in examples and (" " in key or not is_negator(key)):
                rows.append(row)
                if " " in key or cue == Cue.IDIOM:
                    cues[row] = Cue.NONE
            elif len(key) < 2 or key in self._stop_words:
                continue
            elif not cue or (cue in _VERBS and " " not in key):
                rows.append(row)
        entries[:, context.CUE] = cues
        for start in range(0, len(rows), _CHUNK):
            chunk = np.array(rows[start : start + _CHUNK])
            weights = self._state_weights([keys[row] for row in chunk.tolist()])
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
        judged = lexicon.judge_keys(list(compress(keys, new.tolist())))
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


def _flags(values: Iterable[bool]) -> Array:
    return np.fromiter(values, bool)


def _unstressed(token: str) -> str:
    return word_key(token).replace("\u0301", "")
