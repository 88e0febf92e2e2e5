"""The shapes of replies, for type checkers and editors. A reply may hold more fields.

`python scripts/reply_types.py` writes this file from the OpenAPI document. Do not edit it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, NotRequired, TypedDict

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Analysis(TypedDict):
    polarity: float | None
    states: dict[str, float] | None
    spans: list[Span] | None
    reason: str | None


class Attribution(TypedDict):
    author: str | None
    stranger: float | None
    ranking: list[Candidate]
    evidence: list[AuthorHabit] | None
    reason: str | None


class Audit(TypedDict):
    key: str
    key_name: str
    request_id: str
    action: str
    subject: dict[str, Any]
    created: int


class AuthorHabit(TypedDict):
    habit: str
    kind: Literal["shared", "differs"]
    known_rate: float
    questioned_rate: float
    weight: float
    usual_rate: float


class AuthorshipAttributeReply(TypedDict):
    model: str
    collection: str | None
    results: list[Attribution]


class AuthorshipChangesReply(TypedDict):
    model: str
    collection: str | None
    results: list[Division]


class AuthorshipClusterReply(TypedDict):
    model: str
    groups: list[int]
    linkage: list[list[float]]
    probabilities: list[list[float]]
    points: list[list[float]]
    models: list[str | None]
    reasons: list[str | None]


class AuthorshipVerifyReply(TypedDict):
    model: str
    results: list[Verification]


class Candidate(TypedDict):
    author: str
    probability: float


class Classification(TypedDict):
    label: str | None
    probabilities: dict[str, float] | None
    evidence: list[Evidence] | None
    reason: str | None
    score: NotRequired[float | None]
    labels: NotRequired[list[str] | None]


class Correction(TypedDict):
    text: str
    edits: list[Edit]


class Dataset(TypedDict):
    id: str
    filename: str
    rows: int
    columns: list[str]
    preview: list[dict[str, str]]
    sheet: str | None
    sheets: list[str]
    warnings: list[str]
    created: int


class Division(TypedDict):
    segments: list[HandSegment]
    model: str | None
    reason: str | None


class DocumentsExtractReply(TypedDict):
    text: str
    title: str | None
    format: Literal["docx", "odt", "epub", "pdf", "html", "markdown", "tei", "text"]


class Edge(TypedDict):
    source: int
    target: int
    weight: float


class Edit(TypedDict):
    start: int
    end: int
    original: str
    replacement: str
    probability: float


class Embedding(TypedDict):
    object: Literal["embedding"]
    index: int
    embedding: list[float] | str


class EmbeddingsReply(TypedDict):
    object: Literal["list"]
    model: str
    data: list[Embedding]
    usage: Usage


class Evaluation(TypedDict):
    job: str
    dataset: str
    dataset_hash: str
    metrics: dict[str, Any]
    created: int


class Evidence(TypedDict):
    text: str | None
    start: int | None
    end: int | None
    feature: str | None
    weight: float
    label: str


class Features(TypedDict):
    sentence_wiener: float | None
    sentence_detour: float | None
    word_wiener: float | None
    word_mst_wiener: float | None
    wiener_index: int | None
    harary_index: float | None
    median_degree: float | None
    words: int | None
    sentences: int | None
    components: int | None
    language: str | None
    tokens: int | None
    reason: str | None
    tree: NotRequired[WordTree | None]


class Habit(TypedDict):
    habit: str
    kind: Literal["shared", "differs"]
    known_rate: float
    questioned_rate: float
    weight: float


class HandSegment(TypedDict):
    start: int
    end: int
    words: int
    group: int
    author: str | None
    probability: float | None
    change: float | None
    stranger: float | None


class Import(TypedDict):
    id: str
    object: NotRequired[Literal["model"]]
    created: int
    owned_by: str
    name: str
    task: str
    starter: bool
    versions: list[Version]
    aliases: dict[str, int]
    model: str


class InformativenessClassifyReply(TypedDict):
    model: str
    results: list[Classification]


class Job(TypedDict):
    id: str
    kind: str
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    task: str
    name: str | None
    method: str | None
    operation: str | None
    options: dict[str, Any]
    dataset: str | None
    queue: str | None
    progress: float
    live: dict[str, Any]
    attempts: int
    model: str | None
    metrics: dict[str, Any] | None
    error: str | None
    created: int
    finished: int | None
    message: str | None


class Key(TypedDict):
    id: str
    name: str
    scope: str
    requests_per_minute: int | None
    models: list[str] | None
    created: int


class LexiconAnalyzeReply(TypedDict):
    model: str
    results: list[Analysis]


class LexiconExpandReply(TypedDict):
    model: str
    vocabulary: str | None
    results: list[Ranked] | None
    reason: str | None


class LexiconScoreReply(TypedDict):
    model: str
    results: list[Scored]


class Method(TypedDict):
    name: str
    columns: list[list[str]]
    optional_columns: list[str]
    options: dict[str, Any]
    gains_from_gpu: bool
    takes_validation: bool


class Model(TypedDict):
    id: str
    object: NotRequired[Literal["model"]]
    created: int
    owned_by: str
    name: str
    task: str
    starter: bool
    versions: list[Version]
    aliases: dict[str, int]


class NewKey(TypedDict):
    id: str
    name: str
    scope: str
    requests_per_minute: int | None
    models: list[str] | None
    created: int
    key: str


class Node(TypedDict):
    id: int
    pattern: str
    count: int


class PatternsGraphReply(TypedDict):
    model: str | None
    nodes: list[Node] | None
    edges: list[Edge] | None
    reason: str | None


class PatternsSegmentReply(TypedDict):
    models: list[str | None]
    reasons: list[str | None]
    model: str | None
    segments: list[list[str] | None]


class PatternsTraceReply(TypedDict):
    models: list[str | None]
    reasons: list[str | None]
    model: str | None
    results: list[list[Step] | None]


class Ranked(TypedDict):
    word: str
    score: float


class Scored(TypedDict):
    state: str | None
    scores: dict[str, float] | None
    strength: float | None
    reason: str | None


class SimilarWord(TypedDict):
    word: str
    score: float
    known: bool


class Span(TypedDict):
    start: int
    end: int
    state: str
    weight: float
    negated: bool


class SpanningTree(TypedDict):
    edges: list[list[int | str | float]]
    wiener_index: float


class Step(TypedDict):
    letter: str
    cell: list[int] | None
    pattern: str | None


class Task(TypedDict):
    name: str
    summary: str
    methods: list[Method]
    evaluation_columns: list[list[str]] | None
    operations: dict[str, list[list[str]]]


class Usage(TypedDict):
    prompt_tokens: int
    total_tokens: int


class Verification(TypedDict):
    verdict: Literal["same", "different", "undecided"]
    probability: float | None
    log_likelihood_ratio: float | None
    evidence: list[Habit] | None
    reason: str | None
    model: str | None
    known_words: int
    questioned_words: int
    shared_words: int


class Version(TypedDict):
    version: int
    method: str
    options: dict[str, Any]
    metrics: dict[str, Any]
    evaluations: list[Evaluation]
    dataset_hash: str | None
    seed: int | None
    vectors: str | None
    sha256: str
    size: int
    credit: list[str]
    created: int


class WienerFeaturesReply(TypedDict):
    model: str
    results: list[Features]


class WienerGraphReply(TypedDict):
    vertices: int
    wiener_index: float
    normalized: float
    harary_index: float | None
    greedy_tree: NotRequired[SpanningTree | None]
    best_tree: NotRequired[SpanningTree | None]
    minimum_spanning_tree: NotRequired[SpanningTree | None]


class WordTree(TypedDict):
    words: list[str]
    parents: list[int | None]


class WordsCorrectReply(TypedDict):
    models: list[str | None]
    reasons: list[str | None]
    model: str
    results: list[Correction | None]


class WordsDecodeReply(TypedDict):
    model: str
    words: list[str | None]
    similarities: list[float]


class WordsEncodeReply(TypedDict):
    model: str
    dimensions: int
    vectors: NDArray[np.float32]
    inexact: list[int]


class WordsSimilarReply(TypedDict):
    models: list[str | None]
    reasons: list[str | None]
    model: str
    results: list[list[SimilarWord] | None]
