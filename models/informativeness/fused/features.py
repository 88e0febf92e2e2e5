"""A fused model's input: sparse n-grams, and dense style, Wiener and word-vector features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.informativeness.fused.cues import cue_table, find_cues
from models.informativeness.fused.ngrams import list_ngrams
from models.informativeness.fused.style import STYLE_NAMES, measure_style
from models.informativeness.tokens import Tokens, is_article
from models.informativeness.wiener.model import WIENER_NAMES
from models.text import detect_language
from models.wiener.features import paper_features

FEATURE_NAMES = STYLE_NAMES + WIENER_NAMES
# The opening is enough to give the topic.
_EMBEDDED_CHARACTERS = 300
# Wiener indices grow with a graph, so all articles are cut to one length.
_GRAPHED_CHARACTERS = 1000
_DETECTED_CHARACTERS = 200


@dataclass(frozen=True)
class FeatureExtractor:
    """The dense columns are `FEATURE_NAMES`, followed by the text's embedding if `embeds`."""

    cues: str
    vectors: Any
    graphs: bool
    embeds: bool

    @property
    def width(self) -> int:
        return len(FEATURE_NAMES) + (self.vectors.dimensions if self.embeds else 0)

    def extract(self, texts: Sequence[str], tokens: Tokens) -> tuple[Array, IntArray, FloatArray]:
        """Give the n-grams with their repeats, where each text's start, and the dense features."""
        cues = find_cues(tokens, *cue_table(self.cues))
        dense = np.full((len(texts), self.width), np.nan, np.float32)
        dense[:, : len(STYLE_NAMES)] = measure_style(tokens, cues)
        # A sentence or two make a graph that says only how many words they have.
        if self.graphs and (
            articles := [row for row, text in enumerate(texts) if is_article(text)]
        ):
            openings = [texts[row][:_GRAPHED_CHARACTERS] for row in articles]
            languages = [detect_language(text[:_DETECTED_CHARACTERS]) for text in openings]
            found = paper_features(openings, self.vectors, languages)
            dense[articles, len(STYLE_NAMES) : len(FEATURE_NAMES)] = np.log1p(found)
        if self.embeds:
            openings = [text[:_EMBEDDED_CHARACTERS] for text in texts]
            dense[:, len(FEATURE_NAMES) :] = self.vectors.embed(openings)
        return *list_ngrams(tokens, cues, None), dense
