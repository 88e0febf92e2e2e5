"""Score a model on labelled rows that it did not fit."""

from collections.abc import Iterable

import numpy as np

from models.arrays import FloatArray, IntArray
from models.errors import InputError
from models.informativeness.answers import probabilities
from models.informativeness.classifier import Classifier
from models.informativeness.examples import Examples
from models.informativeness.limits import MAX_LABELS, as_read
from models.task import Metrics, Row
from models.training.labels import label_key
from models.training.metrics import classification_metrics
from models.training.run import Run
from models.training.splits import copy_key


def evaluate(model: Classifier, rows: Iterable[Row]) -> Metrics:
    """A null, or a label that the model does not have, counts as wrong."""
    names = {label_key(label): label for label in model.labels}
    numbers = {key: number for number, key in enumerate(names)}
    texts, truth = [], []
    for row in rows:
        if key := label_key(row["label"]):
            names.setdefault(key, row["label"])
            truth.append(numbers.setdefault(key, len(numbers)))
            texts.append(row["text"])
    known, unknown = len(model.labels), list(names.values())[len(model.labels) :]
    if min(truth, default=known) >= known or len(unknown) > MAX_LABELS:
        raise InputError(
            f"The model's labels are {_listed(model.labels)}, but "
            f'column "label" has {_listed(unknown) or "no values"}.'
        )
    probs = np.pad(probabilities(model, texts, None), ((0, 0), (0, len(unknown))))
    return classification_metrics(list(names.values()), np.array(truth), probs)


def record_metrics(
    model: Classifier, examples: Examples, held: IntArray, probs: FloatArray, run: Run
) -> None:
    """Record the figures of the validation dataset, or else of the held-out examples."""
    measured = classification_metrics(examples.names, examples.labels[held], probs)
    run.metrics |= measured | {
        "measured_on": "held-out rows",
        "training_rows": len(examples.texts),
        "skipped_rows": examples.skipped,
    }
    if run.validation is None:
        return
    fitted = set(map(copy_key, examples.texts))
    unseen = [
        row
        for row in run.validation
        if copy_key(as_read(row["text"], model.cleaning)) not in fitted
        and row.get("group") not in examples.groups
    ]
    run.metrics["validation_rows_also_in_training"] = len(run.validation) - len(unseen)
    if unseen:
        run.metrics |= evaluate(model, unseen) | {"measured_on": "validation_dataset"}


def _listed(labels: list[str]) -> str:
    shown = ", ".join(f'"{label[:50]}"' for label in labels[:10])
    return shown + (f" and {len(labels) - 10:,} more" if len(labels) > 10 else "")
