"""The `lexicon` task."""

from typing import Literal

from pydantic import Field

from models.lexicon.examples import check_examples
from models.task import Evaluation, Method, Task, VectorOptions

_COLUMNS = (("word", "state"),)


class DiscriminativeOptions(VectorOptions):
    add_starter: bool = Field(
        default=True,
        description="When `vectors` is an `encoder` model, also read the starter table. The two "
        "err on different words. The lexicon then keeps its own 21 MB copy of the table.",
    )


class QuantisedOptions(VectorOptions):
    epochs: int = Field(default=12, ge=0, le=1000, description="Passes of pulls and pushes.")
    late_epochs: int = Field(
        default=4, ge=0, le=1000, description="Further passes, with each position's step scaled."
    )
    distance: Literal["divergence", "divergence-cosine", "l1-cosine"] = Field(
        default="divergence",
        description="What a late step is divided by: Σdiv, Σdiv/(1 + cos) or L1/(1 + cos).",
    )
    pull_below: float = Field(
        default=0.7, ge=-1, le=1, description="A word pulls its state while their cosine is less."
    )
    push_above: float = Field(
        default=0.3, ge=-1, le=1, description="A word pushes a rival state whose cosine is more."
    )
    max_prototypes: int = Field(default=8, ge=1, le=64, description="For each state.")


def _method(options: type[VectorOptions], train: str) -> Method:
    return Method(
        options,
        train=f"models.lexicon.{train}",
        load="models.lexicon.model:Lexicon",
        columns=_COLUMNS,
        optional_columns=("strength",),
        check=check_examples,
        takes_validation=True,
    )


TASK = Task(
    name="lexicon",
    summary="Grow example words into named states, and score any other word for each.",
    methods={
        "discriminative": _method(DiscriminativeOptions, "discriminative:train"),
        "quantised": _method(QuantisedOptions, "prototypes:train_quantised"),
        "centroid": _method(VectorOptions, "prototypes:train_centroid"),
    },
    evaluation=Evaluation("models.lexicon.answers:evaluate", _COLUMNS),
)
