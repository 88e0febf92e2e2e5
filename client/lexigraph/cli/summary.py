"""A trained or evaluated classifier in a few lines, with its worst mistakes."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lexigraph.cli.output import print_table, printable
from lexigraph.cli.session import Session

_MISTAKES = 5
_WEAKEST_LABELS = 3
_TEXT_CHARACTERS = 60


def has_summary(job: Mapping[str, Any]) -> bool:
    """Jobs of 0.1.0 kept no rows, and their metrics have no `overlap`."""
    return job["task"] == "informativeness" and "overlap" in (job["metrics"] or {})


def print_summary(session: Session, job: Mapping[str, Any]) -> None:
    print(*map(printable, _figures(job["metrics"])), sep="\n")
    with TemporaryDirectory(prefix="lexigraph-") as scratch:
        path = session.client.output(job["id"], Path(scratch, "rows.jsonl"), limit=_MISTAKES)
        rows = list(map(json.loads, path.read_bytes().splitlines()))
    text = job["options"].get("columns", {}).get("text") or "text"
    if mistakes := [_mistake(row, text) for row in rows if row.get("correct") is not True]:
        print("\nThe worst mistakes:")
        print_table(mistakes)
    print(f"\nEvery row: lexigraph jobs output {job['id']} -o rows.xlsx")
    print(f"Every figure: lexigraph jobs show {job['id']} --json")


def _figures(metrics: Mapping[str, Any]) -> Iterator[str]:
    where = {"held-out rows": "held-out rows", "validation_dataset": "validation rows"}
    rows = f"On {metrics['rows']:,} {where.get(metrics.get('measured_on', ''), 'rows')}"
    if "training_rows" in metrics:
        skipped = metrics["skipped_rows"]
        yield (
            f"Trained on {metrics['training_rows']:,} rows in {metrics['seconds']:g} s"
            + (f"; skipped {skipped:,} without a label or words." if skipped else ".")
        )
    if "accuracy" in metrics:
        yield (
            f"{rows}: accuracy {metrics['accuracy']:.1%}, balanced accuracy "
            f"{metrics['balanced_accuracy']:.1%}. Always giving the commonest label scores "
            f"{metrics['majority_baseline']:.1%}."
        )
    elif "macro_f1" in metrics:
        yield f"{rows}: macro F1 {metrics['macro_f1']:.3f}, micro F1 {metrics['micro_f1']:.3f}."
    else:
        yield (
            f"{rows}: mean squared error {metrics['mean_squared_error']:.4g}, mean absolute error "
            f"{metrics['mean_absolute_error']:.4g}. Always giving the mean has a squared error of "
            f"{metrics['baseline_squared_error']:.4g}."
        )
    labels = [(name, own) for name, own in metrics.get("labels", {}).items() if own["rows"]]
    if weakest := sorted(labels, key=lambda label: label[1]["f1"])[:_WEAKEST_LABELS]:
        yield ("The weakest labels" if len(labels) > len(weakest) else "By label") + ":"
    for name, own in weakest:
        yield (
            f"  {name}: precision {own['precision']:.1%}, recall {own['recall']:.1%}, "
            f"of {own['rows']:,} {'row' if own['rows'] == 1 else 'rows'}"
        )
    if metrics["unanswered"]:
        yield f"Rows without an answer: {metrics['unanswered']:,}."
    if overlap := metrics["overlap"]:
        is_left_out = "training_rows" in metrics
        effect = "They were left out." if is_left_out else "They flatter these figures."
        yield f"Rows that were also in training: {overlap:,}. {effect}"


def _mistake(row: Mapping[str, Any], column: str) -> dict[str, Any]:
    cells = {name.casefold(): cell for name, cell in row.items() if isinstance(cell, str)}
    text = " ".join((cells.get(column.casefold()) or max(cells.values(), key=len)).split())
    # The user's columns come first, and may have the names of another kind of model's results.
    names = list(row)
    result = {name: row[name] for name in names[names.index("row") :]}
    answer = next(result[name] for name in ("label", "labels", "score") if name in result)
    shown = {"row": row["row"], "expected": row["expected"], "predicted": answer}
    if "probability" in result:
        shown["probability"] = result["probability"]
    cut = text if len(text) <= _TEXT_CHARACTERS else f"{text[: _TEXT_CHARACTERS - 1]}…"
    return shown | {"text": cut}
