"""Verify and cluster texts by their authors' style."""

from dataclasses import replace
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
import orjson
from pydantic import Field, field_validator, model_validator
from typing_extensions import TypedDict

from models.arrays import FloatArray
from models.authorship.backgrounds import MIN_BACKGROUND_TEXTS, BackgroundSource, BackgroundTexts
from models.authorship.clustering import MOST_TEXTS, UNRELATED_LOG_ODDS, cluster
from models.authorship.dendrogram import draw_dendrogram
from models.authorship.figures import without_paths
from models.authorship.odds import probability
from models.authorship.samples import FERRY_HOUSE, NIGHT_SHIFT, ORGANIST
from models.authorship.stylometric.model import Stylometric
from models.authorship.text_map import draw_map, map_points
from models.authorship.verification import Verification, verify
from models.choice import Choice
from models.errors import InputError, TooLargeError
from models.limits import limits
from models.operation import SVG, Batch, Document, Operation, to_json
from models.schemas import ModelRequest, Reference, Schema, Text, Texts, Words, example

_CHARACTERS_PER_WORD = 6
_SECONDS_PER_TEXT = 7e-4
# Of one that is remembered. Counting more would cut a request into parts that each hash it again.
_BACKGROUND_SECONDS = 3e-3
# An `a2d` model trains a network for each pair, in about half a second.
_MAX_A2D_PAIRS = 200

KnownTexts = Annotated[Texts, Field(min_length=1)]
Labelled = TypeVar("Labelled", bound=Any)


class BackgroundRequest(ModelRequest):
    background: Annotated[Texts, Field(min_length=MIN_BACKGROUND_TEXTS)] | Reference | None = Field(
        default=None,
        description="Texts of the same kind by many other people, with no labels, or the name of a "
        "`collection`. They sharpen the answer, and give one in languages that have no starter.",
    )

    @field_validator("background", mode="before")
    @classmethod
    def _enough_texts(cls, background: Any) -> Any:
        """Pydantic would name a fault for each side of the union."""
        if isinstance(background, list) and len(background) < MIN_BACKGROUND_TEXTS:
            raise ValueError(
                f"Send at least {MIN_BACKGROUND_TEXTS} texts of the same kind by other people, "
                f"not {len(background)}"
            )
        return background

    @property
    def background_texts(self) -> list[str]:
        return self.background if isinstance(self.background, list) else []

    def background_source(self, choice: Choice[Any]) -> BackgroundSource | None:
        if isinstance(self.background, str):
            return choice.others["background"].only.model
        return BackgroundTexts(self.background) if self.background else None


def one_label_a_text(request: Labelled) -> Labelled:
    if request.labels is not None and len(request.labels) != len(request.texts):
        raise ValueError(f"there are {len(request.labels)} labels for {len(request.texts)} texts")
    return request


class Pair(Schema):
    known: KnownTexts = Field(description="Texts by one author.")
    questioned: Text


class VerifyRequest(BackgroundRequest):
    model_config = example(pairs=[{"known": [FERRY_HOUSE], "questioned": ORGANIST}], explain=True)
    pairs: list[Pair] = Field(max_length=limits().max_batch_texts, fail_fast=True)
    explain: bool = Field(default=False, description="Add the habits that counted most.")


class VerifyReply(TypedDict):
    model: str
    results: list[Verification]


class ClusterRequest(BackgroundRequest):
    model_config = example(texts=[FERRY_HOUSE, NIGHT_SHIFT, ORGANIST])
    texts: list[Text] = Field(max_length=MOST_TEXTS, fail_fast=True)
    format: Literal["json", "svg"] = Field(default="json", description="`svg` draws the `picture`.")
    picture: Literal["dendrogram", "map"] = "dendrogram"
    labels: Words | None = Field(default=None, description="The texts' names in the drawing.")
    _one_label_a_text = model_validator(mode="after")(one_label_a_text)


class ClusterReply(TypedDict):
    model: str
    groups: Annotated[
        list[int], Field(description="Numbered from 0, in order of first appearance.")
    ]
    linkage: Annotated[
        list[list[float]],
        Field(description="As SciPy's; a distance is 1 minus the probability of one author."),
    ]
    probabilities: Annotated[
        list[list[float]],
        Field(description="Of one author, for every pair; 0 where no one model reads both."),
    ]
    points: Annotated[
        list[list[float]], Field(description="Two coordinates a text; like texts are near.")
    ]
    models: list[str | None]
    reasons: Annotated[
        list[str | None], Field(description="Why a text could not be placed, and is alone.")
    ]


