"""The dense half of a fused model's input: style, the Wiener features and word vectors."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.informativeness.fused.cues import cue_table, find_cues
from models.informativeness.fused.ngrams import distinct_ngrams
from models.informativeness.fused.style import STYLE_NAMES, measure_style
from models.informativeness.tokens import is_article, tokenise
from models.text import detect_language
from models.wiener.features import paper_features

WIENER_NAMES = ("sentence_wiener", "sentence_detour", "word_wiener", "word_mst_wiener")
NAMES = STYLE_NAMES + WIENER_NAMES
# The opening says what a text is about, and its graphs are of like size from text to text.
_EMBEDDED_CHARACTERS, _GRAPHED_CHARACTERS = 300, 1000
_DETECTED_CHARACTERS = 200
_MOST_DEVIATIONS = 4


@dataclass(frozen=True)
class FeatureExtractor:
    """Turns texts into n-grams, and measures: `NAMES`, and then any word vector."""

    cues: str
    vectors: Any
    graphs: bool
    embeds: bool

    @property
    def width(self) -> int:
        return len(NAMES) + (self.vectors.dimensions if self.embeds else 0)

    def read(self, texts: Sequence[str]) -> tuple[Array, IntArray, FloatArray]:
        tokens = tokenise(texts)
        cues = find_cues(tokens, cue_table(self.cues))
        measures = np.full((len(texts), self.width), np.nan, np.float32)
        measures[:, : len(STYLE_NAMES)] = measure_style(tokens, cues)
        # A sentence or two make a graph that says only how many words they have.
        if self.graphs and (
            articles := [row for row, text in enumerate(texts) if is_article(text)]
        ):
            openings = [texts[row][:_GRAPHED_CHARACTERS] for row in articles]
            languages = [detect_language(text[:_DETECTED_CHARACTERS]) for text in openings]
            found = paper_features(openings, self.vectors, languages)
            measures[articles, len(STYLE_NAMES) : len(NAMES)] = np.log1p(found)
        if self.embeds:
            openings = [text[:_EMBEDDED_CHARACTERS] for text in texts]
            measures[:, len(NAMES) :] = self.vectors.embed(openings)
        return *distinct_ngrams(tokens, cues), measures


def standardise(measures: FloatArray, centre: FloatArray, scale: FloatArray) -> None:
    """In place. What could not be measured counts as usual, and nothing as wildly unusual."""
    measures -= centre
    measures *= scale
    np.copyto(measures, 0, where=np.isnan(measures))
    np.minimum(measures, _MOST_DEVIATIONS, out=measures)
    np.maximum(measures, -_MOST_DEVIATIONS, out=measures)


def centre_and_scale(measures: FloatArray) -> tuple[FloatArray, FloatArray]:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Columns of NaN.
        centre, spread = (np.nan_to_num(of(measures, axis=0)) for of in (np.nanmean, np.nanstd))
    return centre, np.where(spread > 1e-4, 1 / np.maximum(spread, 1e-4), 0).astype(np.float32)
