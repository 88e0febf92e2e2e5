"""Made-up misspellings, from which `robust` learns which words are near each other."""

import math
from collections import defaultdict
from random import Random

from models.words.typos import EDGE, known_edits

# The weight, for each letter, of an edit that follows no rule, against the rules' probabilities.
_RANDOM_EDIT_WEIGHT = 0.16


class Misspeller:
    def __init__(self) -> None:
        self._typed: dict[str, list[str]] = defaultdict(list)
        self._running_odds: dict[str, list[float]] = defaultdict(list)
        self._odds: dict[str, float] = {}
        for (meant, typed), cost in known_edits().items():
            self._odds[meant] = self._odds.get(meant, 0) + math.exp(-cost)
            self._typed[meant].append(typed)
            self._running_odds[meant].append(self._odds[meant])

    def misspell(self, word: str, neighbour: str, random: Random) -> str:
        """Make one edit or a few. Stray letters come from `neighbour`, to stay in the script."""
        word = self._edit(word, neighbour, random)
        while len(word) > 4 and random.random() < 0.25:
            word = self._edit(word, neighbour, random)
        return word

    def _edit(self, word: str, neighbour: str, random: Random) -> str:
        edged = EDGE + word + EDGE
        # Rejection sampling, which spares listing every edit that the word allows.
        while True:
            start = int(random.random() * (len(word) + 1))
            letter, pair = edged[start], edged[start : start + 2]
            draw = random.random()
            for meant in (pair, letter):
                draw -= self._odds.get(meant, 0)
                if draw < 0:
                    typed = random.choices(
                        self._typed[meant], cum_weights=self._running_odds[meant]
                    )
                    return (edged[:start] + typed[0] + edged[start + len(meant) :]).strip(EDGE)
            if pair[0] == pair[1] and draw < 0.4:
                return word[:start] + word[start + 1 :]
            if draw < _RANDOM_EDIT_WEIGHT:
                stray, rest = random.choice(neighbour), word[start + 1 :]
                here, after = word[start : start + 1], rest[:1]
                dropped, swapped = rest, after + here + rest[1:]
                choices = (dropped, dropped, swapped, stray + rest, stray + here + rest)
                return word[:start] + random.choice((*choices, here + here + rest))
