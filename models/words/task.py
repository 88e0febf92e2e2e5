"""The `words` task: short vectors that decode back into their words."""

from typing import Literal

from pydantic import Field

from models.task import Evaluation, Method, Options, Task
from models.words.shards import check_words

_COLUMNS = (("word",), ("text",))


class RobustOptions(Options):
    steps: int | None = Field(
        default=None,
        ge=1,
        le=1_000_000,
        description="Batches to train on. Left out, it follows the size of the dataset.",
    )


class PublishedOptions(RobustOptions):
    batch_size: int = Field(default=64, ge=2, le=1024, description="Words in a batch.")


class TiledOptions(PublishedOptions):
    start: Literal["letters", "random"] = Field(
        default="letters",
        description="`letters` first learns one letter and repeats those weights at every "
        "position. `random` is the paper's start, which needs a GPU or hours.",
    )


def _published(name: str, options: type[Options] = TiledOptions) -> Method:
    return Method(
        options,
        train=f"models.words.published.training:train_{name}",
        load="models.words.published.model:PublishedModel",
        columns=_COLUMNS,
        check=check_words,
        takes_validation=True,
        gains_from_gpu=True,
    )


TASK = Task(
    name="words",
    summary="A short vector for any word, which decodes back into the word.",
    methods={
        "robust": Method(
            RobustOptions,
            train="models.words.robust.training:train",
            load="models.words.robust.model:RobustModel",
            columns=_COLUMNS,
            check=check_words,
            takes_validation=True,
        ),
        "dense": _published("dense"),
        "pooled": _published("pooled", PublishedOptions),
        "conv2d": _published("conv2d"),
        "conv1d": _published("conv1d"),
        "unicode": _published("unicode"),
    },
    evaluation=Evaluation("models.words.scores:evaluate", _COLUMNS),
)
