"""Label texts as informative or not, or with a user's own labels."""

from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from models.choice import Choice
from models.informativeness.answers import Classification, classify, read_thresholds
from models.informativeness.classifier import Classifier
from models.informativeness.limits import MAX_LABELS, READ_CHARACTERS
from models.operation import Batch, Operation
from models.schemas import ModelRequest, Texts, examples

_Label = Annotated[str, Field(max_length=READ_CHARACTERS)]
_Probability = Annotated[float, Field(ge=0, le=1)]

_SECONDS_PER_TEXT = 4e-6
_SECONDS_PER_LABEL = 2e-7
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
    top: int | None = Field(
        default=None,
        ge=1,
        description="Give the probabilities of only this many labels, the likeliest first.",
    )
    thresholds: dict[_Label, _Probability] | None = Field(
        default=None,
        max_length=MAX_LABELS,
        description="Give each of these labels or tags exactly when its probability reaches this. "
        "Of several such labels the likeliest wins; of none, the likeliest that is not listed.",
    )


class ClassifyReply(TypedDict):
    model: str
    results: list[Classification]


def classify_texts(request: ClassifyRequest, choice: Choice[Classifier]) -> ClassifyReply:
    """Give each text a label and the probability of every label; or its tags, or a score."""
    results = classify(choice, request.texts, request.explain, request.top, request.thresholds)
    return {"model": choice.only.reference, "results": results}


def _check(request: ClassifyRequest, choice: Choice[Classifier]) -> None:
    if request.thresholds:
        read_thresholds(choice.only.model, request.thresholds)


def _cost(request: ClassifyRequest, choice: Choice[Classifier]) -> float:
    model, lengths = choice.only.model, list(map(len, request.texts))
    if max(lengths, default=0) > READ_CHARACTERS:
        lengths = [min(length, READ_CHARACTERS) for length in lengths]
    reading = model.seconds_per_character * sum(lengths)
    if request.explain:
        return 8 * reading + _SECONDS_TO_EXPLAIN * len(lengths)
    return reading + (_SECONDS_PER_TEXT + _SECONDS_PER_LABEL * len(model.labels)) * len(lengths)


OPERATIONS = (
    Operation(
        "informativeness/classify",
        ClassifyRequest,
        ClassifyReply,
        classify_texts,
        _cost,
        tasks=("informativeness",),
        check=_check,
        items="texts",
        batch=Batch("texts", (("text",),)),
    ),
)
