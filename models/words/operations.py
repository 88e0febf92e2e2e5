"""Words to vectors and back."""

from typing import Annotated, Any, cast

import orjson
from pydantic import Field, SkipValidation
from typing_extensions import TypedDict

from models.choice import Choice
from models.errors import InputError, TooLargeError
from models.limits import limits
from models.operation import Batch, Operation, by_item, to_json
from models.schemas import WORD_COLUMNS, ModelRequest, Words, example
from models.task import Row
from models.words.encodings import Encoding, read_vectors, write_vectors
from models.words.model import MIN_SIMILARITY, WordModel

# The most that a client's JSON spends on one float: 17 digits, sign, point, exponent, ", ".
_BYTES_PER_FLOAT = 26

# Checked by `read_vectors`, which is faster and knows the model's length.
Vector = SkipValidation[list[float] | str | None]


class EncodeRequest(ModelRequest):
    model_config = example(words=["hello", "привет", "don’t"])
    words: Words
    encoding: Encoding = Field(
        default="float", description="`base64` is little-endian float32, one string a word."
    )


class EncodeReply(TypedDict):
    model: str
    dimensions: int
    vectors: Annotated[list[list[float]] | list[str], Field(description="Each has length one.")]
    inexact: Annotated[
        list[int], Field(description="Positions of the words that will not decode exactly.")
    ]


class DecodeRequest(ModelRequest):
    model_config = example(vectors=[[0] * 64])
    vectors: Annotated[list[Vector], Field(max_length=limits().max_batch_words)] = Field(
        description="In either encoding, at any positive scale."
    )
    min_similarity: float = Field(
        default=MIN_SIMILARITY, ge=-1, le=1, description="Below it, a word is `null`."
    )


class DecodeReply(TypedDict):
    model: str
    words: list[str | None]
    similarities: Annotated[
        list[float], Field(description="Cosines to the nearest word's own vector.")
    ]


def encode(request: EncodeRequest, choice: Choice[WordModel]) -> EncodeReply:
    """Give each word a short vector, which `decode` turns back into the word."""
    model = choice.only.model
    vectors = model.encode(request.words)
    return {
        "model": choice.only.reference,
        "dimensions": model.dimensions,
        "vectors": write_vectors(vectors, request.encoding),
        "inexact": model.inexact(request.words, vectors),
    }


def decode(request: DecodeRequest, choice: Choice[WordModel]) -> DecodeReply:
    """Turn vectors back into words, or into `null` where no word fits."""
    model = choice.only.model
    given = [[0] * model.dimensions if each is None else each for each in request.vectors]
    vectors = read_vectors(given, model.dimensions)
    words, similarities = model.decode(vectors, request.min_similarity)
    return {
        "model": choice.only.reference,
        "words": words,
        "similarities": cast(list[float], similarities),
    }


def _check_decodable(request: EncodeRequest, choice: Choice[WordModel]) -> None:
    dimensions = choice.only.model.dimensions
    most = limits().max_request_bytes // (_BYTES_PER_FLOAT * dimensions)
    if len(request.words) > most:
        raise TooLargeError(
            f"words: there are {len(request.words)}, and the limit for {choice.only.reference} is "
            f"{most}, so that its vectors of {dimensions} floats fit one `decode` request."
        )


def _encoded_rows(reply: EncodeReply) -> list[dict[str, Any]]:
    inexact, vectors = set(reply["inexact"]), orjson.loads(to_json(reply["vectors"]))
    return [{"vector": vector, "inexact": row in inexact} for row, vector in enumerate(vectors)]


def _vector_cell(row: Row) -> object:
    cell = row["vector"].strip()
    try:
        return orjson.loads(cell) if cell.startswith("[") else cell or None
    except orjson.JSONDecodeError as error:
        raise InputError(f'Column "vector": "{cell[:20]}…" is not a list of numbers.') from error


OPERATIONS = (
    Operation(
        "words/encode",
        EncodeRequest,
        EncodeReply,
        encode,
        cost=lambda request, choice: len(request.words) * choice.only.model.seconds_per_word,
        tasks=("words",),
        check=_check_decodable,
        batch=Batch("words", WORD_COLUMNS, results=_encoded_rows),
    ),
    Operation(
        "words/decode",
        DecodeRequest,
        DecodeReply,
        decode,
        cost=lambda request, choice: 2 * len(request.vectors) * choice.only.model.seconds_per_word,
        tasks=("words",),
        batch=Batch(
            "vectors",
            (("vector",),),
            _vector_cell,
            by_item(word="words", similarity="similarities"),
        ),
    ),
)
