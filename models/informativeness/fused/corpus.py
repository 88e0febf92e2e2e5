"""Turn examples into the matrix that `fused` is fitted to."""

import math
from dataclasses import dataclass

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.informativeness.examples import Examples, reading_order
from models.informativeness.fused.augmentation import vary
from models.informativeness.fused.cues import cues_for
from models.informativeness.fused.features import FEATURE_NAMES, FeatureExtractor
from models.informativeness.fused.index import build_index, keep_known
from models.informativeness.fused.ngrams import NGRAM_COUNT
from models.informativeness.fused.style import STYLE_NAMES
from models.informativeness.fused.svm import Matrix, saturating_counts
from models.informativeness.options import FusedOptions
from models.informativeness.standardisation import centre_and_scale, standardise
from models.informativeness.tokens import ARTICLE_CHARACTERS
from models.training.run import Run

# With more rows than this, word vectors add time and no accuracy over the n-grams.
EMBEDDED_ROWS = 10_000
# N-grams times labels, which bounds a model's size.
_MAX_WEIGHTS = 8_000_000
_CHUNK_CHARACTERS = 100_000
_STANDARDISATION_ROWS = 20_000
# Relative to a row's n-grams, whose L2 norm is one.
_EMBEDDING_NORM = 0.25
_INTERCEPT_SCALING = 0.3


@dataclass(frozen=True)
class Corpus:
    # Fewer than were given, if time ran short.
    examples: Examples
    extractor: FeatureExtractor
    matrix: Matrix
    # For each row of the matrix: its example, and whether it is that example as written.
    sources: IntArray
    written: Array
    ngrams: IntArray
    centre: FloatArray
    scale: FloatArray
    # What each standardised dense feature was multiplied by; the last column is a constant.
    column_weights: FloatArray


def build_corpus(examples: Examples, options: FusedOptions, run: Run, min_rows: int = 2) -> Corpus:
    """Keep the n-grams that `min_rows` rows or more have."""
    count, wanted = len(examples.texts), options.features
    lengths = np.fromiter(map(len, examples.texts), np.int64, count)
    extractor = FeatureExtractor(
        cues_for(examples.texts),
        run.vectors,
        graphs="wiener" in wanted and bool(np.mean(lengths > ARTICLE_CHARACTERS) > 0.05),
        embeds="vectors" in wanted and count <= EMBEDDED_ROWS,
    )
    matrix, sources, written = _read(examples, lengths, extractor, options, run)
    if written.sum() < count:
        examples = examples.take(np.unique(sources))
        sources = np.unique(sources, return_inverse=True)[1]

    counts = saturating_counts(matrix.positions[: None if "ngrams" in wanted else 0], NGRAM_COUNT)
    ngrams = np.flatnonzero(counts >= min_rows)
    if len(ngrams) > (most := _MAX_WEIGHTS // len(examples.names)):
        ngrams = np.sort(ngrams[np.argsort(~counts[ngrams], kind="stable")[:most]])
    keep_known(build_index(ngrams), matrix.positions, matrix.starts)

    dense = matrix.dense[:, :-1]
    centre, scale = centre_and_scale(dense[:_STANDARDISATION_ROWS])
    standardise(dense, centre, scale)
    column_weights = np.full(extractor.width + 1, _style_weight(count), np.float32)
    column_weights[: len(STYLE_NAMES)] *= "style" in wanted
    column_weights[len(FEATURE_NAMES) :] = _EMBEDDING_NORM / math.sqrt(
        max(extractor.width - len(FEATURE_NAMES), 1)
    )
    column_weights[-1] = _INTERCEPT_SCALING
    np.multiply(matrix.dense, column_weights, out=matrix.dense)
    return Corpus(
        examples, extractor, matrix, sources, written, ngrams, centre, scale, column_weights
    )


def _style_weight(rows: int) -> float:
    """The fewer the rows, the less the n-grams can learn, and the more style has to count."""
    return max(0.04, 0.25 * rows**-0.2)


def _read(
    examples: Examples,
    lengths: IntArray,
    extractor: FeatureExtractor,
    options: FusedOptions,
    run: Run,
) -> tuple[Matrix, IntArray, Array]:
    """Read the examples and their varied copies in chunks, for at most half the time left."""
    order, essential = reading_order(examples, options.seed)
    copies = np.diff(np.floor(np.arange(len(order) + 1) * options.vary)).astype(np.int64)
    total = len(order) + copies.sum()
    positions, starts = np.empty(0, np.uint32), np.zeros(total + 1, np.int64)
    dense = np.ones((total, extractor.width + 1), np.float32)
    sources, written = np.empty(total, np.int64), np.zeros(total, np.bool_)
    cuts = np.flatnonzero(np.diff(lengths[order].cumsum() // _CHUNK_CHARACTERS)) + 1
    filled, reserve = 0, run.seconds_left / 2
    for chunk in np.split(np.arange(len(order)), cuts):
        rows = np.concatenate((order[chunk], np.repeat(order[chunk], copies[chunk])))
        texts = [examples.texts[row] for row in rows.tolist()]
        texts[len(chunk) :] = vary(texts[len(chunk) :])
        numbers, bounds, found = extractor.extract(texts)
        end, used = filled + len(rows), starts[filled]
        # Growing in place keeps one copy of the largest array, not two.
        positions.resize(used + len(numbers), refcheck=False)
        positions[used:], starts[filled : end + 1] = numbers, used + bounds
        dense[filled:end, :-1], sources[filled:end] = found, rows
        written[filled : filled + len(chunk)] = True
        filled = end
        run.report(0.4 * filled / total)
        if run.seconds_left < max(reserve, 0) and chunk[-1] >= essential:
            break
    matrix = Matrix(positions, starts[: filled + 1], dense[:filled])
    return matrix, sources[:filled], written[:filled]
