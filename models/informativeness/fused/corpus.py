"""Turn examples into the matrix that `fused` is fitted to."""

import re
from dataclasses import dataclass

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.informativeness.examples import Examples, reading_order
from models.informativeness.fused.augmentation import vary
from models.informativeness.fused.cues import common_languages, cues_for
from models.informativeness.fused.english import WordTable, english_words
from models.informativeness.fused.features import FEATURE_NAMES, FeatureExtractor
from models.informativeness.fused.index import build_index, drop_repeats, keep_known
from models.informativeness.fused.ngrams import NGRAM_COUNT
from models.informativeness.fused.style import STYLE_NAMES
from models.informativeness.fused.svm import Matrix, saturating_counts
from models.informativeness.options import VIEWS, FusedOptions, View
from models.informativeness.standardisation import centre_and_scale, standardise
from models.informativeness.tokens import ARTICLE_CHARACTERS, tokenise
from models.names import split_reference
from models.training.run import Run

# With more rows than this, a `vectors` model adds time and no accuracy over the n-grams.
EMBEDDED_ROWS = 10_000
# The English words cost an answer next to nothing, but a kilobyte a row to train on.
_ENGLISH_ROWS = 100_000
# N-grams times labels, which bounds a model's size.
_MAX_WEIGHTS = 4_000_000
_CHUNK_CHARACTERS = 100_000
_STANDARDISATION_ROWS = 20_000
# These are relative to a row's n-grams, whose L2 norm is one. Pairs hold at `_DATASET_SIZES`.
_DATASET_SIZES = (100, 3000)
_EMBEDDING_NORM = (0.7, 0.25)
_ENGLISH_NORM = (0.7, 0.5)
_MAX_STYLE_WEIGHT = 0.08
_MAX_ENGLISH_STYLE_WEIGHT = 0.05
INTERCEPT_SCALING = 0.3
# How far a label's slopes start towards the embedding of its name.
_NAME_WEIGHT = 0.7
_NAME_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")


@dataclass(frozen=True)
class Corpus:
    # Fewer than were given, if time ran short.
    examples: Examples
    extractor: FeatureExtractor
    words: WordTable | None
    # Its dense columns are the extractor's, then the embedding by `words`, then a constant.
    matrix: Matrix
    # For each row of the matrix: its example, whether it is that example as written, and what
    # each of the linear model's outputs should be.
    sources: IntArray
    written: Array
    targets: FloatArray
    ngrams: IntArray
    centre: FloatArray
    scale: FloatArray
    # What each standardised dense feature was multiplied by.
    column_weights: FloatArray
    # The slopes of a model that has seen no row.
    prior: FloatArray

    @property
    def slow_columns(self) -> dict[View, slice]:
        """The kinds of feature here that take longer to find than the n-grams do."""
        columns: dict[View, slice] = {}
        if self.extractor.graphs:
            columns["wiener"] = slice(len(STYLE_NAMES), len(FEATURE_NAMES))
        if self.extractor.embeds:
            columns["vectors"] = slice(len(FEATURE_NAMES), self.extractor.width)
        return columns


def usable_features(examples: Examples, options: FusedOptions) -> dict[View, bool]:
    """Give the wanted kinds of feature that apply to these rows, each with whether it is slow."""
    count, wanted = len(examples.texts), options.features or VIEWS
    usable: dict[View, bool] = {"ngrams": False, "style": False}
    if _share_of_articles(examples) > 0.05:
        usable["wiener"] = True
    # Vectors that the user names are used, whatever the language.
    is_starter = split_reference(options.vectors)[0] == "vectors"
    if is_starter and count <= _ENGLISH_ROWS and common_languages(examples.texts) == ["en"]:
        usable["vectors"] = False
    elif count <= EMBEDDED_ROWS:
        usable["vectors"] = True
    return {kind: is_slow for kind, is_slow in usable.items() if kind in wanted}


