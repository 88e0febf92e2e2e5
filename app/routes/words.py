"""Words to vectors and back, and the words of a vocabulary that are near a spelling."""

from typing import Annotated

import orjson
from fastapi import Response
from pydantic import Field, SkipValidation

from app.routes.context import Context, inference_router, reply
from app.routes.schemas import ModelRequest, Schema, Words, example
from app.settings import settings
from models.choice import Choice, Versioned
from models.errors import TooLargeError
from models.vocabulary import answers
from models.vocabulary.index import Vocabulary
from models.words.encodings import Encoding, read_vectors, to_json
from models.words.model import MIN_SIMILARITY, WordModel

router = inference_router("words")

# The most that a client's JSON spends on one float: 17 digits, sign, point, exponent, ", ".
_BYTES_PER_FLOAT = 26
# Searches are made this many at a time, so that no one call holds the GIL for long.
_SEARCHES_AT_ONCE = 512

# Checked by `read_vectors`, which is faster and knows the model's length.
Vector = SkipValidation[list[float] | str]


class EncodeRequest(ModelRequest):
    model_config = example(words=["hello", "привет", "don’t"])
    words: Words
    encoding: Encoding = Field(
        default="float", description="`base64` is little-endian float32, one string a word."
    )


class EncodeReply(Schema):
    model: str
    dimensions: int
    vectors: list[list[float]] | list[str] = Field(description="Each has length one.")
    inexact: list[int] = Field(description="Positions of the words that will not decode exactly.")


class DecodeRequest(ModelRequest):
    model_config = example(vectors=[[0] * 64])
    vectors: Annotated[list[Vector], Field(max_length=settings().max_batch_words)] = Field(
        description="In either encoding, at any positive scale."
    )
    min_similarity: float = Field(
        default=MIN_SIMILARITY, ge=-1, le=1, description="Below it, a word is `null`."
    )


class DecodeReply(Schema):
    model: str
    words: list[str | None]
    similarities: list[float] = Field(description="Cosines to the nearest word's own vector.")


class SimilarRequest(ModelRequest):
    model_config = example(words=["recieve", "карова"], limit=3)
    words: Words
    limit: int = Field(default=10, ge=1, le=100, description="The most results for a word.")


class SimilarWord(Schema):
    word: str
    score: float = Field(description="The probability, by the model, that this word was meant.")


class SimilarReply(Schema):
    model: str
    models: list[str] = Field(description="The model that answered each word.")
    results: list[list[SimilarWord]] = Field(description="For each word, best first.")


@router.post("/encode", response_model=EncodeReply)
async def encode(body: EncodeRequest, context: Context) -> Response:
    """Give each word a short vector, which `decode` turns back into the word."""
    chosen = (await context.choose("words", body.model, body.language)).only
    most = settings().max_request_bytes // (_BYTES_PER_FLOAT * chosen.model.dimensions)
    if len(body.words) > most:
        raise TooLargeError(
            f"words: there are {len(body.words)}, and the limit for {chosen.reference} is {most}, "
            f"so that its vectors of {chosen.model.dimensions} floats fit one `decode` request."
        )
    return await context.run(len(body.words) * chosen.model.seconds_per_word, _encode, chosen, body)


@router.post("/decode", response_model=DecodeReply)
async def decode(body: DecodeRequest, context: Context) -> Response:
    """Turn vectors back into words, or into `null` where no word fits."""
    chosen = (await context.choose("words", body.model, body.language)).only
    seconds = 2 * len(body.vectors) * chosen.model.seconds_per_word
    return await context.run(seconds, _decode, chosen, body)


@router.post("/similar", response_model=SimilarReply)
async def similar(body: SimilarRequest, context: Context) -> Response:
    """List the words of a vocabulary that each spelling may stand for."""
    choice = await context.choose("vocabulary", body.model, body.language)
    first = answers.pick(choice, body.words[0] if body.words else "")
    usual_words = len(body.words) + sum(map(len, body.words)) / 20
    seconds = usual_words * first.model.seconds_per_word * max(body.limit / 20, 1)
    if len(body.words) > _SEARCHES_AT_ONCE:
        return await context.run(seconds, _similar, choice, first.reference, body)
    found = await context.merge(seconds, answers.similar, choice, body.words, body.limit)
    models, results = [model for model, _ in found], [result for _, result in found]
    return reply({"model": first.reference, "models": models, "results": results})


def _encode(chosen: Versioned[WordModel], body: EncodeRequest) -> Response:
    vectors = chosen.model.encode(body.words)
    return reply(
        {
            "model": chosen.reference,
            "dimensions": chosen.model.dimensions,
            "vectors": to_json(vectors, body.encoding),
            "inexact": chosen.model.inexact(body.words, vectors),
        }
    )


def _decode(chosen: Versioned[WordModel], body: DecodeRequest) -> Response:
    vectors = read_vectors(body.vectors, chosen.model.dimensions)
    words, similarities = chosen.model.decode(vectors, body.min_similarity)
    return reply({"model": chosen.reference, "words": words, "similarities": similarities})


def _similar(choice: Choice[Vocabulary], reference: str, body: SimilarRequest) -> Response:
    """Write each part as JSON at once: as Python objects, a large batch takes ten times more."""
    models, parts = [], []
    for start in range(0, len(body.words), _SEARCHES_AT_ONCE):
        found = answers.similar(choice, body.words[start : start + _SEARCHES_AT_ONCE], body.limit)
        models += [model for model, _ in found]
        parts.append(orjson.Fragment(orjson.dumps([result for _, result in found])[1:-1]))
    return reply({"model": reference, "models": models, "results": parts})
