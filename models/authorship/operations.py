"""Verify, attribute and cluster texts by their authors' style."""

from typing import Annotated, Any, Literal, Self, cast

from pydantic import Field, model_validator
from typing_extensions import TypedDict

from models.authorship.attribution import MOST_CANDIDATES, attribute
from models.authorship.backgrounds import MIN_BACKGROUND_TEXTS, BackgroundTexts
from models.authorship.clustering import MOST_TEXTS, cluster
from models.authorship.dendrogram import draw_dendrogram
from models.authorship.samples import FERRY_HOUSE, NIGHT_SHIFT, ORGANIST
from models.authorship.stylometric.model import Stylometric
from models.authorship.verification import verify
from models.choice import Choice
from models.errors import InputError, TooLargeError
from models.limits import limits
from models.operation import SVG, Batch, Document, Operation
from models.schemas import ModelRequest, Schema, Text, Texts, Word, Words, example

_CHARACTERS_PER_WORD = 6
_SECONDS_PER_TEXT = 7e-4
# Of one that is remembered. Counting more would cut a request into parts that each hash it again.
_BACKGROUND_SECONDS = 3e-3
# An `a2d` model trains a network for each pair, in about half a second.
_MAX_A2D_PAIRS = 200
# Every text ranks every candidate; this bounds the reply.
_MAX_RANKED = 300_000

KnownTexts = Annotated[Texts, Field(min_length=1)]


class BackgroundRequest(ModelRequest):
    background: Annotated[Texts, Field(min_length=MIN_BACKGROUND_TEXTS)] | None = Field(
        default=None,
        description="Texts of the same kind by other people, with no labels. They sharpen the "
        "answer, and give one in languages that have no starter.",
    )

    def background_texts(self) -> BackgroundTexts | None:
        return BackgroundTexts(self.background) if self.background else None


class Pair(Schema):
    known: KnownTexts = Field(description="Texts by one author.")
    questioned: Text


class VerifyRequest(BackgroundRequest):
    model_config = example(pairs=[{"known": [FERRY_HOUSE], "questioned": ORGANIST}], explain=True)
    pairs: list[Pair] = Field(max_length=limits().max_batch_texts, fail_fast=True)
    explain: bool = Field(default=False, description="Add the habits that counted most.")


class Habit(TypedDict):
    habit: Annotated[
        str, Field(description="A word, a mark or two of them; 0 stands for any number.")
    ]
    kind: Literal["shared", "differs"]
    known_rate: Annotated[float, Field(description="Uses in 1,000 words.")]
    questioned_rate: float
    weight: Annotated[float, Field(description="What it adds to the cosine of the two styles.")]


class Verification(TypedDict):
    verdict: Literal["same", "different", "undecided"]
    probability: Annotated[float | None, Field(description="Of one author, at even prior odds.")]
    log_likelihood_ratio: Annotated[
        float | None, Field(description="For one author against two, in base 10.")
    ]
    evidence: Annotated[
        list[Habit] | None, Field(description="With `explain`; empty from an `a2d` model.")
    ]
    reason: Annotated[str | None, Field(description="Why the verdict is `undecided`.")]
    model: str | None
    known_words: Annotated[int, Field(description="Words compared, without the shared passages.")]
    questioned_words: int
    shared_words: Annotated[
        int, Field(description="Words of the questioned text that a known text has too.")
    ]


class VerifyReply(TypedDict):
    model: str | None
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


class Candidate(TypedDict):
    author: str
    probability: Annotated[
        float, Field(description="Given that one of the candidates wrote the text.")
    ]


class Attribution(TypedDict):
    author: Annotated[str | None, Field(description="Null when none of the candidates fits.")]
    ranking: list[Candidate]
    reason: Annotated[str | None, Field(description="Why `author` is null.")]


class AttributeReply(TypedDict):
    model: str | None
    results: list[Attribution]


class ClusterRequest(BackgroundRequest):
    model_config = example(texts=[FERRY_HOUSE, NIGHT_SHIFT, ORGANIST])
    texts: list[Text] = Field(max_length=MOST_TEXTS, fail_fast=True)
    format: Literal["json", "svg"] = Field(default="json", description="`svg` draws the tree.")
    labels: Words | None = Field(default=None, description="The texts' names in the drawing.")

    @model_validator(mode="after")
    def _one_label_a_text(self) -> Self:
        if self.labels is not None and len(self.labels) != len(self.texts):
            raise ValueError(f"there are {len(self.labels)} labels for {len(self.texts)} texts")
        return self


