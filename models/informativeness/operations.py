"""Label texts as informative or not, or with a user's own labels."""

from pydantic import Field
from typing_extensions import TypedDict

from models.choice import Choice
from models.informativeness.answers import Classification, classify
from models.informativeness.classifier import Classifier
from models.informativeness.limits import READ_CHARACTERS
from models.operation import Batch, Operation
from models.schemas import ModelRequest, Texts, examples

_SECONDS_PER_TEXT = 2e-5
_SECONDS_TO_EXPLAIN = 5e-4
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


class ClassifyReply(TypedDict):
    model: str
    results: list[Classification]


def classify_texts(request: ClassifyRequest, choice: Choice[Classifier]) -> ClassifyReply:
    """Give each text a label and the probability of every label."""
    results = classify(choice, request.texts, request.explain)
    return {"model": choice.only.reference, "results": results}


def _cost(request: ClassifyRequest, choice: Choice[Classifier]) -> float:
    characters = sum(min(len(text), READ_CHARACTERS) for text in request.texts)
    reading = choice.only.model.seconds_per_character * characters
    if request.explain:
        return 4 * reading + _SECONDS_TO_EXPLAIN * len(request.texts)
    return reading + _SECONDS_PER_TEXT * len(request.texts)


OPERATIONS = (
    Operation(
        "informativeness/classify",
        ClassifyRequest,
        ClassifyReply,
        classify_texts,
        _cost,
        tasks=("informativeness",),
        items="texts",
        batch=Batch("texts", (("text",),)),
    ),
)
