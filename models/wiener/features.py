"""The paper's four features of a text, and the indices of its word graph."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

import numpy as np

from models.arrays import FloatArray
from models.choice import Choice
from models.errors import TooLargeError
from models.task import Row
from models.wiener.adjacency import normalised
from models.wiener.greedy import greedy_point_tree
from models.wiener.hops import count_hops, hop_indices
from models.wiener.passage import Passage, read_passage
from models.wiener.points import centroids, survey
from models.wiener.trees import Tree, tree_wiener_index
from models.wiener.word_graph import WordGraph, first_spanning_tree, greedy_word_tree, word_graph

# Time grows with the square of each.
MAX_WORDS = 100_000
MAX_SENTENCES = 60_000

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
        _describe(checked_passage(text, language, position), vectors, trees)
        for position, text in enumerate(texts)
    ]


def answer_rows(choice: Choice[WordVectors], rows: Sequence[Row]) -> list[dict[str, Any]]:
    return text_features((row["text"] for row in rows), choice.only.model, choice.language)


def paper_features(
    texts: Sequence[str], vectors: WordVectors, languages: Sequence[str | None] | None = None
) -> FloatArray:
    """Give x1 to x4, one row a text, with NaN where a text is too short to have one."""
    found = np.full((len(texts), 4), np.nan)
    for position, text in enumerate(texts):
        passage = checked_passage(text, languages[position] if languages else None, position)
        if passage.vertex_count < 2:
            continue
        if len(passage.content) == 1:
            # Both trees of a clique are stars.
            found[position, 2:] = 1.0
        else:
            graph = graph_of(passage)
            found[position] = (
                *_sentence_features(passage, vectors),
                *_word_features(graph, word_tree(graph)),
            )
    return found


def checked_passage(text: str, language: str | None, position: int) -> Passage:
    passage = read_passage(text, language)
    for found, limit, what in (
        (passage.vertex_count, MAX_WORDS, "distinct words"),
        (len(passage.content), MAX_SENTENCES, "sentences"),
    ):
        if found > limit:
            raise TooLargeError(
                f"texts[{position}] has {found:,} {what}, and the limit is {limit:,}. "
                "Send it in parts."
            )
    return passage


def graph_of(passage: Passage) -> WordGraph:
    words = np.array(passage.vertices)[passage.running_forms]
    return word_graph(passage.vertex_count, words, passage.lengths)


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
    if len(passage.content) < 2:
        return None, None
    table = np.ascontiguousarray(vectors.word_vectors(passage.forms), np.float32)
    points = centroids(table, passage.running_forms, passage.lengths)
    surveyed = survey(points)
    straight = surveyed.wiener_index
    if not np.isfinite(straight):
        return None, None
    if straight == 0:
        return 0.0, None
    wiener = tree_wiener_index(greedy_point_tree(points, surveyed))
    # No path is shorter than the straight one, whatever float32 rounds to.
    return normalised(wiener, len(points)), max(wiener / straight, 1.0)
