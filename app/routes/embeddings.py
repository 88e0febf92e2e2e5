"""OpenAI's embeddings route, for every model that gives a text one vector."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import orjson
from fastapi import Response
from pydantic import Field, field_validator

from app.routes.context import Context, inference_router, reply
from app.routes.schemas import ModelRequest, Schema, Text, Texts, example
from app.settings import settings
from models.choice import Versioned
from models.errors import InputError, TooLargeError
from models.words.encodings import Encoding, to_base64

router = inference_router("")

# A reply is held to the size of the largest request.
_BYTES_PER_FLOAT = 16
_CHARACTERS_PER_WORD = 6
# For a model that does not state its own cost.
_SECONDS_PER_WORD, _SECONDS_PER_TEXT = 1e-5, 1e-4


class EmbeddingsRequest(ModelRequest):
    model_config = example(model="words", input=["hello", "dog bites man"])
    input: Texts
    encoding_format: Encoding | None = None
    dimensions: int | None = Field(default=None, description="If given, it must be the model's.")
    user: str | None = Field(default=None, description="Accepted, and not used.")

    @field_validator("input", mode="before", json_schema_input_type=Text | Texts)
    @classmethod
    def _texts_not_tokens(cls, given: object) -> object:
        if isinstance(given, list) and given and isinstance(given[0], int | list):
            raise ValueError(
                "send text, not token numbers; in LangChain, set check_embedding_ctx_length=False"
            )
        return [given] if isinstance(given, str) else given


class Embedding(Schema):
    object: Literal["embedding"]
    index: int
    embedding: list[float] | str = Field(description="All zeros where a text has no words.")


class Usage(Schema):
    prompt_tokens: int = Field(description="Words, as counted by the spaces between them.")
    total_tokens: int


class EmbeddingsReply(Schema):
    object: Literal["list"]
    model: str
    data: list[Embedding]
    usage: Usage


@router.post("/embeddings", response_model=EmbeddingsReply)
async def embeddings(body: EmbeddingsRequest, context: Context) -> Response:
    """Give each text one vector, from a `words`, `vectors` or `authorship` model."""
    tasks = ("words", "vectors", "authorship")
    chosen = (await context.choose(tasks, body.model, body.language)).only
    dimensions = chosen.model.dimensions
    if body.dimensions not in (None, dimensions):
        raise InputError(
            f"dimensions: {chosen.reference} gives {dimensions}, and its vectors cannot be cut to "
            f"{body.dimensions}."
        )
    most = settings().max_request_bytes // (_BYTES_PER_FLOAT * dimensions)
    if len(body.input) > most:
        raise TooLargeError(
            f"input: there are {len(body.input)} texts, and the limit for {chosen.reference}, with "
            f"{dimensions} floats a text, is {most}."
        )
    words = sum(map(len, body.input)) / _CHARACTERS_PER_WORD
    per_word = getattr(chosen.model, "seconds_per_word", _SECONDS_PER_WORD)
    seconds = words * per_word + len(body.input) * _SECONDS_PER_TEXT
    return await context.run(seconds, _embed, chosen, body)


def _embed(chosen: Versioned[Any], body: EmbeddingsRequest) -> Response:
    vectors = chosen.model.embed(body.input)
    listed: Sequence[object]
    if body.encoding_format == "base64":
        listed = to_base64(vectors)
    else:
        # A row at a time, since orjson holds the GIL while it writes.
        listed = [
            orjson.Fragment(orjson.dumps(vector, option=orjson.OPT_SERIALIZE_NUMPY))
            for vector in np.ascontiguousarray(vectors)
        ]
    data = [
        {"object": "embedding", "index": index, "embedding": embedding}
        for index, embedding in enumerate(listed)
    ]
    words = sum(text.count(" ") + 1 for text in body.input if text)
    usage = {"prompt_tokens": words, "total_tokens": words}
    return reply({"object": "list", "model": chosen.reference, "data": data, "usage": usage})
