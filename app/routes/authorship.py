"""Verify, attribute and cluster texts by their authors' style."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from fastapi import Response
from pydantic import Field, model_validator

from app.routes.context import Context, inference_router, reply
from app.routes.schemas import ModelRequest, Schema, Text, Texts, Word, example
from app.settings import settings
from models.authorship.attribution import MOST_CANDIDATES, attribute
from models.authorship.clustering import MOST_TEXTS, cluster
from models.authorship.dendrogram import draw_dendrogram
from models.authorship.samples import FERRY_HOUSE, NIGHT_SHIFT, ORGANIST
from models.authorship.stylometric.model import Stylometric
from models.authorship.verification import verify
from models.choice import Choice
from models.errors import InputError, TooLargeError

router = inference_router("authorship")

_CHARACTERS_PER_WORD, _SECONDS_PER_TEXT = 6, 7e-4
# An `a2d` model trains a network for each pair, in about half a second.
_MOST_A2D_PAIRS = 200
# Every text ranks every candidate; this bounds the reply.
_MOST_RANKED = 300_000

KnownTexts = Annotated[Texts, Field(min_length=1)]


class Pair(Schema):
    known: KnownTexts = Field(description="Texts by one author.")
    questioned: Text


class VerifyRequest(ModelRequest):
    model_config = example(pairs=[{"known": [FERRY_HOUSE], "questioned": ORGANIST}], explain=True)
    pairs: list[Pair] = Field(max_length=settings().max_batch_texts, fail_fast=True)
    explain: bool = Field(default=False, description="Add the habits that counted most.")


class Habit(Schema):
    habit: str = Field(description="A word, a mark or two of them; 0 stands for any number.")
    kind: Literal["shared", "differs"]
    known_rate: float = Field(description="Uses in 1,000 words.")
    questioned_rate: float
    weight: float = Field(description="What it adds to the cosine of the two styles.")


class Verification(Schema):
    verdict: Literal["same", "different", "undecided"]
    probability: float | None = Field(description="Of one author, at even prior odds.")
    evidence: list[Habit] | None = Field(description="With `explain`; empty from an `a2d` model.")
    reason: str | None = Field(description="Why the verdict is `undecided`.")
    model: str | None
    known_words: int = Field(description="Words compared, without the shared passages.")
    questioned_words: int
    shared_words: int = Field(description="Words of the questioned text that a known text has too.")


class VerifyReply(Schema):
    model: str
    results: list[Verification]


class AttributeRequest(ModelRequest):
    model_config = example(
        candidates={"Harriet": [FERRY_HOUSE], "Dale": [NIGHT_SHIFT]}, texts=[ORGANIST]
    )
    candidates: dict[Word, KnownTexts] = Field(
        min_length=2,
        max_length=MOST_CANDIDATES,
        description="Each candidate's texts; keep separate works separate.",
    )
    texts: Texts


class Candidate(Schema):
    author: str
    probability: float = Field(description="Given that one of the candidates wrote the text.")


class Attribution(Schema):
    author: str | None = Field(description="Null when none of the candidates fits.")
    ranking: list[Candidate]
    reason: str | None = Field(description="Why `author` is null.")


class AttributeReply(Schema):
    model: str
    results: list[Attribution]


class ClusterRequest(ModelRequest):
    model_config = example(texts=[FERRY_HOUSE, NIGHT_SHIFT, ORGANIST])
    texts: list[Text] = Field(max_length=MOST_TEXTS, fail_fast=True)
    format: Literal["json", "svg"] = Field(default="json", description="`svg` draws the tree.")
    labels: list[Word] | None = Field(default=None, description="The texts' names in the drawing.")

    @model_validator(mode="after")
    def _one_label_a_text(self) -> Self:
        if self.labels is not None and len(self.labels) != len(self.texts):
            raise ValueError(f"there are {len(self.labels)} labels for {len(self.texts)} texts")
        return self


class ClusterReply(Schema):
    model: str
    groups: list[int] = Field(description="Numbered from 0, in order of first appearance.")
    linkage: list[list[float]] = Field(
        description="As SciPy's; a distance is 1 minus the probability of one author."
    )
    models: list[str | None]
    reasons: list[str | None] = Field(description="Why a text could not be placed, and is alone.")


@router.post("/verify", response_model=VerifyReply)
async def verify_pairs(body: VerifyRequest, context: Context) -> Response:
    """Say whether each questioned text is by the author of the known texts."""
    choice = await context.choose("authorship", body.model, body.language)
    if not _is_stylometric(choice) and len(body.pairs) > _MOST_A2D_PAIRS:
        raise TooLargeError(
            f"pairs: there are {len(body.pairs)}, and an a2d model takes {_MOST_A2D_PAIRS} at once."
        )

    def answer() -> Response:
        results = [verify(choice, pair.known, pair.questioned, body.explain) for pair in body.pairs]
        return reply({"model": _first(choice, (r["model"] for r in results)), "results": results})

    texts = [text for pair in body.pairs for text in (*pair.known, pair.questioned)]
    return await context.run(_cost(choice, texts), answer)


@router.post("/attribute", response_model=AttributeReply)
async def attribute_texts(body: AttributeRequest, context: Context) -> Response:
    """Name the candidate who wrote each text, or none."""
    choice = await _choose_stylometric(context, body)
    if len(body.texts) > (most := _MOST_RANKED // len(body.candidates)):
        raise TooLargeError(
            f"texts: there are {len(body.texts):,}; with {len(body.candidates)} candidates a "
            f"request takes {most:,}."
        )

    def answer() -> Response:
        model, results = attribute(choice, body.candidates, body.texts)
        return reply({"model": _first(choice, [model]), "results": results})

    known = [text for texts in body.candidates.values() for text in texts]
    return await context.run(_cost(choice, known + body.texts), answer)


@router.post(
    "/cluster", response_model=ClusterReply, responses={200: {"content": {"image/svg+xml": {}}}}
)
async def cluster_texts(body: ClusterRequest, context: Context) -> Response:
    """Group texts by author, or draw their dendrogram."""
    choice = await _choose_stylometric(context, body)

    def answer() -> Response:
        found = cluster(choice, body.texts)
        if body.format == "json":
            return reply({"model": _first(choice, found["models"]), **found})
        labels = body.labels or [f"text {row}" for row in range(len(body.texts))]
        drawing = draw_dendrogram(found["linkage"], found["groups"], labels)
        return Response(drawing, media_type="image/svg+xml")

    return await context.run(_cost(choice, body.texts), answer)


async def _choose_stylometric(context: Context, body: ModelRequest) -> Choice[Stylometric]:
    choice = await context.choose("authorship", body.model, body.language)
    if not _is_stylometric(choice):
        raise InputError(
            f'model: "{body.model}" is an a2d model, which only verifies. Use a stylometric one.'
        )
    return choice


def _is_stylometric(choice: Choice[Any]) -> bool:
    return choice.named is None or isinstance(choice.named.model, Stylometric)


def _first(choice: Choice[Any], answered: Iterable[str | None]) -> str:
    """Name the first model that answered, or else the one that was asked."""
    asked = choice.pick(None) or choice.starters[min(choice.starters)]
    return next(filter(None, answered), asked.reference)


def _cost(choice: Choice[Any], texts: list[str]) -> float:
    per_word = (choice.named.model if choice.named else Stylometric).seconds_per_word
    return per_word * sum(map(len, texts)) / _CHARACTERS_PER_WORD + _SECONDS_PER_TEXT * len(texts)
