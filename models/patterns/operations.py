"""Morphemes, the map's path through a word, and the graph of patterns."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, cast

from pydantic import Field
from typing_extensions import TypedDict

from models.choice import Choice
from models.errors import TooLargeError
from models.operation import SVG, Batch, Document, Operation, by_item
from models.patterns.detection import detect_languages
from models.patterns.model import PatternModel
from models.patterns.picture import draw
from models.schemas import (
    WORD_COLUMNS,
    ModelRequest,
    PerItemReply,
    Words,
    example,
)
from models.svg import draw_notice

# Tracing runs the whole map for each letter: this many take a few seconds.
_MAX_TRACED_CHARACTERS = 50_000


class SegmentRequest(ModelRequest):
    model_config = example(words=["Unkindly", "rewriting"])
    words: Words


class TraceRequest(ModelRequest):
    model_config = example(words=["with", "walking"])
    words: Words


class GraphQuery(ModelRequest):
    threshold: float = Field(default=0.3, ge=0, le=1, description="Lighter edges are dropped.")
    format: Literal["json", "svg", "pajek"] = "json"


class PerWordReply(PerItemReply):
    model: Annotated[str | None, Field(description="The first model that answered.")]


class SegmentReply(PerWordReply):
    segments: Annotated[
        list[list[str] | None], Field(description="For each word, parts that join to it.")
    ]


class Step(TypedDict):
    letter: str
    cell: Annotated[tuple[int, int] | None, Field(description="The winner's row and column.")]
    pattern: str | None


class TraceReply(PerWordReply):
    results: Annotated[
        list[list[Step] | None], Field(description="For each word, a step for each character.")
    ]


class Node(TypedDict):
    id: int
    pattern: str
    count: Annotated[int, Field(description="Letters of the training text that its cells win.")]


class Edge(TypedDict):
    source: int
    target: int
    weight: Annotated[
        float, Field(description="The share of the target's count that follows the source.")
    ]


class PatternGraphReply(TypedDict):
    model: str | None
    nodes: list[Node] | None
    edges: list[Edge] | None
    reason: Annotated[str | None, Field(description="Why there is no graph.")]


def segment(request: SegmentRequest, choice: Choice[PatternModel]) -> SegmentReply:
    """Cut words into prefixes, stems and endings."""
    segments, named = _answer(
        choice, request.words, PatternModel.segment, lambda word: [word] if word else []
    )
    return {**named, "segments": segments}


def trace(request: TraceRequest, choice: Choice[PatternModel]) -> TraceReply:
    """Show which cell of the map wins at each letter, and that cell's pattern."""

    def unmapped(word: str) -> list[Step]:
        return [{"letter": letter, "cell": None, "pattern": None} for letter in word]

    steps, named = _answer(choice, request.words, PatternModel.trace, unmapped)
    return {**named, "results": steps}


def pattern_graph(query: GraphQuery, choice: Choice[PatternModel]) -> PatternGraphReply | Document:
    """Give the patterns and what follows what, as JSON, a picture or a Pajek file.

    With no `model` and no `language`, it is the English starter's.
    """
    if (picked := choice.pick("en")) is None:
        if query.format == "svg":
            return Document(draw_notice(choice.refusal()), SVG)
        return {"model": None, "nodes": None, "edges": None, "reason": choice.refusal()}
    kept = picked.model.graph.above(query.threshold)
    if query.format == "pajek":
        return Document(kept.to_pajek(), "text/plain", picked.reference)
    if query.format == "svg":
        return Document(draw(picked.model.statistics, kept, query.threshold), SVG, picked.reference)
    return cast(PatternGraphReply, {"model": picked.reference, **kept.to_json(), "reason": None})


def _answer(
    choice: Choice[PatternModel],
    words: list[str],
    method: Callable[[PatternModel, list[str]], list[Any]],
    unread: Callable[[str], Any],
) -> tuple[list[Any], PerWordReply]:
    """A word that no starter reads, such as a number, gets `unread`; a language gets null."""
    results, models, reasons = choice.answer_each(words, detect_languages, method)
    if not choice.language and None in models:
        results = [
            result if model else unread(word)
            for word, result, model in zip(words, results, models, strict=True)
        ]
    asked = choice.asked if choice.pick() else None
    return results, {"model": asked, "models": models, "reasons": reasons}


def _check_trace(request: TraceRequest, _: Choice[PatternModel]) -> None:
    if (characters := sum(map(len, request.words))) > _MAX_TRACED_CHARACTERS:
        raise TooLargeError(
            f"words: they have {characters} characters, and one request can trace "
            f"{_MAX_TRACED_CHARACTERS}. Send fewer, or run a batch."
        )


OPERATIONS = (
    Operation(
        "patterns/segment",
        SegmentRequest,
        SegmentReply,
        segment,
        cost=lambda request, _: 1e-6 * sum(map(len, request.words)),
        tasks=("patterns",),
        items="words",
        batch=Batch(
            "words",
            WORD_COLUMNS,
            results=by_item(segments="segments", model="models", reason="reasons"),
        ),
    ),
    Operation(
        "patterns/trace",
        TraceRequest,
        TraceReply,
        trace,
        cost=lambda request, _: 2e-3 + 4e-5 * sum(map(len, request.words)),
        tasks=("patterns",),
        check=_check_trace,
        items="words",
        batch=Batch(
            "words",
            WORD_COLUMNS,
            results=by_item(trace="results", model="models", reason="reasons"),
        ),
    ),
    Operation(
        "patterns/graph",
        GraphQuery,
        PatternGraphReply,
        pattern_graph,
        cost=lambda *_: 0.02,
        tasks=("patterns",),
        http_method="GET",
        media_types=(SVG, "text/plain"),
        fast_path=False,
    ),
)