def build_corpus(examples: Examples, options: FusedOptions, run: Run, min_rows: int = 2) -> Corpus:
    """Keep the n-grams that `min_rows` rows or more have."""
    kinds = usable_features(examples, options)
    extractor = FeatureExtractor(
        cues_for(examples.texts), run.vectors, "wiener" in kinds, kinds.get("vectors", False)
    )
    words = english_words() if "vectors" in kinds and not extractor.embeds else None
    matrix, sources, written = _read(examples, extractor, words, options, run)
    if written.sum() < len(examples.texts):
        examples = examples.take(np.unique(sources))
        sources = np.unique(sources, return_inverse=True)[1]

    counts = saturating_counts(matrix.positions[: None if "ngrams" in kinds else 0], NGRAM_COUNT)
    ngrams = np.flatnonzero(counts >= min_rows)
    if len(ngrams) > (most := _MAX_WEIGHTS // max(len(examples.names), 2)):
        ngrams = np.sort(ngrams[np.argsort(~counts[ngrams], kind="stable")[:most]])
    keep_known(build_index(ngrams), matrix.positions, matrix.starts)

    centre, scale = _standardise(matrix.dense[:, :-1], extractor.width)
    count, norms = len(examples.texts), _ENGLISH_NORM if words else _EMBEDDING_NORM
    column_weights = np.full(matrix.dense.shape[1], _dense_weight(count), np.float32)
    column_weights[: len(STYLE_NAMES)] = _style_weight(examples, bool(words)) * ("style" in kinds)
    column_weights[len(FEATURE_NAMES) :] = np.interp(np.log(count), np.log(_DATASET_SIZES), norms)
    column_weights[-1] = INTERCEPT_SCALING
    np.multiply(matrix.dense, column_weights, out=matrix.dense)

    targets = _targets(examples)[sources]
    prior = np.zeros((targets.shape[1], len(column_weights)), np.float32)
    if words and examples.target != "score":
        names = words.sums(tokenise([_NAME_BREAK.sub(" ", name) for name in examples.names]))
        names = (names - names.mean(axis=0))[-len(prior) :]
        prior[:, extractor.width : -1] = _NAME_WEIGHT * names * scale[-1]
    return Corpus(
        examples,
        extractor,
        words,
        matrix,
        sources,
        written,
        targets,
        ngrams,
        centre,
        scale,
        column_weights,
        prior,
    )


def _dense_weight(rows: int) -> float:
    """The fewer the rows, the less the n-grams can learn, and the more style has to count."""
    return max(0.04, 0.25 * rows**-0.2)


def _style_weight(examples: Examples, has_english_words: bool) -> float:
    """A short text's rates are mostly chance, which a model of few rows would learn."""
    weight = _dense_weight(len(examples.texts))
    if _share_of_articles(examples) > 0.5:
        return weight
    return min(weight, _MAX_ENGLISH_STYLE_WEIGHT if has_english_words else _MAX_STYLE_WEIGHT)


def _share_of_articles(examples: Examples) -> float:
    lengths = np.fromiter(map(len, examples.texts), np.int64, len(examples.texts))
    return float(np.mean(lengths > ARTICLE_CHARACTERS))


def _standardise(dense: FloatArray, extracted: int) -> tuple[FloatArray, FloatArray]:
    """In place. An embedding is scaled as a whole, to a norm of one, which keeps its angles."""
    named, sample = len(FEATURE_NAMES), dense[:_STANDARDISATION_ROWS]
    centre, scale = np.zeros((2, dense.shape[1]), np.float32)
    centre[:named], scale[:named] = centre_and_scale(sample[:, :named])
    if dense.shape[1] > named:
        centre[named:] = np.nan_to_num(sample[:, named:].mean(axis=0))
        spread = np.sqrt(sample[:, named:].var(axis=0).sum())
        scale[named:] = 1 / spread if spread > 0.01 else 0
    standardise(dense[:, :extracted], centre[:extracted], scale[:extracted])
    # Not clipped, so that it stays linear in the words.
    dense[:, extracted:] -= centre[extracted:]
    dense[:, extracted:] *= scale[extracted:]
    return centre, scale


def _targets(examples: Examples) -> FloatArray:
    if examples.values is None:
        count = len(examples.names)
        marks = examples.labels[:, None] == (np.arange(count) if count > 2 else [1])
    elif examples.target == "score":
        centred = examples.values - examples.values.mean()
        return (centred / (centred.std() or 1)).astype(np.float32)
    else:
        marks = examples.values
    return np.where(marks, np.float32(1), np.float32(-1))


def _read(
    examples: Examples,
    extractor: FeatureExtractor,
    words: WordTable | None,
    options: FusedOptions,
    run: Run,
) -> tuple[Matrix, IntArray, Array]:
    """Read the examples and their varied copies in chunks, for at most half the time left."""
    order, essential = reading_order(examples, options.seed)
    lengths = np.fromiter(map(len, examples.texts), np.int64, len(order))
    copies = np.diff(np.floor(np.arange(len(order) + 1) * options.vary)).astype(np.int64)
    total = len(order) + copies.sum()
    positions, starts = np.empty(0, np.uint32), np.zeros(total + 1, np.int64)
    dense = np.ones((total, extractor.width + (words.table.shape[1] if words else 1)), np.float32)
    sources, written = np.empty(total, np.int64), np.zeros(total, np.bool_)
    cuts = np.flatnonzero(np.diff(lengths[order].cumsum() // _CHUNK_CHARACTERS)) + 1
    filled, reserve = 0, run.seconds_left / 2
    for chunk in np.split(np.arange(len(order)), cuts):
        rows = np.concatenate((order[chunk], np.repeat(order[chunk], copies[chunk])))
        texts = [examples.texts[row] for row in rows.tolist()]
        texts[len(chunk) :] = vary(texts[len(chunk) :])
        tokens = tokenise(texts)
        numbers, bounds, found = extractor.extract(texts, tokens)
        drop_repeats(numbers, bounds, NGRAM_COUNT)
        end, used = filled + len(rows), starts[filled]
        # Growing in place keeps one copy of the largest array, not two.
        positions.resize(used + bounds[-1], refcheck=False)
        positions[used:], starts[filled : end + 1] = numbers[: bounds[-1]], used + bounds
        dense[filled:end, : extractor.width], sources[filled:end] = found, rows
        if words:
            dense[filled:end, extractor.width : -1] = words.sums(tokens)
        written[filled : filled + len(chunk)] = True
        filled = end
        run.report(0.4 * filled / total)
        if run.seconds_left < max(reserve, 0) and chunk[-1] >= essential:
            break
    matrix = Matrix(positions, starts[: filled + 1], dense[:filled])
    return matrix, sources[:filled], written[:filled]
