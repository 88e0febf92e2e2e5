"""The paper's four features of a text, and the indices of its word graph."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

import numpy as np

from models.arrays import FloatArray, IntArray
from models.cancellation import cancellation_point
from models.errors import TooLargeError
from models.kernels import kernel
from models.wiener.adjacency import normalised
from models.wiener.greedy import greedy_point_tree
from models.wiener.hops import count_hops, eccentricity, hop_indices
from models.wiener.passage import Passage, read_passage
from models.wiener.points import pair_distances
from models.wiener.trees import Tree, tree_wiener_index
from models.wiener.word_graph import WordGraph, first_spanning_tree, greedy_word_tree, word_graph

# Searches along a chain of sentences share few steps, so they cost its length times the words.
MAX_WORDS_TIMES_DEPTH = 100_000_000
# Word vectors held at a time.
_CHUNK = 8_192

_MEASURES = (
    "sentence_wiener",
    "sentence_detour",
    "word_wiener",
    "word_mst_wiener",
    "wiener_index",
    "harary_index",
    "median_degree",
)
_UNSPACED = (
    "The text is in a script without spaces between words, which cannot be split into words here."
    " Put spaces between its words first."
)
_NO_WORDS = "The text has fewer than two distinct words that are not stop words."
_ONE_SENTENCE = "The sentence features need two sentences that differ, stop words apart."


class WordVectors(Protocol):
    @property
    def seconds_per_word(self) -> float: ...

    def word_vectors(self, words: Sequence[str]) -> FloatArray: ...


def text_features(
    texts: Iterable[str], vectors: WordVectors, language: str | None = None, trees: bool = False
) -> list[dict[str, Any]]:
    """Give one JSON object a text, with its greedy word tree if asked."""
    return [
        _describe(read_passage(text, language, f"texts[{position}]"), vectors, trees)
        for position, text in enumerate(texts)
    ]


def paper_features(
    texts: Sequence[str], vectors: WordVectors, languages: Sequence[str | None] | None = None
) -> FloatArray:
    """Give x1 to x4, one row a text, with NaN where a text is too short to have one."""
    found = np.full((len(texts), 4), np.nan)
    for position, text in enumerate(texts):
        passage = read_passage(
            text, languages[position] if languages else None, f"texts[{position}]"
        )
        if passage.vertex_count < 2:
            continue
        if len(passage.lengths) == 1:
            # Both trees of a clique are stars.
            found[position, 2:] = 1.0
        else:
            graph = graph_of(passage)
            found[position] = (
                *_sentence_features(passage, vectors),
                *_word_features(graph, word_tree(graph)),
            )
    return found


def graph_of(passage: Passage) -> WordGraph:
    count = passage.vertex_count
    graph = word_graph(
        count, np.array(passage.vertices, np.int64)[passage.running_forms], passage.lengths
    )
    if count**2 > MAX_WORDS_TIMES_DEPTH:
        depth = eccentricity(graph.incidence) // 2
        if count * depth > MAX_WORDS_TIMES_DEPTH:
            raise TooLargeError(
                f"{passage.name} has {count:,} distinct words in a chain {depth:,} sentences long, "
                f"and the limit for so many words is {MAX_WORDS_TIMES_DEPTH // count:,}. "
                "Send it in parts."
            )
    return graph


def sentence_vectors(passage: Passage, vectors: WordVectors) -> FloatArray:
    """Average each sentence's word vectors."""
    for first in range(0, len(passage.forms), _CHUNK):
        cancellation_point()
        found = vectors.word_vectors(passage.forms[first : first + _CHUNK])
        if first == 0:
            means = np.zeros((len(passage.lengths), found.shape[1]), np.float32)
        table = np.ascontiguousarray(found, np.float32)
        _add_shares(means, table, first, passage.running_forms, passage.lengths)
    return means


@kernel
def _add_shares(
    means: FloatArray, table: FloatArray, offset: int, forms: IntArray, lengths: IntArray
) -> None:
    """Add to each sentence's mean those of its words that `table` holds, from form `offset` on."""
    first = 0
    for sentence in range(len(lengths)):
        share, mean = np.float32(1 / lengths[sentence]), means[sentence]
        for form in forms[first : first + lengths[sentence]]:
            if offset <= form < offset + len(table):
                vector = table[form - offset]
                for axis in range(len(mean)):
                    mean[axis] += vector[axis] * share
        first += lengths[sentence]


def word_tree(graph: WordGraph) -> Tree:
    return greedy_word_tree(graph.incidence, len(graph.degrees), int(graph.degrees.argmax()))


def _describe(passage: Passage, vectors: WordVectors, with_tree: bool) -> dict[str, Any]:
    count = passage.vertex_count
    result: dict[str, Any] = dict.fromkeys(_MEASURES) | {
        "words": count,
        "sentences": passage.sentences,
        "components": count,
        "language": passage.language,
        "tokens": passage.tokens,
        "reason": _UNSPACED if passage.unspaced else _NO_WORDS,
    }
    if passage.unspaced:
        result |= dict.fromkeys(("words", "sentences", "components", "tokens"))
    if with_tree:
        result["tree"] = None
    if count < 2:
        return result
    graph = graph_of(passage)
    tree = word_tree(graph)
    pairs, _ = count_hops(graph.incidence, np.arange(count), 2, count)
    degrees = np.sort(graph.degrees)
    values = (
        *_sentence_features(passage, vectors),
        *_word_features(graph, tree),
        *hop_indices(pairs),
        int(degrees[(count - 1) // 2] + degrees[count // 2]) / 2,
    )
    result.update(zip(_MEASURES, values, strict=True), components=graph.components)
    result["reason"] = _ONE_SENTENCE if result["sentence_detour"] is None else None
    if with_tree:
        labels = passage.labels()
        result["tree"] = {
            "words": [labels[vertex] for vertex in tree.vertices.tolist()],
            "parents": [None, *tree.parents[1:].tolist()],
        }
    return result


def _word_features(graph: WordGraph, greedy: Tree) -> tuple[float, float]:
    count = len(graph.degrees)
    spanning = first_spanning_tree(graph.incidence, count)
    return (
        normalised(tree_wiener_index(greedy), count),
        normalised(tree_wiener_index(spanning), count),
    )


def _sentence_features(passage: Passage, vectors: WordVectors) -> tuple[float | None, float | None]:
    if len(passage.lengths) < 2:
        return None, None
    points = sentence_vectors(passage, vectors)
    distances = pair_distances(points)
    straight = distances.wiener_index
    if not np.isfinite(straight):
        return None, None
    if straight == 0:
        return 0.0, None
    wiener = tree_wiener_index(greedy_point_tree(points, distances))
    # No path is shorter than the straight one, whatever float32 rounds to.
    return normalised(wiener, len(points)), max(wiener / straight, 1.0)
