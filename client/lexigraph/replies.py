"""The shapes of replies, for type checkers and editors. A reply may hold more fields."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Generic, Literal, NotRequired, TypedDict, TypeVar

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Result = TypeVar("Result")


class Results(TypedDict, Generic[Result]):
    # The version that answered, as "name@3".
    model: str
    results: list[Result]


class Embedded(TypedDict):
    model: str
    vectors: NDArray[np.float32]


class Encoded(Embedded):
    dimensions: int
    inexact: list[int]


class Decoded(TypedDict):
    model: str
    words: list[str | None]
    similarities: list[float | None]


class ScoredWord(TypedDict):
    word: str
    score: float


class WienerFeatures(TypedDict):
    sentence_wiener: float | None
    sentence_detour: float | None
    word_wiener: float | None
    word_mst_wiener: float | None
    wiener_index: float | None
    harary_index: float | None
    median_degree: float | None
    words: int
    tokens: int
    sentences: int
    components: int | None
    language: str | None
    reason: str | None


class Tree(TypedDict):
    edges: list[list[Any]]
    wiener_index: float


class GraphIndices(TypedDict):
    vertices: int
    wiener_index: float | None
    normalized: float | None
    harary_index: float | None
    greedy_tree: NotRequired[Tree]
    best_tree: NotRequired[Tree]
    minimum_spanning_tree: NotRequired[Tree]


class Classification(TypedDict):
    label: str | None
    probabilities: dict[str, float] | None
    evidence: list[dict[str, Any]] | None
    reason: str | None


class Verification(TypedDict):
    verdict: Literal["same", "different", "undecided"]
    probability: float | None
    evidence: list[dict[str, Any]] | None
    reason: str | None


class RankedAuthor(TypedDict):
    author: str
    probability: float


class Attribution(TypedDict):
    author: str | None
    ranking: list[RankedAuthor]
    reason: str | None


class Clusters(TypedDict):
    model: str
    groups: list[int]
    linkage: list[list[float]]
    reasons: list[str | None]


class Segments(TypedDict):
    model: str
    segments: list[list[str]]


class Step(TypedDict):
    letter: str
    cell: list[int] | None
    pattern: str | None


class PatternGraph(TypedDict):
    model: str
    nodes: list[dict[str, Any]]
    edges: list[dict[str, Any]]


class StateScores(TypedDict):
    state: str | None
    scores: dict[str, float] | None
    strength: float | None


class Model(TypedDict):
    id: str
    task: str
    versions: list[dict[str, Any]]
    aliases: dict[str, int]


class Dataset(TypedDict):
    id: str
    rows: int
    columns: list[str]
    filename: str
    preview: list[dict[str, str]]


class Job(TypedDict):
    id: str
    kind: str
    task: str
    name: str | None
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    progress: float
    message: str | None
    live: dict[str, Any]
    attempts: int
    model: str | None
    metrics: dict[str, Any] | None
    error: str | None


class Key(TypedDict):
    id: str
    name: str
    scope: Literal["admin", "inference"]
    # Only in the reply that makes it.
    key: NotRequired[str]
