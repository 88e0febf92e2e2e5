"""The Wiener features of texts, and the Wiener index of any graph."""

from operator import length_hint
from typing import Annotated, ClassVar, Literal, NotRequired, Self, cast

from pydantic import (
    Field,
    SkipValidation,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)
from typing_extensions import TypedDict

from models.choice import Choice
from models.operation import SVG, Batch, Document, Operation
from models.schemas import ModelRequest, Schema, Texts, examples
from models.svg import draw_notice
from models.wiener.edge_lists import EdgeList, Vertex
from models.wiener.features import WordVectors, text_features
from models.wiener.graphs import GraphReply, describe_edges, describe_points
from models.wiener.picture import draw_tree

_STORY = (
    "The harbour reopened on Monday. Ferries had waited outside the harbour since the storm. "
    "The storm also closed two roads. Schools stay shut."
)

# Checked as arrays by `read_edges` and `read_points`, which copy less and name the fault.
Edge = SkipValidation[tuple[Vertex, Vertex] | tuple[Vertex, Vertex, float]]
Point = SkipValidation[Annotated[list[float], Field(min_length=1)]]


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


class WordTree(TypedDict):
    words: Annotated[
        list[str], Field(description="The root first; each stem as it first appeared.")
    ]
    parents: Annotated[
        list[int | None], Field(description="Each word's parent, as a position in `words`.")
    ]


class Features(TypedDict):
    sentence_wiener: Annotated[
        float | None, Field(description="x1: of the sentences' greedy tree.")
    ]
    sentence_detour: Annotated[
        float | None, Field(description="x2: its paths over the straight ones.")
    ]
    word_wiener: Annotated[float | None, Field(description="x3: of the word graph's greedy tree.")]
    word_mst_wiener: Annotated[float | None, Field(description="x4: of its minimum spanning tree.")]
    wiener_index: int | None
    harary_index: float | None
    median_degree: float | None
    words: Annotated[int | None, Field(description="Vertices: distinct stems, without stop words.")]
    sentences: int | None
    components: Annotated[
        int | None, Field(description="Of the word graph, before they are chained.")
    ]
    language: str | None
    tokens: Annotated[int | None, Field(description="Running words, stop words included.")]
    reason: Annotated[str | None, Field(description="Why some values are null.")]
    tree: NotRequired[WordTree | None]


class FeaturesReply(TypedDict):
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
    points: Annotated[list[Point], Field(min_length=2)] | None = Field(
        default=None, description="All are joined, by their Euclidean distances."
    )
    trees: bool = Field(default=True, description="Also build the three spanning trees.")

    containers: ClassVar = {"edges": EdgeList}

    @field_validator("edges", mode="wrap")
    @classmethod
    def _unless_gathered(cls, edges: object, validate: ValidatorFunctionWrapHandler) -> object:
        return edges if isinstance(edges, EdgeList) else validate(edges)

    @model_validator(mode="after")
    def _edges_or_points(self) -> Self:
        if (self.edges is None) == (self.points is None):
            raise ValueError("give either `edges` or `points`")
        return self


def features(request: FeaturesRequest, choice: Choice[WordVectors]) -> FeaturesReply | Document:
    """Measure how closely each text's words and sentences hang together."""
    drawn = request.format == "svg"
    results = text_features(
        request.texts, choice.only.model, choice.language, request.tree or drawn
    )
    if not drawn:
        return {"model": choice.only.reference, "results": cast(list[Features], results)}
    tree = results[0]["tree"]
    return Document(draw_tree(**tree) if tree else draw_notice(results[0]["reason"]), SVG)


def graph(request: GraphRequest, _: Choice[None]) -> GraphReply:
    """Give a graph's Wiener and Harary indices, and spanning trees of low Wiener index."""
    if request.points:
        return describe_points(request.points, request.trees)
    return describe_edges(request.edges or [], request.trees)


def _features_cost(request: FeaturesRequest, choice: Choice[WordVectors]) -> float:
    per_word = 1.5e-6 + choice.only.model.seconds_per_word
    drawing = 0.02 if request.format == "svg" else 0
    return drawing + sum(1e-4 + len(text) / 6 * per_word for text in request.texts)


def _graph_cost(request: GraphRequest, _: Choice[None]) -> float:
    if request.points:
        size = len(request.points) * (len(request.points) + length_hint(request.points[0]))
    else:
        size = len(request.edges or ())
    # At worst a path, or as many tree searches as there are vertices.
    return size * 1e-6 + size**2 * (3e-7 if request.trees else 1e-8)


OPERATIONS = (
    Operation(
        "wiener/features",
        FeaturesRequest,
        FeaturesReply,
        features,
        _features_cost,
        tasks=("vectors",),
        items="texts",
        batch=Batch("texts", (("text",),)),
        media_types=(SVG,),
    ),
    Operation("wiener/graph", GraphRequest, GraphReply, graph, _graph_cost),
)
