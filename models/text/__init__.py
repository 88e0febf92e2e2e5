"""Normalisation, words, sentences and language, for every task."""

from models.text.boundaries import sentences
from models.text.language import Language, detect_language, identify_language, identify_languages
from models.text.layout import paragraphs, pieces
from models.text.normalisation import normal_form, normalise
from models.text.segments import is_unspaced, word_spans, words
from models.text.terms import fold, stems, stop_words

__all__ = [
    "Language",
    "detect_language",
    "fold",
    "identify_language",
    "identify_languages",
    "is_unspaced",
    "normal_form",
    "normalise",
    "paragraphs",
    "pieces",
    "sentences",
    "stems",
    "stop_words",
    "word_spans",
    "words",
]
