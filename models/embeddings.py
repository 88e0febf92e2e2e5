"""OpenAI's embeddings route, for every model that gives a text one vector."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
import orjson
from pydantic import Field, field_validator
from typing_extensions import TypedDict

from models.authorship.stylometric.model import Stylometric
from models.choice import Choice
from models.errors import InputError, TooLargeError
from models.limits import limits
from models.operation import Batch, Operation, to_json
from models.schemas import (
    ModelRequest,
    Text,
    Texts,
    example,
)
from models.words.encodings import Encoding, to_base64

# A reply is held to the size of the largest request.
_BYTES_PER_FLOAT = 16
_CHARACTERS_PER_WORD = 6
# For a model that does not state its own cost.
_SECONDS_PER_WORD = 1e-5
_SECONDS_PER_TEXT = 1e-4


class EmbeddingsRequest(ModelRequest):
    model_config = example(model="words", input=["hello", "dog bites man"])
    input: Texts
    encoding_format: Encoding | None = None
    dimensions: int | None = Field(
        default=None,
        ge=1,
        description="The model's, or fewer for a style vector. pgvector indexes up to 2,000.",
    )
    user: str | None = Field(default=None, description="Accepted, and not used.")

    @field_validator("input", mode="before", json_schema_input_type=Text | Texts)
    @classmethod
    def _texts_not_tokens(cls, given: object) -> object:
        if isinstance(given, list) and given and isinstance(given[0], int | list):
            raise ValueError(
                "send text, not token numbers; in LangChain, set check_embedding_ctx_length=False"
            )
        return [given] if isinstance(given, str) else given


class Embedding(TypedDict):
    object: Literal["embedding"]
    index: int
    embedding: Annotated[
        list[float] | str, Field(description="All zeros where a text has no words.")
    ]


class Usage(TypedDict):
    prompt_tokens: Annotated[
        int, Field(description="Words, as counted by the spaces between them.")
    ]
    total_tokens: int


class EmbeddingsReply(TypedDict):
    object: Literal["list"]
    model: str
    data: list[Embedding]
    usage: Usage


def embeddings(request: EmbeddingsRequest, choice: Choice[Any]) -> EmbeddingsReply:
    """Give each text one vector, from a `words`, `vectors` or `authorship` model."""
    model = choice.only.model
    shortened = [request.dimensions] if request.dimensions and _can_shorten(model) else []
    vectors = model.embed(request.input, *shortened)
    listed: Sequence[Any]
    if request.encoding_format == "base64":
        listed = to_base64(vectors)
    else:
        # A row at a time, since orjson holds the GIL while it writes.
        listed = [orjson.Fragment(to_json(vector)) for vector in np.ascontiguousarray(vectors)]
    words = sum(text.count(" ") + 1 for text in request.input if text)
    return {
        "object": "list",
        "model": choice.only.reference,
        "data": [
            {"object": "embedding", "index": index, "embedding": embedding}
            for index, embedding in enumerate(listed)
        ],
        "usage": {"prompt_tokens": words, "total_tokens": words},
    }


def _can_shorten(model: object) -> bool:
    return isinstance(model, Stylometric)


def _check(request: EmbeddingsRequest, choice: Choice[Any]) -> None:
    reference, dimensions = choice.only.reference, choice.only.model.dimensions
    if request.dimensions and _can_shorten(choice.only.model):
        dimensions = min(dimensions, request.dimensions)
    if request.dimensions not in (None, dimensions):
        raise InputError(
            f"dimensions: {reference} gives {dimensions}, and its vectors cannot be cut to "
            f"{request.dimensions}."
        )
    most = limits().max_request_bytes // (_BYTES_PER_FLOAT * dimensions)
    if len(request.input) > most:
        raise TooLargeError(
            f"input: there are {len(request.input)} texts, and the limit for {reference}, with "
            f"{dimensions} floats a text, is {most}."
        )


def _cost(request: EmbeddingsRequest, choice: Choice[Any]) -> float:
    words = sum(map(len, request.input)) / _CHARACTERS_PER_WORD
    per_word = getattr(choice.only.model, "seconds_per_word", _SECONDS_PER_WORD)
    return words * per_word + len(request.input) * _SECONDS_PER_TEXT


def _rows(reply: EmbeddingsReply) -> list[dict[str, Any]]:
    return [{"embedding": orjson.loads(to_json(each["embedding"]))} for each in reply["data"]]


OPERATIONS = (
    Operation(
        "embeddings",
        EmbeddingsRequest,
        EmbeddingsReply,
        embeddings,
        _cost,
        tasks=("words", "vectors", "authorship"),
        check=_check,
        batch=Batch("input", (("text",), ("word",)), results=_rows),
    ),
)
