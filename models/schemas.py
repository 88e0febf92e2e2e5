"""What the requests' schemas share."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from typing_extensions import TypedDict

from models.limits import limits
from models.names import REFERENCE

Word = Annotated[str, Field(max_length=limits().max_word_characters)]
Words = Annotated[list[Word], Field(max_length=limits().max_batch_words, fail_fast=True)]
Text = Annotated[str, Field(max_length=limits().max_text_characters)]
Texts = Annotated[list[Text], Field(max_length=limits().max_batch_texts, fail_fast=True)]

# A list of words saved as .txt has the one column "text".
WORD_COLUMNS = (("word",), ("text",))

Reference = Annotated[
    str, Field(pattern=REFERENCE, description="`name`, `name@3` or `name@alias`.")
]


def _primary_subtag(tag: object) -> object:
    """Read "EN", "en-GB" and "en_GB" as "en"."""
    return tag.replace("_", "-").partition("-")[0].lower() if isinstance(tag, str) else tag


Language = Annotated[
    str,
    Field(pattern="^[a-z]{2,3}$", description="An ISO 639-1 code; left out, it is detected."),
    BeforeValidator(_primary_subtag),
]


class Schema(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
    # By field: what takes the place of a long list, and is given its items as they are parsed.
    containers: ClassVar[Mapping[str, Callable[[], Any]]] = {}


class ModelRequest(Schema):
    model: Reference | None = None
    language: Language | None = None


class PerItemReply(TypedDict):
    """A reply whose items may each go to the starter of their own language."""

    models: Annotated[list[str | None], Field(description="The model that answered each item.")]
    reasons: Annotated[list[str | None], Field(description="For each item, why no model did.")]


def examples(*bodies: dict[str, Any]) -> ConfigDict:
    """Requests that /docs shows, and that are answered once at start-up to compile kernels."""
    return ConfigDict(json_schema_extra={"examples": list(bodies)})


def example(**body: Any) -> ConfigDict:
    return examples(body)
