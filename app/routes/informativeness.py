"""Label texts as informative or not, or with a user's own labels."""

from typing import Any

from fastapi import Response
from pydantic import Field

from app.routes.context import Context, inference_router, reply
from app.routes.schemas import ModelRequest, Schema, Texts, examples
from models.choice import Choice
from models.informativeness.answers import classify
from models.informativeness.classifier import Classifier
from models.informativeness.limits import READ_CHARACTERS

router = inference_router("informativeness")

_SECONDS_A_TEXT, _SECONDS_TO_EXPLAIN = 2e-5, 5e-4
# A larger request gains nothing from being merged with others.
_MERGED_TEXTS = 64
_ARTICLE = (
    "Council approves new bridge over the river\n"
    "The city council voted on Tuesday to build a second bridge over the river. Work is due to "
    "start in March and to last two years, the transport department said. The bridge will carry "
    "trams and bicycles, and the regional budget will cover about half of its cost. Residents of "
    "the east bank have asked for a crossing since the ferry closed. Two council members voted "
    "against the plan, saying that the old bridge should be repaired first. A public hearing on "
    "the approach roads is planned for next month."
)


class ClassifyRequest(ModelRequest):
    model_config = examples(
        {"texts": ["Central bank holds rates at 4%", "You Won't Believe What This Dog Did Next"]},
        {"texts": [_ARTICLE], "explain": True},
    )
    texts: Texts
    explain: bool = Field(
        default=False, description="Add the spans and features that counted most."
    )


class Evidence(Schema):
    text: str | None = Field(description="For a span: the text from `start` up to `end`.")
    start: int | None = Field(description="In code points of the text as sent.")
    end: int | None
    feature: str | None = Field(description="For a feature of the whole text: its name.")
    weight: float = Field(description="Log-odds for the answer, against the next likeliest label.")
    label: str = Field(description="The label that this speaks for.")


class Classification(Schema):
    label: str | None
    probabilities: dict[str, float] | None
    evidence: list[Evidence] | None = Field(description="With `explain`; the strongest first.")
    reason: str | None = Field(description="Why `label` is null.")


class ClassifyReply(Schema):
    model: str
    results: list[Classification]


@router.post("/classify", response_model=ClassifyReply)
async def classify_texts(body: ClassifyRequest, context: Context) -> Response:
    """Give each text a label and the probability of every label."""
    choice = await context.choose("informativeness", body.model, body.language)
    texts, explain = body.texts, body.explain
    seconds = _cost(choice.only.model, texts, explain)
    if len(texts) <= _MERGED_TEXTS:
        return _reply(choice, await context.merge(seconds, classify, choice, texts, explain))
    return await context.run(seconds, lambda: _reply(choice, classify(choice, texts, explain)))


def _cost(model: Classifier, texts: list[str], explain: bool) -> float:
    reading = model.seconds_per_character * sum(min(len(text), READ_CHARACTERS) for text in texts)
    if explain:
        return 4 * reading + _SECONDS_TO_EXPLAIN * len(texts)
    return reading + _SECONDS_A_TEXT * len(texts)


def _reply(choice: Choice[Classifier], results: list[dict[str, Any]]) -> Response:
    return reply({"model": choice.only.reference, "results": results})
