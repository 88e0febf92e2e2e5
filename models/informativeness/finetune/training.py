"""Fine-tune a pretrained encoder, and weigh it against a fused model on held-out rows."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from models.arrays import FloatArray, IntArray
from models.informativeness.evaluation import record_metrics
from models.informativeness.examples import Examples, read_examples, row_weights
from models.informativeness.finetune.model import FinetunedClassifier, Head
from models.informativeness.finetune.tuning import Tuner, epochs_for
from models.informativeness.fused.corpus import build_corpus
from models.informativeness.fused.selection import choose_features
from models.informativeness.fused.training import fit_fused
from models.informativeness.options import FinetuneOptions
from models.task import Rows
from models.training.calibration import softmax
from models.training.metrics import classification_metrics
from models.training.run import Run
from models.training.splits import hold_out
from models.vectors.encoder import for_serving
from models.vectors.hub import fetch_encoder

_HELD_OUT_SHARE = 0.2
_MAX_HELD_OUT = 1000
# Up to this many rows, those held out are too many to go without.
_FEW_ROWS = 2000
# The weights of the encoder and of `fused` until held-out rows show better, and their spread.
_PRIOR_WEIGHTS = np.array([0.8, 0.4])
_PRIOR_DEVIATION = 0.3


def train(rows: Rows, options: FinetuneOptions, run: Run) -> FinetunedClassifier:
    examples = read_examples(rows, options)
    fetched = fetch_encoder(options.source, options.prompt, run.metrics)
    # The head takes the place of any Dense modules, and tuning may teach a longer reading.
    encoder = replace(
        fetched,
        max_tokens=min(options.max_tokens, fetched.network.positions),
        readout=replace(fetched.readout, dense=(), kept=None),
    )
    quiet = replace(run, on_progress=None)
    reading = choose_features(examples, options, quiet)
    corpus = build_corpus(examples, reading, quiet)
    examples = corpus.examples
    # This takes seconds, and must not be cut short by the time that the encoder uses.
    fused, scored, fused_probs = fit_fused(corpus, reading, replace(quiet, max_seconds=None))
    chosen = _choose_held_out(examples, scored, options.seed)
    held = scored[chosen]
    fitted = np.flatnonzero(~np.isin(examples.units, examples.units[held]))

    few, epochs = len(examples.texts) <= _FEW_ROWS, epochs_for(len(fitted), options)
    tuner = Tuner(encoder, examples.texts, examples.labels)
    tuner.start_at_centroids(fitted, run.device)
    tuner.tune(fitted, epochs, options, run, (0.05, 0.65 if few else 0.95))
    served = for_serving(encoder, run.metrics)
    pooled = served.pool(served.token_ids([examples.texts[row] for row in held]))
    parts = np.array(
        [Head(*tuner.slopes_and_bias()).score(pooled), np.log(fused_probs[chosen] + 1e-30)]
    )
    truth = examples.labels[held]
    for name, scores in zip(("encoder", "fused"), parts, strict=True):
        alone = classification_metrics(examples.names, truth, softmax(scores))
        run.metrics[f"{name}_alone_balanced_accuracy"] = alone["balanced_accuracy"]
    weights = _weigh(parts, truth, row_weights(truth, options.balance))

    if few and not run.expired:
        # The last checkpoint stays an earlier one, with which another attempt can score `held`.
        everything, unsaved = np.arange(len(examples.texts)), replace(run, on_checkpoint=None)
        tuner.tune(everything, max(1, epochs // 2), options, unsaved, (0.65, 0.95))
        served = for_serving(encoder, run.metrics)
    slopes, bias = (weights[0] * part for part in tuner.slopes_and_bias())
    model = FinetunedClassifier(served, Head(slopes, bias), fused, float(weights[1]))
    record_metrics(model, examples, held, softmax(np.tensordot(weights, parts, 1)), run)
    run.metrics |= {"epochs": epochs, "features": reading.features}
    return model


def _choose_held_out(examples: Examples, scored: IntArray, seed: int) -> IntArray:
    """Choose among the rows for which `fused` has a held-out score, and give their places."""
    among = examples.take(scored)
    wanted = min(_HELD_OUT_SHARE * len(examples.texts), _MAX_HELD_OUT)
    return np.flatnonzero(hold_out(among.labels, among.units, wanted / len(scored), seed))


def _weigh(parts: FloatArray, truth: IntArray, importance: FloatArray) -> FloatArray:
    """Give each part's likeliest weight. Without a prior, a dozen rows could silence either."""

    def loss(weights: FloatArray) -> float:
        logs = log_softmax(np.tensordot(weights, parts, 1), axis=1)[np.arange(len(truth)), truth]
        surprise = np.square((weights - _PRIOR_WEIGHTS) / _PRIOR_DEVIATION).sum() / 2
        return surprise - importance @ logs

    return minimize(loss, _PRIOR_WEIGHTS, bounds=[(0, None)] * len(parts)).x