class ClusterReply(TypedDict):
    model: str | None
    groups: Annotated[
        list[int], Field(description="Numbered from 0, in order of first appearance.")
    ]
    linkage: Annotated[
        list[list[float]],
        Field(description="As SciPy's; a distance is 1 minus the probability of one author."),
    ]
    models: list[str | None]
    reasons: Annotated[
        list[str | None], Field(description="Why a text could not be placed, and is alone.")
    ]


def verify_pairs(request: VerifyRequest, choice: Choice[Any]) -> VerifyReply:
    """Say whether each questioned text is by the author of the known texts."""
    background = request.background_texts()
    results = [
        verify(choice, pair.known, pair.questioned, request.explain, background)
        for pair in request.pairs
    ]
    model = choice.first_to_answer([result["model"] for result in results])
    return {"model": model, "results": cast(list[Verification], results)}


def attribute_texts(request: AttributeRequest, choice: Choice[Stylometric]) -> AttributeReply:
    """Name the candidate who wrote each text, or none."""
    model, results = attribute(choice, request.candidates, request.texts)
    return {"model": choice.first_to_answer([model]), "results": cast(list[Attribution], results)}


def cluster_texts(request: ClusterRequest, choice: Choice[Stylometric]) -> ClusterReply | Document:
    """Group texts by author, or draw their dendrogram."""
    found = cluster(choice, request.texts, request.background_texts())
    if request.format == "json":
        return cast(ClusterReply, {"model": choice.first_to_answer(found["models"]), **found})
    labels = request.labels or [f"text {row}" for row in range(len(request.texts))]
    return Document(draw_dendrogram(found["linkage"], found["groups"], labels), SVG)


def _is_stylometric(choice: Choice[Any]) -> bool:
    return choice.named is None or isinstance(choice.named.model, Stylometric)


def _check_stylometric(request: ModelRequest, choice: Choice[Any]) -> None:
    if not _is_stylometric(choice):
        raise InputError(
            f'model: "{choice.only.reference}" is an a2d model, which only verifies. '
            "Use a stylometric one."
        )


def _check_background(request: BackgroundRequest, choice: Choice[Any]) -> None:
    named = choice.named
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
    _check_stylometric(request, choice)
    _check_background(request, choice)


def _check_verify(request: VerifyRequest, choice: Choice[Any]) -> None:
    _check_background(request, choice)
    if not _is_stylometric(choice) and len(request.pairs) > _MAX_A2D_PAIRS:
        raise TooLargeError(
            f"pairs: there are {len(request.pairs)}, and an a2d model takes {_MAX_A2D_PAIRS}."
        )


def _check_attribute(request: AttributeRequest, choice: Choice[Any]) -> None:
    _check_stylometric(request, choice)
    if len(request.texts) > (most := _MAX_RANKED // len(request.candidates)):
        raise TooLargeError(
            f"texts: there are {len(request.texts):,}; with {len(request.candidates)} candidates a "
            f"request takes {most:,}."
        )


def _cost(choice: Choice[Any], *groups: list[str]) -> float:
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
            _cost(choice, *([*pair.known, pair.questioned] for pair in request.pairs))
            + _BACKGROUND_SECONDS * bool(request.background)
        ),
        tasks=("authorship",),
        check=_check_verify,
        items="pairs",
        batch=Batch(
            "pairs",
            (("known", "questioned"),),
            lambda row: {"known": [row["known"]], "questioned": row["questioned"]},
        ),
    ),
    Operation(
        "authorship/attribute",
        AttributeRequest,
        AttributeReply,
        attribute_texts,
        cost=lambda request, choice: _cost(choice, request.texts, *request.candidates.values()),
        tasks=("authorship",),
        check=_check_attribute,
        batch=Batch("texts", (("text",),)),
    ),
    Operation(
        "authorship/cluster",
        ClusterRequest,
        ClusterReply,
        cluster_texts,
        cost=lambda request, choice: _cost(choice, request.texts, request.background or []),
        tasks=("authorship",),
        check=_check_cluster,
        media_types=(SVG,),
    ),
)
