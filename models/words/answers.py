"""The `words` routes over the rows of a dataset."""

from collections.abc import Sequence
from typing import Any

import orjson

from models.choice import Choice
from models.errors import InputError
from models.task import Row
from models.words.encodings import read_vectors
from models.words.letters import LONGEST_WORD
from models.words.model import WordModel


def word_cells(rows: Sequence[Row]) -> list[str]:
    words = [row["word"] if "word" in row else row["text"] for row in rows]
    if len(longest := max(words, key=len, default="")) > LONGEST_WORD:
        raise InputError(
            f'The word "{longest[:20]}…" has {len(longest)} characters; '
            f"the limit is {LONGEST_WORD}."
        )
    return words


def encode_rows(choice: Choice[WordModel], rows: Sequence[Row]) -> list[dict[str, Any]]:
    model, words = choice.only.model, word_cells(rows)
    vectors = model.encode(words)
    inexact = set(model.inexact(words, vectors))
    # Through JSON, a float32 takes its shortest decimal form, as in the route's reply.
    listed = orjson.loads(orjson.dumps(vectors, option=orjson.OPT_SERIALIZE_NUMPY))
    return [{"vector": vector, "inexact": row in inexact} for row, vector in enumerate(listed)]


def decode_rows(choice: Choice[WordModel], rows: Sequence[Row]) -> list[dict[str, Any]]:
    model = choice.only.model
    items = [_vector_cell(row["vector"].strip(), model.dimensions) for row in rows]
    words, similarities = model.decode(read_vectors(items, model.dimensions, 'Column "vector"'))
    return [
        {"word": word, "similarity": similarity}
        for word, similarity in zip(words, similarities.tolist(), strict=True)
    ]


def _vector_cell(cell: str, dimensions: int) -> object:
    if not cell.startswith("["):
        return cell or [0] * dimensions
    try:
        return orjson.loads(cell)
    except orjson.JSONDecodeError as error:
        raise InputError(f'Column "vector": "{cell[:20]}…" is not a list of numbers.') from error
