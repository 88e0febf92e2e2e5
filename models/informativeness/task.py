"""The declaration of the `informativeness` task."""

from models.informativeness.checks import check_rows
from models.informativeness.options import FinetuneOptions, FusedOptions, WienerOptions
from models.task import Evaluation, Method, Options, Task

_LABELLED = (("text", "label"),)


def _method(options: type[Options], train: str, load: str, gains_from_gpu: bool = False) -> Method:
    return Method(
        options,
        train=f"models.informativeness.{train}",
        load=f"models.informativeness.{load}",
        columns=_LABELLED,
        optional_columns=("group",),
        check=check_rows,
        gains_from_gpu=gains_from_gpu,
    )


TASK = Task(
    name="informativeness",
    summary="Tell informative texts from clickbait, or learn any other labels.",
    methods={
        "fused": _method(FusedOptions, "fused.training:train", "fused.multilingual:load"),
        "wiener": _method(WienerOptions, "wiener.training:train", "wiener.model:WienerClassifier"),
        "finetune": _method(
            FinetuneOptions, "finetune.training:train", "finetune.model:load", gains_from_gpu=True
        ),
    },
    evaluation=Evaluation("models.informativeness.evaluation:evaluate", _LABELLED),
)
