"""Count English edit costs from real misspellings."""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator

from models.starters.recipes.vocabulary_words import english_misspellings
from models.words.typos import EDGE, FOLDER, known_edits

# Misspellings are split by their meant word, into fifths.
TEST = 0
DEVELOPMENT = 1
# An edit is listed only if it was seen this often, and its -log probability is below the cost.
_MIN_CASES = 5
_MAX_COST = 7.0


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
