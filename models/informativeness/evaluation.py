"""Score a model on labelled rows that it did not fit."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from itertools import chain

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.errors import InputError
from models.informativeness.classifier import Classifier, listed
from models.informativeness.examples import Examples
from models.informativeness.fused.independent import Scorer, Tagger
from models.informativeness.limits import MAX_LABELS, as_read, has_words
from models.informativeness.mistakes import ListedRows, Listing, list_labels, list_scores, list_tags
from models.informativeness.predictions import predict
from models.informativeness.targets import (
    Target,
    check_tag_separator,
    is_labelled,
    read_scores,
    read_tags,
    require_target,
)
from models.task import Metrics, Results, Row
from models.training.labels import label_key
from models.training.metrics import (
    classification_metrics,
    regression_metrics,
    tag_metrics,
    threshold_table,
)
from models.training.run import Run
from models.training.splits import copy_key


def evaluate(model: Classifier, rows: Iterable[Row]) -> Metrics:
    """A null, or a label that the model does not have, counts as wrong."""
    return _score_rows(model, enumerate(rows))[0]


def assess(
    model: Classifier, rows: Iterable[Row], trained_on: Iterable[Row] | None
) -> tuple[Metrics, Results]:
    """Also list the rows, and count those that were in training, if its rows are still known."""
    metrics, results, texts = _score_rows(model, enumerate(rows))
    if trained_on is None:
        return metrics | {"overlap": None}, results
    keys = [_key(model, text) for text in texts]
    # The training skipped rows without a label or words, which may have been labelled since.
    fitted = (_key(model, row["text"]) for row in trained_on if is_labelled(row))
    shared = set(filter(has_words, keys)).intersection(fitted)
    in_training = [key in shared for key in keys]
    return metrics | {"overlap": sum(in_training)}, replace(results, in_training=in_training)


def record_metrics(
    model: Classifier, examples: Examples, held: IntArray, outputs: FloatArray, run: Run
) -> None:
    """Record the figures and rows of the validation dataset, or else of the held-out examples."""
    metrics, listing = _measure(model, examples.names, examples.truth[held], outputs)
    if examples.positions is not None:
        run.results = ListedRows(listing, examples.positions[held].tolist())
    run.metrics |= metrics | {
        "measured_on": "held-out rows",
        "training_rows": len(examples.texts),
        "skipped_rows": examples.skipped,
        "overlap": 0,
    }
    if run.validation is None:
        return
    fitted = set(map(copy_key, examples.texts))
    unseen = [
        (position, row)
        for position, row in enumerate(run.validation)
        if _key(model, row["text"]) not in fitted and row.get("group") not in examples.groups
    ]
    overlap = len(run.validation) - len(unseen)
    run.metrics |= {"validation_rows_also_in_training": overlap, "overlap": overlap}
    if unseen:
        metrics, run.results, _ = _score_rows(model, unseen)
        run.metrics |= metrics | {"measured_on": "validation_dataset"}
        run.results_are_of_validation = True


def _score_rows(
    model: Classifier, rows: Iterable[tuple[int, Row]]
) -> tuple[Metrics, ListedRows, list[str]]:
    """Give the figures, the results, and the scored texts."""
    target, texts, cells = _target_of(model), {}, []
    for position, row in rows:
        require_target(target, row)
        if target == "labels" or label_key(row[target]):
            texts[position] = row["text"]
            cells.append(row[target])
    names, truth = _read_truth(model, target, cells)
    outputs = predict(model, list(texts.values()), None)
    outputs = np.pad(outputs, ((0, 0), (0, len(names) - len(model.labels))))
    metrics, listing = _measure(model, names, truth, outputs)
    return metrics, ListedRows(listing, list(texts)), list(texts.values())


def _read_truth(model: Classifier, target: Target, cells: list[str]) -> tuple[list[str], Array]:
    """Give the model's labels followed by the rows' others, and what is true of each row."""
    if target == "score":
        if not cells:
            raise InputError('Column "score" has no values.')
        return model.labels, np.array(read_scores(cells))[:, None]
    if target == "labels":
        check_tag_separator(cells, model.labels)
    read = cache(read_tags if target == "labels" else lambda label: {label_key(label): label})
    lists, names = list(map(read, cells)), {label_key(label): label for label in model.labels}
    found = dict(chain.from_iterable(own.items() for own in reversed(lists)))
    unknown = {key: name for key, name in sorted(found.items()) if key not in names}
    if len(unknown) == len(found) or len(unknown) > MAX_LABELS:
        raise InputError(
            f"The model's labels are {listed(model.labels)}, but "
            f'column "{target}" has {listed([*unknown.values()]) or "no values"}.'
        )
    columns = {key: column for column, key in enumerate(names | unknown)}
    if target == "label":
        truth = np.array([columns[key] for (key,) in lists])
    else:
        truth = np.zeros((len(lists), len(columns)), np.bool_)
        for row, own in enumerate(lists):
            truth[row, [columns[key] for key in own]] = True
    return [*model.labels, *unknown.values()], truth


def _measure(
    model: Classifier, names: list[str], truth: Array, outputs: FloatArray
) -> tuple[Metrics, Callable[[], Listing]]:
    if isinstance(model, Scorer):
        pair = truth[:, 0], outputs[:, 0]
        return regression_metrics(*pair), partial(list_scores, *pair)
    if isinstance(model, Tagger):
        bars = np.pad(model.thresholds, (0, len(names) - len(model.labels)), constant_values=1)
        metrics, marks = tag_metrics(names, truth, outputs, bars), truth
        listing = partial(list_tags, names, truth, outputs, bars)
    else:
        metrics, marks = (
            classification_metrics(names, truth, outputs),
            np.eye(len(names), dtype=bool)[truth],
        )
        listing = partial(list_labels, names, truth, outputs)
    return metrics | {"thresholds": threshold_table(model.labels, marks, outputs)}, listing


def _target_of(model: Classifier) -> Target:
    if isinstance(model, Scorer):
        return "score"
    return "labels" if isinstance(model, Tagger) else "label"


def _key(model: Classifier, text: str) -> str:
    return copy_key(as_read(text, model.cleaning))
