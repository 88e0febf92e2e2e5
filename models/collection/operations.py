"""Attribute texts to candidates, and find where their hand changes."""

from typing import Annotated, Any, Literal, Self, cast

from pydantic import Field, model_validator
from typing_extensions import TypedDict

from models.authorship.backgrounds import BackgroundSource
from models.authorship.figures import without_paths
from models.authorship.operations import (
    BackgroundRequest,
    KnownTexts,
    check_background,
    check_stylometric,
    one_label_a_text,
    pinned_choice,
    reading_cost,
)
from models.authorship.samples import FERRY_HOUSE, NIGHT_SHIFT, ORGANIST
from models.authorship.stylometric.habits import Habit
from models.authorship.stylometric.model import Stylometric
from models.authorship.verifier import common_language, language_of
from models.choice import Choice
from models.collection.attribution import EVEN_PRIOR, attribute
from models.collection.blocks import Blocks
from models.collection.candidates import MOST_CANDIDATES, of_candidates, pick_reader
from models.collection.changes import changes, undivided
from models.collection.model import Collection
from models.collection.strip import draw_strips
from models.errors import TooLargeError
from models.operation import SVG, Batch, Document, Operation
from models.schemas import ModelRequest, Reference, Texts, Word, Words, example, examples

# These bound the reply.
_MAX_RANKED = 300_000
_MAX_EXPLAINED_TEXTS = 2000
_MAX_DRAWN_TEXTS = 200
_MAX_LIMIT = 10_000
# An author of a collection, for each text.
_SECONDS_PER_AUTHOR = 3e-7
_SECONDS_PER_CANDIDATE = 2e-3
# A text is read this many times over, in ever longer parts.
_DIVIDING_PASSES = 12


class CandidatesRequest(ModelRequest):
    candidates: dict[Word, KnownTexts] | None = Field(
        default=None,
        min_length=2,
        max_length=MOST_CANDIDATES,
        description="Each candidate's texts; keep separate works separate.",
    )
    collection: Reference | None = Field(
        default=None, description="A `collection` model, in place of `candidates`."
    )
    texts: Texts

    @model_validator(mode="after")
    def _candidates_or_a_collection(self) -> Self:
        if self.candidates and self.collection:
            raise ValueError("give `candidates` or `collection`, not both")
        return self


class AttributeRequest(CandidatesRequest):
    model_config = example(
        candidates={"Harriet": [FERRY_HOUSE], "Dale": [NIGHT_SHIFT]}, texts=[ORGANIST], explain=True
    )
    limit: int = Field(
        default=MOST_CANDIDATES,
        ge=1,
        le=_MAX_LIMIT,
        description="The length of `ranking`, at most.",
    )
    explain: bool = Field(default=False, description="Add the habits that counted most.")
    stranger_prior: float = Field(
        default=EVEN_PRIOR,
        ge=0,
        lt=1,
        description="How likely it is, before reading, that no candidate wrote a text. At 0 the "
        "first of `ranking` is always named.",
    )

    @model_validator(mode="after")
    def _someone_to_choose(self) -> Self:
        if not self.candidates and not self.collection:
            raise ValueError("give `candidates`, or the name of a `collection`")
        return self


class Candidate(TypedDict):
    author: str
    probability: Annotated[
        float, Field(description="Given that one of the candidates wrote the text.")
    ]


class AuthorHabit(Habit):
    usual_rate: Annotated[float, Field(description="The mean of all the candidates' rates.")]


class Attribution(TypedDict):
    author: Annotated[str | None, Field(description="Null unless one candidate is likely.")]
    stranger: Annotated[
        float | None, Field(description="The probability that no candidate wrote it.")
    ]
    ranking: list[Candidate]
    evidence: Annotated[
        list[AuthorHabit] | None, Field(description="With `explain`, on the first of `ranking`.")
    ]
    reason: Annotated[str | None, Field(description="Why `author` is null.")]


class AttributeReply(TypedDict):
    model: str
    collection: str | None
    results: list[Attribution]


class ChangesRequest(CandidatesRequest, BackgroundRequest):
    model_config = examples(
        {"texts": [f"{FERRY_HOUSE}\n\n{ORGANIST}\n\n{NIGHT_SHIFT}"]},
        {"texts": [ORGANIST], "candidates": {"Harriet": [FERRY_HOUSE], "Dale": [NIGHT_SHIFT]}},
    )
    format: Literal["json", "svg"] = Field(default="json", description="`svg` draws the hands.")
    labels: Words | None = Field(default=None, description="The texts' names in the drawing.")
    _one_label_a_text = model_validator(mode="after")(one_label_a_text)


class HandSegment(TypedDict):
    start: int
    end: int
    words: int
    group: Annotated[int, Field(description="The hand, from 0 in order of first appearance.")]
    author: Annotated[
        str | None, Field(description="Null without candidates, or if none is likely.")
    ]
    probability: Annotated[
        float | None,
        Field(
            description="With candidates, that the likeliest wrote it. Without, of the weaker "
            "change at its ends; or, for a whole text, that there is none."
        ),
    ]
    change: Annotated[float | None, Field(description="That the hand changes at `start`.")]
    stranger: Annotated[float | None, Field(description="That no candidate wrote it.")]


