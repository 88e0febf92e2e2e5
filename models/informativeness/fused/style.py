"""Surface style: rates of cue words, capitals and punctuation, in the headline and the body."""

import numpy as np

from models.arrays import FloatArray, IntArray
from models.informativeness.fused.cues import CLASSES, NO_CUE
from models.informativeness.tokens import CAPITALISED, CAPITALS, NUMBER, Tokens
from models.kernels import kernel

_MARKS = {
    "!": "exclamation marks",
    "?": "question marks",
    '"': "quotation marks",
    ":": "colons",
    "…": "ellipses",
    ",": "commas",
    ".": "full stops",
}
_WORDS = ("words in capitals", "capitalised words", "numbers", "long words")
_FEATURES = (*CLASSES.values(), *_WORDS, *_MARKS.values(), "length", "mean word length")
STYLE_NAMES = tuple(f"{part}: {name}" for part in ("headline", "body") for name in _FEATURES)
_MARK_POINTS = tuple(map(ord, _MARKS))
_FIRST_MARK = NO_CUE + len(_WORDS)
_WIDTH = len(_FEATURES)
_LONG_WORD_LETTERS = 9


@kernel
def measure_style(tokens: Tokens, cues: IntArray) -> FloatArray:
    """Give a row of `STYLE_NAMES` for each text. Square roots stabilise the rates' variance."""
    shapes, places = tokens.shapes, tokens.places
    found = np.zeros((len(tokens.bodies), 2 * _WIDTH), np.float32)
    for text, body in enumerate(tokens.bodies):
        bounds = (tokens.first_tokens[text], body, tokens.first_tokens[text + 1])
        for part in range(2):
            row = found[text, part * _WIDTH : (part + 1) * _WIDTH]
            words = letters = 0
            for token in range(bounds[part], bounds[part + 1]):
                shape, length = shapes[token], places[token, 1] - places[token, 0]
                if shape > NUMBER:
                    for mark, point in enumerate(_MARK_POINTS):
                        row[_FIRST_MARK + mark] += shape == point
                    continue
                words += 1
                letters += length
                if cues[token] != NO_CUE:
                    row[cues[token]] += 1
                row[NO_CUE] += shape == CAPITALS and length > 2
                row[NO_CUE + 1] += shape in (CAPITALISED, CAPITALS)
                row[NO_CUE + 2] += shape == NUMBER
                row[NO_CUE + 3] += length >= _LONG_WORD_LETTERS
            for rate in range(_WIDTH - 2):
                row[rate] = np.sqrt(row[rate] / (words + 3))
            row[-2], row[-1] = np.log1p(words), letters / max(words, 1)
    return found
