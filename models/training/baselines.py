"""Whether a model that was cut short has learnt anything, judged by its own metrics."""

from collections.abc import Iterator
from statistics import mean

from models.errors import TrainingError
from models.task import Metrics
from models.training.run import Run

_ROUNDING = 1e-9


def check_fit_for_use(run: Run) -> None:
    """Fail a training that used up its time and is no better than its task's trivial baseline."""
    if run.cut_short and (shortfall := next(_shortfalls(run.metrics), None)):
        raise TrainingError(
            f"The training ran out of time, with a model that is no use: {shortfall}. Raise "
            f"max_seconds, which is {run.max_seconds:g}, or leave it out."
        )


def _shortfalls(metrics: Metrics) -> Iterator[str]:
    accuracy, auc = metrics.get("balanced_accuracy"), metrics.get("auc")
    labels = metrics.get("confusion", {}).get("matrix", [])
    # A label with no held-out row takes no part in the balanced accuracy.
    count = sum(map(any, labels))
    if accuracy is not None and count > 1 and accuracy <= 1 / count + _ROUNDING:
        yield f"its balanced accuracy is {accuracy:.2f}, and guessing gets {1 / count:.2f}"
    if (r2 := metrics.get("r2")) is not None and r2 <= 0:
        yield "its scores are no nearer than their mean"
    if (f1 := metrics.get("micro_f1")) is not None:
        share = mean(tag["rows"] for tag in metrics["labels"].values()) / metrics["rows"]
        if f1 <= 2 * share / (1 + share) + _ROUNDING:
            yield f"its F1 is {f1:.2f}, no more than for giving every row every tag"
    if auc is not None and auc <= 0.5:
        yield f"its AUC is {auc:.2f}, and guessing gets 0.5"
    if metrics.get("word_error") == 1:
        yield "it decodes every held-out word wrongly"
    if (unigram := metrics.get("unigram_perplexity")) and metrics["perplexity"] >= unigram:
        yield f"its perplexity is {metrics['perplexity']:.0f}, and word counts give {unigram:.0f}"
