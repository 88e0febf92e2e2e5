"""The words of a vocabulary that are near a spelling, and the correction of whole texts."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from models.choice import Choice, language_by_script
from models.findings import FindingsRequest
from models.operation import Batch, Operation, by_item
from models.schemas import WORD_COLUMNS, ModelRequest, PerItemReply, Words, example
from models.vocabulary.correction import Correction, correct
from models.vocabulary.index import Vocabulary
from models.vocabulary.languages import text_languages
from models.vocabulary.suggestions import SimilarWord

_SECONDS_PER_REQUEST = 4e-4
_SECONDS_PER_TEXT = 1e-5
_SECONDS_PER_CHARACTER = 1e-6
# At most about one word in this many characters is searched for.
_CHARACTERS_PER_SEARCH = 40


class SimilarRequest(ModelRequest):
    model_config = example(words=["recieve", "ferrymen"], limit=3)
    words: Words
    limit: int = Field(default=10, ge=1, le=100, description="The most results for a word.")


class SimilarReply(PerItemReply):
    model: str
    results: Annotated[
        list[list[SimilarWord] | None], Field(description="For each word, best first.")
    ]


def similar(request: SimilarRequest, choice: Choice[Vocabulary]) -> SimilarReply:
    """List the words of a vocabulary that each spelling may stand for."""

    def search(vocabulary: Vocabulary, words: list[str]) -> list[list[SimilarWord]]:
        distinct = list(dict.fromkeys(words))
        found = dict(zip(distinct, vocabulary.similar(distinct, request.limit), strict=True))
        return [found[word] for word in words]

    results, models, reasons = choice.answer_each(request.words, _scripts, search)
    return {"model": choice.asked, "models": models, "results": results, "reasons": reasons}


def _scripts(words: Sequence[str]) -> list[str]:
    return ["ru" if "а" <= word[:1] <= "я" else language_by_script(word) for word in words]


def _similar_cost(request: SimilarRequest, choice: Choice[Vocabulary]) -> float:
    picked = choice.pick(language_by_script("".join(request.words[:1])))
    usual_words = len(request.words) + sum(map(len, request.words)) / 20
    return usual_words * picked.model.seconds_per_word * max(request.limit / 20, 1) if picked else 0


class CorrectRequest(FindingsRequest):
    model_config = example(texts=["Teh ferry was delayd by the storm.", "readthis book to day"])


class CorrectReply(PerItemReply):
    model: str
    results: list[Correction | None]


def correct_texts(request: CorrectRequest, choice: Choice[Vocabulary]) -> CorrectReply:
    """Mend the spelling of queries or sentences, and list the edits."""

    def mend(vocabulary: Vocabulary, texts: list[str]) -> list[Correction]:
        def by_script(script: str) -> Vocabulary:
            return choice.consulted[script].model if script in choice.consulted else vocabulary

        return correct(vocabulary, texts, by_script)

    detect = partial(text_languages, choice.consulted)
    results, models, reasons = choice.answer_each(request.texts, detect, mend)
    request.count_findings(sum(len(result["edits"]) for result in results if result), "edits")
    return {"model": choice.asked, "models": models, "results": results, "reasons": reasons}


def _correct_cost(request: CorrectRequest, choice: Choice[Vocabulary]) -> float:
    search = choice.named.model.seconds_per_word / _CHARACTERS_PER_SEARCH if choice.named else 0
    reading = (_SECONDS_PER_CHARACTER + search) * sum(map(len, request.texts))
    return _SECONDS_PER_REQUEST + _SECONDS_PER_TEXT * len(request.texts) + reading


def _corrected_rows(reply: CorrectReply) -> list[dict[str, Any]]:
    found = zip(reply["results"], reply["models"], reply["reasons"], strict=True)
    return [
        {**(result or {"text": None, "edits": None}), "model": model, "reason": reason}
        for result, model, reason in found
    ]


OPERATIONS = (
    Operation(
        "words/similar",
        SimilarRequest,
        SimilarReply,
        similar,
        _similar_cost,
        tasks=("vocabulary",),
        items="words",
        batch=Batch(
            "words",
            WORD_COLUMNS,
            results=by_item(similar="results", model="models", reason="reasons"),
        ),
    ),
    Operation(
        "words/correct",
        CorrectRequest,
        CorrectReply,
        correct_texts,
        _correct_cost,
        tasks=("vocabulary",),
        items="texts",
        batch=Batch("texts", (("text",),), results=_corrected_rows),
    ),
)
