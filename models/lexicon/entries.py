"""What each token and each phrase means to a lexicon, out of context."""

import re
from collections.abc import Sequence

import numpy as np

from models.arrays import FloatArray
from models.cancellation import cancellation_point
from models.choice import language_by_script
from models.kernels.hash_table import KeyIndex
from models.lexicon import context
from models.lexicon.context import Phrases
from models.lexicon.coverage import HELD
from models.lexicon.cues import ROLES, Cue
from models.lexicon.emoji import gloss
from models.lexicon.examples import word_key
from models.lexicon.model import Lexicon
from models.lexicon.negation import affix_root, is_negator
from models.lexicon.tokens import token_pattern
from models.text import stems, stop_words

# At about 200 bytes each.
_MAX_REMEMBERED = 50_000
_CHUNK = 1024
# Longer examples are not looked for as phrases.
_MAX_PHRASE_TOKENS = 8
# What a predicted state counts for, beside an example's 1.
PREDICTED = 0.8
# Weaker words are left out, so that a plain text has no spans.
MIN_WEIGHT = 0.15
# A borrowed vector counts for nothing at this kinship, and in full from HELD on.
_MIN_KINSHIP = 0.4
_MARKS = (
    dict.fromkeys(",;:()—–-", Cue.CLAUSE_END)
    | dict.fromkeys(".…\n", Cue.SENTENCE_END)
    | {"!": Cue.EXCLAMATION, "?": Cue.QUESTION}
)
_DEGREE_STATES = {"intensity-up": Cue.BOOSTER, "intensity-down": Cue.DAMPENER}
_DRAWN_OUT = re.compile(r"([^\W\d])\1{2,}")


class Entries:
    """Remembers the tokens that it has met, since judging a word costs ten times reading it."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._remembered: dict[str, bytes] = {}
        self._stop_words = stop_words("en") | stop_words("ru")
        self._stem_numbers: dict[str, int] = {}
        self._by_stem: dict[str, str] = {}
        examples, edges = list(lexicon.example_rows), dict[int, int]()
        phrases: dict[int, str] = {}
        # A lexicon's own phrase wins over a cue.
        for number, key in enumerate([*ROLES, *examples]):
            if number % _CHUNK == 0:
                cancellation_point()
            tokens = [key] if key.isalpha() else token_pattern().findall(key)
            if len(tokens) == 1 and key in lexicon.example_rows:
                self._by_stem.setdefault(_stem(key), key)
            elif 1 < len(tokens) <= _MAX_PHRASE_TOKENS:
                edge = -1
                for stem in map(self._phrase_stem, tokens):
                    known = self._stem_numbers.setdefault(stem, len(self._stem_numbers) + 1)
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
        words, heads = [], []
        for token, key, held in zip(tokens, keys, kinship, strict=True):
            cue, word, letters, stem = Cue.NONE, "", 0, key
            if key in ROLES and not key[0].isalpha():
                cue = ROLES[key]
            elif face := gloss(token):
                cue, word = Cue.SYMBOL, key if key in examples else face
            elif token[0] in _MARKS:
                cue = Cue.QUESTION if "?" in token else _MARKS[token[0]]
            elif key[:1].isalpha() and "/" not in key and "." not in key:
                stem = self._phrase_stem(key)
                word, letters = key if held == 1 else self._usual_form(key), len(key)
            elif key in examples:
                word = key
            held_letters = letters * (held >= HELD or word in examples or word in ROLES)
            shouted = letters > 2 and token.isupper()
            words.append(word)
            heads.append((cue, self._stem_numbers.get(stem, 0), letters, held_letters, shouted))
        entries, found = self._weigh(words), np.array(heads, np.float32)
        found[:, context.CUE] = np.maximum(found[:, context.CUE], entries[:, context.CUE])
        entries[:, : context.STATES] = found
        return entries

    def _phrase_stem(self, key: str) -> str:
        """Phrases match in any inflection, but "not only" is not "not one"."""
        return key if key in self._stop_words or key in ROLES else _stem(key)

    def _usual_form(self, key: str) -> str:
        """Give the example that a word without a vector of its own is a form of, or the word."""
        examples = self._lexicon.example_rows
        if key in examples or key in ROLES:
            return key
        if _DRAWN_OUT.search(key):
            forms = [_DRAWN_OUT.sub(kept, key) for kept in (r"\1\1", r"\1")]
            if listed := [form for form in forms if form in examples or form in ROLES]:
                return listed[0]
            key = forms[int(self._lexicon.coverage.kinship(forms).argmax())]
        example = self._by_stem.get(_stem(key), key)
        return example if bool(affix_root(example)) == bool(affix_root(key)) else key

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
        judged = lexicon.judge(keys)
        scores = np.nan_to_num(judged.scores)
        trust = ((judged.kinship - _MIN_KINSHIP) / (HELD - _MIN_KINSHIP)).clip(0, 1) * PREDICTED
        given = judged.examples >= 0
        scores[given], trust[given] = lexicon.members[judged.examples[given]], 1
        likeliest = np.arange(len(lexicon.states)) == judged.best[:, None]
        weights = scores * (likeliest | (scores > 0.8))
        if lexicon.poles:
            positive, negative = lexicon.poles
            lean = scores[:, positive] - scores[:, negative]
            lean *= lexicon.relative_strengths(judged.strengths)
            weights[:, positive], weights[:, negative] = lean.clip(0), (-lean).clip(0)
        else:
            weights *= lexicon.relative_strengths(judged.strengths)[:, None]
        weights *= trust[:, None]
        return weights * (given[:, None] | (weights >= MIN_WEIGHT))


def _unstressed(token: str) -> str:
    return word_key(token).replace("\u0301", "")


def _stem(key: str) -> str:
    return stems([key], language_by_script(key))[0]
