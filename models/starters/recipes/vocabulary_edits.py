"""Edit costs: English ones counted from real misspellings, and German and Spanish sound rules."""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator

from models.starters.recipes.vocabulary_words import english_misspellings
from models.words.typos import EDGE, FOLDER, Edits, known_edits

# Misspellings are split by their meant word, into fifths.
TEST = 0
DEVELOPMENT = 1
# An edit is listed only if it was seen this often, and its -log probability is below the cost.
_MIN_CASES = 5
_MAX_COST = 7.0
# Spellings of one sound, of which a writer may pick the wrong one. Model-written.
_SAME_SOUND = {
    "de": "ä/e äu/eu ai/ei ie/i ih/i ah/a eh/e oh/o uh/u äh/ä öh/ö üh/ü ß/s ss/s tz/z ck/k d/t "
    "dt/t g/k b/p v/f ph/f pf/f y/ü",
    "es": "b/v c/s z/s z/c ll/y g/j h/ qu/k qu/c x/s cc/x mb/nb mp/np rr/r y/i",
}
_SAME_SOUND_NATS = 3.0


def language_edits(language: str) -> Edits:
    edits = dict(known_edits())
    for spellings in _SAME_SOUND.get(language, "").split():
        one, other = spellings.split("/")
        for edit in ((one, other), (other, one)):
            edits[edit] = min(edits.get(edit, math.inf), _SAME_SOUND_NATS)
    return edits


def fifth_of(meant: str) -> int:
    return zlib.crc32(meant.encode()) % 5


def _explanations(typed: str, meant: str) -> Iterator[tuple[str, str]]:
    """Yield every single edit, of up to two letters a side, that turns `meant` into `typed`."""
    for start in range(len(meant)):
        if meant[:start] != typed[:start]:
            return
        for size in range(3):
            typed_size = size + len(typed) - len(meant)
            same_rest = meant[start + size :] == typed[start + typed_size :]
            if 0 <= typed_size <= 2 and start + size <= len(meant) and same_rest:
                yield meant[start : start + size], typed[start : start + typed_size]


def write_counted_edits() -> None:
    """Estimate P(typed | meant) for each edit, as Brill and Moore (2000) do."""
    edits: Counter[tuple[str, str]] = Counter()
    chances: Counter[str] = Counter()
    for typed, meant in english_misspellings():
        if fifth_of(meant) not in (TEST, DEVELOPMENT):
            typed, meant = EDGE + typed + EDGE, EDGE + meant + EDGE
            edits.update(set(_explanations(typed, meant)))
            chances.update(
                meant[at : at + size] for size in range(3) for at in range(len(meant) - 1)
            )
    by_cost = defaultdict(list)
    for (meant, typed), count in sorted(edits.items()):
        # Discounted, since an edit seen a few times is often one word in its several forms.
        cost = -math.log(max(count - 3, 0.1) / (chances[meant] + 50))
        if count >= _MIN_CASES and cost < _MAX_COST and (meant or len(typed) == 1):
            by_cost[round(cost * 4) / 4].append(f"{meant}>{typed}".replace(EDGE, "_"))
    lines = ["# Counted from codespell's dictionary (CC BY-SA 3.0) by the vocabulary recipe."]
    for cost, listed in sorted(by_cost.items()):
        lines += [" ".join([str(cost), *listed[at : at + 15]]) for at in range(0, len(listed), 15)]
    (FOLDER / "english-counted.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    known_edits.cache_clear()
