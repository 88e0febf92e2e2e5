"""The recursive map as published: every letter moves the winner and its neighbours."""

from collections.abc import Iterator

import numpy as np

from models.arrays import Array, FloatArray
from models.kernels import vector_kernel
from models.kernels.code_points import code_points
from models.patterns.letters import Alphabet, read_words
from models.patterns.task import OnlineOptions
from models.task import Rows
from models.training.run import Run
from models.weights import Weights

_CHUNK_WORDS = 500
# Keeps activities, and weights that decay toward zero, from turning into slow subnormal floats.
_FLOOR = np.float32(1e-12)


def train_online(
    rows: Rows, alphabet: Alphabet, side: int, words: int, options: OnlineOptions, run: Run
) -> FloatArray:
    """Give the weights after `options.passes` over the text, which has about `words` words."""
    cells = side * side
    weights = np.random.default_rng(options.seed).random((cells, alphabet.bits + cells), np.float32)
    # Contexts are sparse, and from weights far from them no cell would ever become active.
    weights[:, alphabet.bits :] /= cells
    done = 0
    if run.resumed:
        weights, done = run.resumed.arrays["weights"].copy(), run.resumed.config["words"]
    steps = options.learning_rate * neighbourhood(side, options.sigma, options.radius)

    read = 0
    for batch in _batches(rows, options.passes):
        read += len(batch)
        if read <= done:
            continue
        points = code_points(" ".join(batch))
        codes, spaces = alphabet.codes(points), points == ord(" ")
        error = learn(weights, codes, spaces, steps, float(options.alpha), float(options.beta))
        run.report(0.8 * min(1, read / (words * options.passes)), quantisation_error=error)
        run.checkpoint(lambda: Weights({"weights": weights}, {"words": read}))  # noqa: B023
        if run.expired:
            break
    return weights


def _batches(rows: Rows, passes: int) -> Iterator[list[str]]:
    for _ in range(passes):
        for words in read_words(rows):
            for start in range(0, len(words), _CHUNK_WORDS):
                yield words[start : start + _CHUNK_WORDS]


def neighbourhood(side: int, sigma: float, radius: float) -> FloatArray:
    """Give h = exp(−d²/σ²) for each pair of cells, and 0 beyond the radius."""
    rows, columns = np.divmod(np.arange(side * side, dtype=np.float32), side)
    squared = (rows[:, None] - rows) ** 2 + (columns[:, None] - columns) ** 2
    return np.exp(-squared / sigma**2) * (squared <= radius**2)


@vector_kernel
def learn(
    weights: FloatArray,
    codes: FloatArray,
    spaces: Array,
    steps: FloatArray,
    alpha: float,
    beta: float,
) -> float:
    """Learn from letters in order, and give the winners' mean error.

    The context is cleared at `spaces`. `steps[k, i]` is γ·h for cell i when k wins.
    """
    cells, bits = len(weights), codes.shape[1]
    # x(t), then y(t−1): the paper treats them as one input.
    signal = np.zeros(bits + cells, np.float32)
    context = signal[bits:]
    errors = np.zeros(cells)
    total, letters = 0.0, 0
    for time in range(len(codes)):
        if spaces[time]:
            context[:] = 0
            continue
        for bit in range(bits):
            signal[bit] = codes[time, bit]
        winner = 0
        for cell in range(cells):
            errors[cell] = alpha * _distance(signal[:bits], weights[cell, :bits])
            errors[cell] += beta * _distance(context, weights[cell, bits:])
            if errors[cell] < errors[winner]:
                winner = cell
        for cell in range(cells):
            step, row = steps[winner, cell], weights[cell]
            if step > 0:
                for index in range(len(row)):
                    row[index] = max(row[index] + step * (signal[index] - row[index]), _FLOOR)
        for cell in range(cells):
            context[cell] = max(np.exp(-errors[cell]), _FLOOR)
        total += errors[winner]
        letters += 1
    return total / max(letters, 1)


@vector_kernel
def _distance(first: FloatArray, second: FloatArray) -> float:
    total = np.float32(0)
    for index in range(len(first)):
        difference = first[index] - second[index]
        total += difference * difference
    return float(total)
