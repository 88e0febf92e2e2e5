"""Score words for a lexicon's states, and find more words for one."""

from typing import Self

import regex
from fastapi import Response
from pydantic import Field, model_validator

from app.routes.context import Context, inference_router, reply
from app.routes.schemas import ModelRequest, Reference, Schema, Word, Words, example
from models.choice import Choice
from models.errors import InputError
from models.lexicon import answers
from models.lexicon.model import Lexicon

router = inference_router("lexicon")

# How many of a vocabulary's words are ranked by default: about this much work, within bounds.
_EXPAND_SECONDS, _FEWEST_RANKED, _MOST_RANKED = 1.0, 3_000, 200_000


class ScoreRequest(ModelRequest):
    model_config = example(words=["delightful", "мерзкий", "landslide", "table"])
    words: Words


class Scored(Schema):
    state: str | None = Field(description="The likeliest state, or null when none fits.")
    scores: dict[str, float] | None = Field(
        description="Each state's probability. States may overlap, so these need not add up to 1."
    )
    strength: float | None = Field(description="Where the examples had strengths.")


class ScoreReply(Schema):
    model: str
    results: list[Scored]


class ExpandRequest(ModelRequest):
    model_config = example(state="danger", candidates=["picnic", "meltdown", "spoon"], limit=2)
    state: Word
    limit: int = Field(default=20, ge=1, le=10_000)
    candidates: Words | None = Field(default=None, description="The words to rank.")
    vocabulary: Reference | None = Field(
        default=None,
        description="Without `candidates`, the `vocabulary` model whose words are ranked. Left "
        "out, it is the starter for `language`, or for the script of the lexicon's examples.",
    )
    among: int | None = Field(
        default=None,
        ge=1,
        le=_MOST_RANKED,
        description="How many of the vocabulary's commonest words to rank. Left out, about "
        "45,000, or 3,000 where the lexicon is built on an encoder.",
    )

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.candidates is not None and (self.vocabulary or self.among):
            raise ValueError("give `candidates`, or `vocabulary` and `among`, but not both")
        return self


class Ranked(Schema):
    word: str
    score: float


class ExpandReply(Schema):
    model: str
    vocabulary: str | None = Field(description="The model that supplied the candidates.")
    results: list[Ranked]


@router.post("/score", response_model=ScoreReply)
async def score(body: ScoreRequest, context: Context) -> Response:
    """Give each word's probability of every state."""
    choice = await context.choose("lexicon", body.model, body.language)
    seconds = len(body.words) * choice.only.model.seconds_per_word
    if len(body.words) > 64:
        return await context.run(seconds, _score, choice, body.words)
    results = await context.merge(seconds, answers.score, choice, body.words)
    return reply({"model": choice.only.reference, "results": results})


@router.post("/expand", response_model=ExpandReply)
async def expand(body: ExpandRequest, context: Context) -> Response:
    """List the words that best fit a state, leaving out the lexicon's own examples."""
    chosen = (await context.choose("lexicon", body.model, body.language)).only
    lexicon, candidates, source = chosen.model, body.candidates, None
    if candidates is None:
        vocabularies = await context.choose("vocabulary", body.vocabulary, body.language)
        vocabulary = vocabularies.pick(_script_language(lexicon))
        if vocabulary is None:
            raise InputError(
                f'language: there is no starter vocabulary for "{body.language}". Train one and '
                "name it in `vocabulary`, or give `candidates`."
            )
        among = body.among or max(_FEWEST_RANKED, int(_EXPAND_SECONDS / lexicon.seconds_per_word))
        candidates, source = vocabulary.model.words[:among], vocabulary.reference
    seconds = len(candidates) * lexicon.seconds_per_word
    results = await context.run(
        seconds, answers.expand, lexicon, body.state, candidates, body.limit
    )
    return reply({"model": chosen.reference, "vocabulary": source, "results": results})


def _script_language(lexicon: Lexicon) -> str:
    letters = "".join(word[:1] for word in lexicon.examples[:50])
    return "ru" if 2 * len(regex.findall(r"\p{Cyrillic}", letters)) > len(letters) else "en"


def _score(choice: Choice[Lexicon], words: list[str]) -> Response:
    return reply({"model": choice.only.reference, "results": answers.score(choice, words)})
