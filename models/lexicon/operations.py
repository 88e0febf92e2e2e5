"""Score words and texts for a lexicon's states, and find more words for one."""

from itertools import islice
from statistics import mode
from typing import Annotated, Self

from pydantic import Field, model_validator
from typing_extensions import TypedDict

from models.choice import Choice, language_by_script
from models.findings import FindingsRequest
from models.lexicon import analysis, answers
from models.lexicon.analysis import Analysis
from models.lexicon.answers import Scored
from models.lexicon.coverage import refusal
from models.lexicon.expansion import distinct_words, native_words
from models.lexicon.model import Lexicon
from models.operation import Batch, Operation
from models.schemas import WORD_COLUMNS, ModelRequest, Reference, Word, Words, example

# How many of a vocabulary's words are ranked by default: about this much work, within bounds.
_EXPAND_SECONDS = 1.0
_MIN_RANKED = 3_000
_MAX_RANKED = 200_000


class ScoreRequest(ModelRequest):
    model_config = example(words=["delightful", "мерзкий", "landslide", "table"])
    words: Words


class ScoreReply(TypedDict):
    model: str
    results: list[Scored]


class AnalyzeRequest(FindingsRequest):
    # With a language, so that start-up learns which ones the vectors cover.
    model_config = example(
        texts=["The room was not very clean, but the staff were wonderful 😊"], language="en"
    )
    max_spans: int = Field(
        default=10_000,
        ge=0,
        le=100_000,
        description="How many of a text's spans to list, from its start. All count in `states`.",
    )


class AnalyzeReply(TypedDict):
    model: str
    results: list[Analysis]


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
        le=_MAX_RANKED,
        description="How many of the vocabulary's commonest words to rank. Left out, about "
        "45,000, or 3,000 where the lexicon is built on an encoder.",
    )

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.candidates is not None and (self.vocabulary or self.among):
            raise ValueError("give `candidates`, or `vocabulary` and `among`, but not both")
        return self


class Ranked(TypedDict):
    word: str
    score: float


class ExpandReply(TypedDict):
    model: str
    vocabulary: Annotated[str | None, Field(description="The model that supplied the candidates.")]
    results: list[Ranked] | None
    reason: Annotated[str | None, Field(description="Why `results` is null.")]


def score(request: ScoreRequest, choice: Choice[Lexicon]) -> ScoreReply:
    """Give each word's probability of every state."""
    return {"model": choice.only.reference, "results": answers.score(choice, request.words)}


def analyze(request: AnalyzeRequest, choice: Choice[Lexicon]) -> AnalyzeReply:
    """Find the states that each text holds: how much of each, where, and its polarity."""
    lexicon = choice.only
    results = analysis.analyze(lexicon.model, request.texts, choice.language, request.max_spans)
    request.count_findings(sum(len(result["spans"] or ()) for result in results), "spans")
    return {"model": lexicon.reference, "results": results}


def expand(request: ExpandRequest, choice: Choice[Lexicon]) -> ExpandReply:
    """List distinct words that best fit a state, leaving out the lexicon's own examples."""
    lexicon, language = choice.only.model, choice.language
    column = answers.state_column(lexicon, request.state, "state")
    reply: ExpandReply = {
        "model": choice.only.reference,
        "vocabulary": None,
        "results": None,
        "reason": None,
    }
    vocabularies = choice.others["vocabulary"]
    spoken = language or mode(map(language_by_script, lexicon.examples[:50]))
    vocabulary = vocabularies.pick(spoken) if request.candidates is None else None
    if request.candidates is None and vocabulary is None:
        return reply | {"reason": f"{vocabularies.refusal(spoken)} Or give `candidates`."}
    if lexicon.coverage.covers(language) is False:
        return reply | {"reason": refusal(language)}
    if vocabulary is None:
        ranked = lexicon.rank(column, request.candidates or [], language)
    else:
        reply["vocabulary"] = vocabulary.reference
        count = _ranked_count(request, lexicon)
        if vocabularies.named:
            ranked = lexicon.rank(column, vocabulary.model.words[:count], language)
        else:
            ranked = native_words(lexicon, column, vocabulary.model, count, spoken)
        ranked = distinct_words(lexicon, ranked, language)
    reply["results"] = [{"word": word, "score": p} for word, p in islice(ranked, request.limit)]
    return reply


def _ranked_count(request: ExpandRequest, lexicon: Lexicon) -> int:
    if request.candidates is not None:
        return len(request.candidates)
    return request.among or max(_MIN_RANKED, int(_EXPAND_SECONDS / lexicon.seconds_per_word))


def _expand_cost(request: ExpandRequest, choice: Choice[Lexicon]) -> float:
    return _ranked_count(request, choice.only.model) * choice.only.model.seconds_per_word


def _analyze_cost(request: AnalyzeRequest, choice: Choice[Lexicon]) -> float:
    # About one new word in a hundred characters.
    per_character = 1e-7 + choice.only.model.seconds_per_word / 100
    return 1e-5 * len(request.texts) + per_character * sum(map(len, request.texts))


OPERATIONS = (
    Operation(
        "lexicon/score",
        ScoreRequest,
        ScoreReply,
        score,
        cost=lambda request, choice: len(request.words) * choice.only.model.seconds_per_word,
        tasks=("lexicon",),
        items="words",
        batch=Batch("words", WORD_COLUMNS),
    ),
    Operation(
        "lexicon/analyze",
        AnalyzeRequest,
        AnalyzeReply,
        analyze,
        _analyze_cost,
        tasks=("lexicon",),
        items="texts",
        batch=Batch("texts", (("text",),)),
    ),
    Operation(
        "lexicon/expand",
        ExpandRequest,
        ExpandReply,
        expand,
        _expand_cost,
        tasks=("lexicon",),
        other_models={"vocabulary": "vocabulary"},
        listed_models=("vocabulary",),
    ),
)