def verify_pairs(request: VerifyRequest, choice: Choice[Any]) -> VerifyReply:
    """Say whether each questioned text is by the author of the known texts."""
    choice = pinned_choice(choice)
    background = request.background_source(choice)
    results = [
        verify(choice, pair.known, pair.questioned, request.explain, background)
        for pair in request.pairs
    ]
    return {"model": choice.asked, "results": results}


def cluster_texts(request: ClusterRequest, choice: Choice[Stylometric]) -> ClusterReply | Document:
    """Group texts by author, or draw their dendrogram or map."""
    choice = pinned_choice(choice)
    found = cluster(choice, request.texts, request.background_source(choice))
    log_odds, groups, reasons = found["log_odds"], found["groups"], found["reasons"]
    if request.format == "json":
        return {
            "model": choice.asked,
            "groups": groups,
            "linkage": found["linkage"],
            "probabilities": _probabilities(log_odds),
            "points": map_points(log_odds).tolist(),
            "models": found["models"],
            "reasons": reasons,
        }
    labels = without_paths(request.labels or [f"text {row}" for row in range(len(request.texts))])
    if request.picture == "map":
        return Document(draw_map(map_points(log_odds), groups, labels, reasons), SVG)
    tree = draw_dendrogram(found["linkage"], groups, labels, found["confident"], reasons)
    return Document(tree, SVG)


def _probabilities(log_odds: FloatArray) -> list[Any]:
    """Write a row at a time, since orjson holds the GIL while it writes."""
    rows = []
    for row, own in enumerate(log_odds):
        chances = np.where(own > UNRELATED_LOG_ODDS, probability(own), 0)
        chances[row] = 1
        rows.append(orjson.Fragment(to_json(chances.round(6))))
    return rows


def pinned_choice(choice: Choice[Any]) -> Choice[Any]:
    """A collection holds styles in one model, which must then read the request's texts too."""
    for field, other in choice.others.items():
        if stored := other.named:
            assert stored.base
            if choice.named and choice.named.reference != stored.base.reference:
                raise InputError(
                    f'{field}: "{stored.reference}" holds the styles of {stored.base.reference}, '
                    f"and cannot be used with {choice.named.reference}."
                )
            choice = replace(choice, named=stored.base)
    return choice


def _is_stylometric(choice: Choice[Any]) -> bool:
    return choice.named is None or isinstance(choice.named.model, Stylometric)


def check_stylometric(request: ModelRequest, choice: Choice[Any]) -> None:
    if not _is_stylometric(pinned_choice(choice)):
        raise InputError(
            f'model: "{choice.only.reference}" is an a2d model, which only verifies. '
            "Use a stylometric one."
        )


def check_background(request: BackgroundRequest, choice: Choice[Any]) -> None:
    named = pinned_choice(choice).named
    if (
        request.background
        and named
        and not (_is_stylometric(choice) and named.model.background_odds)
    ):
        raise InputError(
            f'background: "{named.reference}" takes none. It needs a stylometric model that was '
            "trained by 0.2.0 or later, on authors enough to try one."
        )


def _check_cluster(request: ClusterRequest, choice: Choice[Any]) -> None:
    check_stylometric(request, choice)
    check_background(request, choice)


def _check_verify(request: VerifyRequest, choice: Choice[Any]) -> None:
    check_background(request, choice)
    if not _is_stylometric(choice) and len(request.pairs) > _MAX_A2D_PAIRS:
        raise TooLargeError(
            f"pairs: there are {len(request.pairs)}, and an a2d model takes {_MAX_A2D_PAIRS}."
        )


def reading_cost(choice: Choice[Any], *groups: list[str]) -> float:
    per_word = (choice.named.model if choice.named else Stylometric).seconds_per_word
    words = sum(sum(map(len, texts)) for texts in groups) / _CHARACTERS_PER_WORD
    return per_word * words + _SECONDS_PER_TEXT * sum(map(len, groups))


OPERATIONS = (
    Operation(
        "authorship/verify",
        VerifyRequest,
        VerifyReply,
        verify_pairs,
        cost=lambda request, choice: (
            reading_cost(choice, *([*pair.known, pair.questioned] for pair in request.pairs))
            + _BACKGROUND_SECONDS * bool(request.background)
        ),
        tasks=("authorship",),
        other_models={"background": "collection"},
        check=_check_verify,
        items="pairs",
        batch=Batch(
            "pairs",
            (("known", "questioned"),),
            lambda row: {"known": [row["known"]], "questioned": row["questioned"]},
        ),
    ),
    Operation(
        "authorship/cluster",
        ClusterRequest,
        ClusterReply,
        cluster_texts,
        cost=lambda request, choice: reading_cost(choice, request.texts, request.background_texts),
        tasks=("authorship",),
        other_models={"background": "collection"},
        check=_check_cluster,
        media_types=(SVG,),
    ),
)
