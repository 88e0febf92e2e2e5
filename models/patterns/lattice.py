"""A hidden semi-Markov model of a word: a chain of prefixes, stems, suffixes and an ending."""

import numpy as np

from models.arrays import FloatArray
from models.kernels import kernel
from models.patterns.letters import LONGEST_WORD

# The roles of a morph. An ending is the suffix that closes a word; EDGE is the word's own edge.
PREFIX = 0
STEM = 1
SUFFIX = 2
ENDING = 3
EDGE = 4
ROLES = 4
# A floor on a word's likelihood, so that one with no segmentation gets zeros and not NaN.
_TINY = 1e-300


@kernel
def span_table() -> FloatArray:
    """Make room for a value for each start, end and role."""
    return np.zeros((LONGEST_WORD, LONGEST_WORD + 1, ROLES))


@kernel
def add_new_morphs(spans: FloatArray, frequencies: FloatArray, novelty: FloatArray) -> None:
    """Set each span to its chance as a morph never seen: its length's, times its letters'."""
    size = len(frequencies)
    for start in range(size):
        spelling = 1.0
        for end in range(start + 1, size + 1):
            spelling *= frequencies[end - 1]
            for role in range(ROLES):
                spans[start, end, role] = spelling * novelty[end - start, role]
        if start == 0:
            # A whole word is a stem, however short.
            spans[0, size, STEM] = spelling * novelty[size:, STEM].max()


@kernel
def forward_backward(
    spans: FloatArray, size: int, transitions: FloatArray, cuts: FloatArray, used: FloatArray
) -> None:
    """Run the forward-backward algorithm on a word of `size` letters.

    `spans` comes holding P(morph | role), and leaves holding the chance that the word has that
    morph in that role. `cuts` gets the chance of a boundary before each letter, and the expected
    transitions are added to `used`.
    """
    # By position: the paths up to it that end in a role, that go on to a role, and those after it.
    ended = np.zeros((size + 1, ROLES + 1))
    entering = np.zeros((size + 1, ROLES + 1))
    rest = np.zeros((size + 1, ROLES + 1))
    ended[0, EDGE] = 1
    for start in range(size + 1):
        for before in range(ROLES + 1):
            for role in range(ROLES + 1):
                entering[start, role] += ended[start, before] * transitions[before, role]
        for end in range(start + 1, size + 1):
            for role in range(ROLES):
                ended[end, role] += entering[start, role] * spans[start, end, role]
    scale = 1 / max(entering[size, EDGE], _TINY)

    for role in range(ROLES):
        rest[size, role] = transitions[role, EDGE] * scale
        used[role, EDGE] += ended[size, role] * rest[size, role]
    for start in range(size - 1, -1, -1):
        cuts[start] = 0
        for role in range(ROLES):
            onward = 0.0
            for end in range(start + 1, size + 1):
                through = spans[start, end, role] * rest[end, role]
                spans[start, end, role] = entering[start, role] * through
                onward += through
            cuts[start] += entering[start, role] * onward
            for before in range(ROLES + 1):
                rest[start, before] += transitions[before, role] * onward
                used[before, role] += ended[start, before] * transitions[before, role] * onward
