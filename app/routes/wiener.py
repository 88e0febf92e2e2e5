"""The Wiener features of texts, and the Wiener index of any graph."""

from typing import Annotated, Literal, Self

from fastapi import Response
from pydantic import Field, SkipValidation, StrictFloat, model_validator

from app.routes.context import Context, inference_router, reply
from app.routes.schemas import ModelRequest, Schema, Texts, examples
from models.choice import Choice
from models.wiener.features import WordVectors, text_features
from models.wiener.graphs import describe_edges, describe_points
from models.wiener.picture import draw_notice, draw_tree

router = inference_router("wiener")

_STORY = (
    "The harbour reopened on Monday. Ferries had waited outside the harbour since the storm. "
    "The storm also closed two roads. Schools stay shut."
)

Vertex = int | str
# Checked as arrays by `read_edges`, which is faster and names the fault.
Edge = SkipValidation[tuple[Vertex, Vertex] | tuple[Vertex, Vertex, float]]
Point = Annotated[list[StrictFloat], Field(min_length=1, fail_fast=True)]


class FeaturesRequest(ModelRequest):
    model_config = examples({"texts": [_STORY]})
    texts: Texts
    tree: bool = Field(default=False, description="Add each text's greedy word tree.")
    format: Literal["json", "svg"] = Field(
        default="json", description="`svg` draws the word tree of one text."
    )

    @model_validator(mode="after")
    def _one_text_a_picture(self) -> Self:
        if self.format == "svg" and len(self.texts) != 1:
            raise ValueError(f'format "svg" draws one text, and `texts` has {len(self.texts)}')
        return self


class WordTree(Schema):
    words: list[str] = Field(description="The root first; each stem as it first appeared.")
    parents: list[int | None] = Field(description="Each word's parent, as a position in `words`.")


class Features(Schema):
    sentence_wiener: float | None = Field(description="x1: of the sentences' greedy tree.")
    sentence_detour: float | None = Field(description="x2: its paths over the straight ones.")
    word_wiener: float | None = Field(description="x3: of the word graph's greedy tree.")
    word_mst_wiener: float | None = Field(description="x4: of its minimum spanning tree.")
    wiener_index: int | None
    harary_index: float | None
    median_degree: float | None
    words: int | None = Field(description="Vertices: distinct stems, without stop words.")
    sentences: int | None
    components: int | None = Field(description="Of the word graph, before they are chained.")
    language: str | None
    tokens: int | None = Field(description="Running words, stop words included.")
    reason: str | None = Field(description="Why some values are null.")
    tree: WordTree | None = None


class FeaturesReply(Schema):
    model: str
    results: list[Features]


class GraphRequest(Schema):
    model_config = examples(
        {"edges": [["a", "b", 2], ["b", "c", 1], ["c", "d", 1.5], ["d", "a", 3]]},
        {"edges": [[0, 1], [1, 2], [2, 0]], "trees": False},
        {"edges": [[0, 1], [1, 2], [1, 3]], "trees": False},
        {"points": [[0, 0], [1, 0], [0, 2], [3, 3]]},
    )
    edges: Annotated[list[Edge], Field(min_length=1)] | None = Field(
        default=None, description="Of a connected, undirected graph. A weight left out is 1."
    )
    points: Annotated[list[Point], Field(min_length=2, fail_fast=True)] | None = Field(
        default=None, description="All are joined, by their Euclidean distances."
    )
    trees: bool = Field(default=True, description="Also build the three spanning trees.")

    @model_validator(mode="after")
    def _edges_or_points(self) -> Self:
        if (self.edges is None) == (self.points is None):
            raise ValueError("give either `edges` or `points`")
        return self


class SpanningTree(Schema):
    edges: list[tuple[Vertex, Vertex, float]] = Field(description="[parent, child, weight]")
    wiener_index: float


class GraphReply(Schema):
    vertices: int
    wiener_index: float
    normalized: float = Field(description="The Wiener index over (vertices - 1)².")
    harary_index: float | None = Field(description="Null if two vertices are at distance zero.")
    greedy_tree: SpanningTree | None = None
    best_tree: SpanningTree | None = None
    minimum_spanning_tree: SpanningTree | None = None


@router.post(
    "/features", response_model=FeaturesReply, responses={200: {"content": {"image/svg+xml": {}}}}
)
async def features(body: FeaturesRequest, context: Context) -> Response:
    """Measure how closely each text's words and sentences hang together."""
    choice = await context.choose("vectors", body.model, body.language)
    seconds_per_word = 1.5e-6 + choice.only.model.seconds_per_word
    seconds = sum(1e-4 + len(text) / 6 * seconds_per_word for text in body.texts)
    if body.format == "svg":
        return await context.run(seconds + 0.02, _picture, choice, body.texts)
    return await context.run(seconds, _features, choice, body.texts, body.tree)


@router.post("/graph", response_model=GraphReply)
async def graph(body: GraphRequest, context: Context) -> Response:
    """Give a graph's Wiener and Harary indices, and spanning trees of low Wiener index."""
    if body.points:
        size = len(body.points) * (len(body.points) + len(body.points[0]))
    else:
        size = len(body.edges or ())
    # At worst a path, or as many tree searches as there are vertices.
    seconds = size * 1e-6 + size**2 * (3e-7 if body.trees else 1e-8)
    return await context.run(seconds, _graph, body)


def _features(choice: Choice[WordVectors], texts: list[str], trees: bool) -> Response:
    results = text_features(texts, choice.only.model, choice.language, trees)
    return reply({"model": choice.only.reference, "results": results})


def _picture(choice: Choice[WordVectors], texts: list[str]) -> Response:
    [result] = text_features(texts, choice.only.model, choice.language, trees=True)
    svg = draw_tree(**result["tree"]) if result["tree"] else draw_notice(result["reason"])
    return Response(svg, media_type="image/svg+xml")


def _graph(body: GraphRequest) -> Response:
    if body.points:
        return reply(describe_points(body.points, body.trees))
    return reply(describe_edges(body.edges or [], body.trees))
