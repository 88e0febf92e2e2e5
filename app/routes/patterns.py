"""Morphemes, the map's path through a word, and the graph of patterns."""

from typing import Annotated, Any, Literal

from fastapi import Query, Response
from pydantic import Field

from app.routes.context import Context, inference_router, reply
from app.routes.schemas import ModelRequest, Schema, Words, example
from models.choice import Versioned
from models.errors import TooLargeError
from models.patterns import answers
from models.patterns.model import PatternModel
from models.patterns.picture import draw

router = inference_router("patterns")

# Tracing runs the whole map for each letter: this many take a few seconds.
MOST_TRACED_CHARACTERS = 50_000


class SegmentRequest(ModelRequest):
    model_config = example(words=["Unkindly", "переписывать", "кітаптарымыз"])
    words: Words


class TraceRequest(ModelRequest):
    model_config = example(words=["with", "болды"])
    words: Words


class GraphQuery(ModelRequest):
    threshold: float = Field(default=0.3, ge=0, le=1, description="Lighter edges are dropped.")
    format: Literal["json", "svg", "pajek"] = "json"


class WordsReply(Schema):
    model: str | None = Field(description="The first model that answered.")
    models: list[str | None] = Field(description="For each word; null where no starter reads it.")


class SegmentReply(WordsReply):
    segments: list[list[str]] = Field(description="For each word, parts that join to it.")


class Step(Schema):
    letter: str
    cell: tuple[int, int] | None = Field(description="The winner's row and column.")
    pattern: str | None


class TraceReply(WordsReply):
    results: list[list[Step]] = Field(description="For each word, a step for each character.")


class Node(Schema):
    id: int
    pattern: str
    count: int = Field(description="Letters of the training text that its cells win.")


class Edge(Schema):
    source: int
    target: int
    weight: float = Field(description="The share of the target's count that follows the source.")


class GraphReply(Schema):
    model: str
    nodes: list[Node]
    edges: list[Edge]


@router.post("/segment", response_model=SegmentReply)
async def segment(body: SegmentRequest, context: Context) -> Response:
    """Cut words into prefixes, stems and endings."""
    choice = await context.choose("patterns", body.model, body.language)
    answers.chosen_model(choice)
    seconds = 1e-6 * sum(map(len, body.words))
    found = await context.merge(seconds, answers.segment, choice, body.words)
    return await context.run(seconds / 10, _words_reply, choice.pick(None), "segments", found)


@router.post("/trace", response_model=TraceReply)
async def trace(body: TraceRequest, context: Context) -> Response:
    """Show which cell of the map wins at each letter, and that cell's pattern."""
    choice = await context.choose("patterns", body.model, body.language)
    answers.chosen_model(choice)
    characters = sum(map(len, body.words))
    if characters > MOST_TRACED_CHARACTERS:
        raise TooLargeError(
            f"words: they have {characters} characters, and one request can trace "
            f"{MOST_TRACED_CHARACTERS}. Send fewer, or run a batch."
        )
    found = await context.merge(2e-3 + 4e-5 * characters, answers.trace, choice, body.words)
    return await context.run(2e-7 * characters, _words_reply, choice.pick(None), "results", found)


@router.get(
    "/graph",
    response_model=GraphReply,
    responses={200: {"content": {"image/svg+xml": {}, "text/plain": {}}}},
)
async def pattern_graph(query: Annotated[GraphQuery, Query()], context: Context) -> Response:
    """Give the patterns and what follows what, as JSON, a picture or a Pajek file.

    With no `model` and no `language`, it is the English starter's.
    """
    choice = await context.choose("patterns", query.model, query.language or "en")
    return await context.run(0.02, _graph_reply, answers.chosen_model(choice), query)


def _words_reply(
    chosen: Versioned[Any] | None, field: str, found: list[answers.Answer]
) -> Response:
    models = [model for model, _ in found]
    first = chosen.reference if chosen else next(filter(None, models), None)
    return reply({"model": first, "models": models, field: [result for _, result in found]})


def _graph_reply(chosen: Versioned[PatternModel], query: GraphQuery) -> Response:
    kept = chosen.model.graph.above(query.threshold)
    if query.format == "json":
        return reply({"model": chosen.reference, **kept.to_json()})
    headers = {"Lexigraph-Model": chosen.reference}
    if query.format == "pajek":
        return Response(kept.to_pajek(), headers=headers, media_type="text/plain")
    picture = draw(chosen.model.statistics, kept, query.threshold)
    return Response(picture, headers=headers, media_type="image/svg+xml")
