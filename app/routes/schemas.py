"""What the routes' schemas share."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from app.settings import settings
from app.store.names import REFERENCE

Word = Annotated[str, Field(max_length=settings().max_word_characters)]
Words = Annotated[list[Word], Field(max_length=settings().max_batch_words, fail_fast=True)]
Text = Annotated[str, Field(max_length=settings().max_text_characters)]
Texts = Annotated[list[Text], Field(max_length=settings().max_batch_texts, fail_fast=True)]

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


class ModelRequest(Schema):
    model: Reference | None = None
    language: Language | None = None


def examples(*bodies: dict[str, Any]) -> ConfigDict:
    """Requests that /docs shows, and that are answered once at start-up to compile kernels."""
    return ConfigDict(json_schema_extra={"examples": list(bodies)})


def example(**body: Any) -> ConfigDict:
    return examples(body)