class Division(TypedDict):
    segments: Annotated[list[HandSegment], Field(description="They cover the text, in order.")]
    model: str | None
    reason: Annotated[str | None, Field(description="Why no change was looked for.")]


class ChangesReply(TypedDict):
    model: str
    collection: str | None
    results: list[Division]


def attribute_texts(request: AttributeRequest, choice: Choice[Stylometric]) -> AttributeReply:
    """Name the candidate who wrote each text, or none."""
    choice = pinned_choice(choice)
    model, candidates = _candidates(request, choice)
    assert candidates
    options = request.limit, request.explain, request.language, request.stranger_prior
    results = attribute(candidates, request.texts, *options)
    return cast(AttributeReply, _reply(choice, model, results))


def find_changes(request: ChangesRequest, choice: Choice[Stylometric]) -> ChangesReply | Document:
    """Divide each text where its author changes, or draw the hands along it."""
    choice = pinned_choice(choice)
    reference, candidates = _candidates(request, choice, with_background=not request.background)
    background = request.background_source(choice)
    results = []
    for blocks in map(Blocks.of, request.texts):
        if isinstance(candidates, str):
            results.append(undivided(blocks, candidates) | {"model": None})
        else:
            results.append({"model": reference} | _divide(blocks, choice, background, candidates))
    if request.format == "json":
        return cast(ChangesReply, _reply(choice, None, results))
    labels = without_paths(request.labels or [f"text {row}" for row in range(len(results))])
    return Document(draw_strips(results, labels), SVG)


def _divide(
    blocks: Blocks,
    choice: Choice[Stylometric],
    source: BackgroundSource | None,
    candidates: Collection | None,
) -> dict[str, Any]:
    found, named = language_of(blocks.tokens), {}
    if candidates:
        model = candidates.model
    else:
        language = choice.language or (found.code if found.clear else None)
        picked = pick_reader(choice, [language] if language else [])
        if isinstance(picked, str):
            return undivided(blocks, picked)
        model, named = picked.model, {"model": picked.reference}
    background = candidates.background if candidates else None
    if source and model.background_odds:
        statistics = source.statistics(model, common_language(choice, model, [found]))
        if isinstance(statistics, str):
            return undivided(blocks, statistics)
        background = statistics
    return changes(blocks, model, background, candidates, choice.language) | named


def _candidates(
    request: CandidatesRequest, choice: Choice[Stylometric], with_background: bool = False
) -> tuple[str | None, Collection | str | None]:
    if request.candidates:
        return of_candidates(choice, request.candidates, with_background)
    if stored := choice.others["collection"].named:
        return choice.only.reference, stored.model
    return None, None


def _reply(choice: Choice[Any], model: str | None, results: list[Any]) -> dict[str, Any]:
    stored = choice.others["collection"].named
    model = model or choice.asked
    return {"model": model, "collection": stored and stored.reference, "results": results}


def _count_candidates(request: CandidatesRequest, choice: Choice[Any]) -> int:
    stored = choice.others["collection"].named
    return len(stored.model.names if stored else request.candidates or ())


def _check_attribute(request: AttributeRequest, choice: Choice[Any]) -> None:
    check_stylometric(request, choice)
    ranked = min(request.limit, _count_candidates(request, choice))
    most = min(_MAX_RANKED // ranked, _MAX_EXPLAINED_TEXTS if request.explain else _MAX_RANKED)
    if len(request.texts) > most:
        raise TooLargeError(
            f"texts: there are {len(request.texts):,}; with a ranking of {ranked:,}"
            f"{' and `explain`' * request.explain} a request takes {most:,}. A lower `limit` "
            "lets it take more."
        )


def _check_changes(request: ChangesRequest, choice: Choice[Any]) -> None:
    check_stylometric(request, choice)
    check_background(request, choice)
    if request.format == "svg" and len(request.texts) > _MAX_DRAWN_TEXTS:
        raise TooLargeError(
            f"texts: there are {len(request.texts):,}, and a drawing takes {_MAX_DRAWN_TEXTS}."
        )


def _cost(request: CandidatesRequest, choice: Choice[Any], passes: int = 1) -> float:
    sent = request.candidates or {}
    search = _count_candidates(request, choice) * _SECONDS_PER_AUTHOR * len(request.texts)
    fitting = reading_cost(choice, *sent.values()) + _SECONDS_PER_CANDIDATE * len(sent)
    return fitting + passes * (search + 2 * reading_cost(choice, request.texts))


OPERATIONS = (
    Operation(
        "authorship/attribute",
        AttributeRequest,
        AttributeReply,
        attribute_texts,
        _cost,
        tasks=("authorship",),
        other_models={"collection": "collection"},
        check=_check_attribute,
        batch=Batch("texts", (("text",),)),
    ),
    Operation(
        "authorship/changes",
        ChangesRequest,
        ChangesReply,
        find_changes,
        cost=lambda request, choice: _cost(request, choice, _DIVIDING_PASSES),
        tasks=("authorship",),
        other_models={"collection": "collection", "background": "collection"},
        check=_check_changes,
        batch=Batch("texts", (("text",),)),
        media_types=(SVG,),
    ),
)
