"""The declaration of the `informativeness` task."""

from models.informativeness.checks import check_rows
from models.informativeness.options import FinetuneOptions, FusedOptions, WienerOptions
from models.informativeness.targets import TARGETS
from models.task import Columns, Evaluation, Method, Options, Task

_LABELLED = (("text", "label"),)
_ANY_TARGET = tuple(("text", target) for target in TARGETS)


def _method(
    options: type[Options],
    train: str,
    load: str,
    columns: Columns = _LABELLED,
    gains_from_gpu: bool = False,
) -> Method:
    return Method(
        options,
        train=f"models.informativeness.{train}",
        load=f"models.informativeness.{load}",
        columns=columns,
        optional_columns=("group",),
        check=check_rows,
        takes_validation=True,
        gains_from_gpu=gains_from_gpu,
    )


TASK = Task(
    name="informativeness",
    summary="Tell informative texts from clickbait, or learn any other labels.",
    methods={
        "fused": _method(FusedOptions, "fused.training:train", "fused.loading:load", _ANY_TARGET),
        "wiener": _method(WienerOptions, "wiener.training:train", "wiener.model:WienerClassifier"),
        "finetune": _method(
            FinetuneOptions, "finetune.training:train", "finetune.model:load", gains_from_gpu=True
        ),
    },
    evaluation=Evaluation(
        "models.informativeness.evaluation:assess", _ANY_TARGET, TARGETS, lists_rows=True
    ),
)
