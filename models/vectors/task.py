"""The `vectors` task."""

from pkgutil import resolve_name
from typing import Annotated

from pydantic import Field

from models.errors import InputError
from models.task import Method, Options, Rows, Task
from models.text import words

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MAX_DIMENSIONS = 4096
_KEPT = "How many of the commonest words get a row; others borrow from words spelled like them."
EncoderSource = Annotated[
    str,
    Field(
        min_length=1,
        max_length=1000,
        description="A sentence encoder: a Hugging Face hub name, or a folder on the worker.",
    ),
]
EncoderPrompt = Annotated[
    str | None,
    Field(
        max_length=100,
        description="The name of one of the encoder's prompts, to put before every text. "
        "If not given, its default prompt, if it has one.",
    ),
]


class NextWordOptions(Options):
    dimensions: int = Field(default=100, ge=2, le=512, description="The length of a vector.")
    max_words: int = Field(default=30_000, ge=2, le=200_000, description=_KEPT)
    epochs: int = Field(default=5, ge=1, le=1000, description="Passes over the text.")


class ImportOptions(Options):
    max_words: int = Field(default=500_000, ge=1, le=5_000_000, description=_KEPT)


class EncoderOptions(Options):
    source: EncoderSource = DEFAULT_ENCODER
    prompt: EncoderPrompt = None


class DistillOptions(EncoderOptions):
    dimensions: int = Field(
        default=128, ge=2, le=1024, description="The length of a vector, at most the encoder's."
    )
    max_words: int = Field(default=50_000, ge=2, le=500_000, description=_KEPT)


def _check_text(rows: Rows, options: Options) -> None:
    seen: set[str] = set()
    for row in rows:
        seen.update(words(row["text"][:100_000].lower()))
        if len(seen) > 1:
            return
    raise InputError(f'Column "text" has {len(seen)} different words. Training needs at least two.')


def _check_word2vec(rows: Rows, options: Options) -> None:
    resolve_name("models.vectors.word2vec:check_start")(rows)


_TABLE = "models.vectors.table:load_table"

TASK = Task(
    name="vectors",
    summary="Word vectors that carry meaning, for Wiener features, classifiers and lexicons.",
    methods={
        "next-word": Method(
            NextWordOptions,
            train="models.vectors.next_word:train",
            load=_TABLE,
            columns=(("text",),),
            check=_check_text,
            takes_validation=True,
            gains_from_gpu=True,
        ),
        "import": Method(
            ImportOptions,
            train="models.vectors.word2vec:import_vectors",
            load=_TABLE,
            columns=(("text",),),
            check=_check_word2vec,
        ),
        "distill": Method(
            DistillOptions,
            train="models.vectors.distill:distill",
            load=_TABLE,
            columns=(),
            gains_from_gpu=True,
        ),
        "encoder": Method(
            EncoderOptions,
            train="models.vectors.distill:keep_encoder",
            load="models.vectors.encoder:load_encoder",
            columns=(),
        ),
    },
)
