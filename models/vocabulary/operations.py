"""The words of a vocabulary that are near a spelling."""

from typing import Annotated, cast

from pydantic import Field
from typing_extensions import TypedDict

from models.choice import Choice, language_by_script
from models.operation import Batch, Operation, by_item
from models.schemas import WORD_COLUMNS, ModelRequest, PerItemReply, Words, example
from models.vocabulary.index import Vocabulary


class SimilarRequest(ModelRequest):
    model_config = example(words=["recieve", "карова"], limit=3)
    words: Words
    limit: int = Field(default=10, ge=1, le=100, description="The most results for a word.")


class SimilarWord(TypedDict):
    word: str
    score: Annotated[
        float, Field(description="The probability, by the model, that this word was meant.")
    ]


class SimilarReply(PerItemReply):
    results: Annotated[
        list[list[SimilarWord] | None], Field(description="For each word, best first.")
    ]


def similar(request: SimilarRequest, choice: Choice[Vocabulary]) -> SimilarReply:
    """List the words of a vocabulary that each spelling may stand for."""

    def search(vocabulary: Vocabulary, words: list[str]) -> list[list[SimilarWord]]:
        distinct = list(dict.fromkeys(words))
        found = dict(zip(distinct, vocabulary.similar(distinct, request.limit), strict=True))
        return cast(list[list[SimilarWord]], [found[word] for word in words])

    results, models, reasons = choice.answer_each(
        request.words, lambda words: list(map(language_by_script, words)), search
    )
    model = choice.first_to_answer(models)
    return {"model": model, "models": models, "results": results, "reasons": reasons}


def _cost(request: SimilarRequest, choice: Choice[Vocabulary]) -> float:
    picked = choice.pick(language_by_script("".join(request.words[:1])))
    usual_words = len(request.words) + sum(map(len, request.words)) / 20
    return usual_words * picked.model.seconds_per_word * max(request.limit / 20, 1) if picked else 0


OPERATIONS = (
    Operation(
        "words/similar",
        SimilarRequest,
        SimilarReply,
        similar,
        _cost,
        tasks=("vocabulary",),
        items="words",
        batch=Batch(
            "words",
            WORD_COLUMNS,
            results=by_item(similar="results", model="models", reason="reasons"),
        ),
    ),
)
