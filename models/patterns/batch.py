"""The recursive map in batch: each epoch moves every cell to the mean of what it and its
neighbours won, in one visit to each word beginning."""

from importlib import import_module

import numpy as np
from scipy.sparse import csr_array

from models.arrays import FloatArray, IntArray
from models.patterns.letters import Alphabet
from models.patterns.som import respond
from models.patterns.survey import find_patterns
from models.patterns.task import BatchOptions
from models.patterns.trie import Trie
from models.training.run import Run
from models.weights import Weights

# Shares of the epochs. The neighbourhood shrinks to nothing, then idle cells are reseeded, and
# the rest lets the cells settle, since each move changes the contexts of the others.
ORDERED, RESEEDED = 0.35, 0.8
# Beginnings a cell: the most frequent carry most of the text, and are enough until the end.
ROUGH, FINE = 6, 20
# The share of the cells that may leave a repeated pattern in one epoch.
MOVED = 0.05


def train_batch(
    trie: Trie, alphabet: Alphabet, side: int, options: BatchOptions, run: Run
) -> FloatArray:
    cells = side * side
    weights = np.zeros((cells, alphabet.bits + cells), np.float32)
    weights[:, : alphabet.bits] = np.random.default_rng(options.seed).random((cells, alphabet.bits))
    epoch = 0
    if run.resumed:
        weights, epoch = run.resumed.arrays["weights"].copy(), run.resumed.config["epoch"]
    rough, fine = trie.heaviest(ROUGH * cells), trie.heaviest(FINE * cells)
    # On a CPU NumPy is the faster of the two, and saves the import.
    device = None if run.device == "cpu" else run.device

    seconds, done = run.seconds_left, epoch / options.epochs
    while done < 1:
        part = rough if done < RESEEDED else fine
        inputs, winners, errors = sweep(part, alphabet, weights, options, device)
        won = csr_array(
            (part.counts[1:].astype(np.float32), (winners[1:], np.arange(1, len(part)))),
            shape=(cells, len(part)),
        )
        sums, wins = won @ inputs, won.sum(1)[:, None]
        if done < ORDERED:
            sigma = side / 4 * (2 / side) ** (done / ORDERED)
            sums, wins = _spread(sums, side, sigma), _spread(wins, side, sigma)
        np.divide(sums, wins, out=weights, where=wins > 1e-6)
        if done >= ORDERED:
            idle, seeds = _reseed(part, winners, errors, side, done < RESEEDED)
            weights[idle] = inputs[seeds]
            # A moved cell will be about as active as the one that it relieves.
            contexts = weights[:, alphabet.bits :]
            contexts[:, idle] = contexts[:, winners[seeds]]

        epoch += 1
        # Under a deadline the clock drives the schedule, so that the map still ends sharp.
        by_clock = 0 if run.max_seconds is None else 1 - run.seconds_left / max(seconds, 1e-9)
        done = max(epoch / options.epochs, by_clock, run.expired)
        error = float(np.average(errors[1:], weights=part.counts[1:]))
        run.report(0.8 * min(done, 1), quantisation_error=error)
        run.checkpoint(lambda: Weights({"weights": weights}, {"epoch": epoch}))  # noqa: B023
    return weights


def sweep(
    trie: Trie, alphabet: Alphabet, weights: FloatArray, options: BatchOptions, device: str | None
) -> tuple[FloatArray, IntArray, FloatArray]:
    """Give each node's input (its code, then its context), its winner and that cell's error.

    The map runs in torch on `device`, or in NumPy where that is None.
    """
    library = import_module("torch") if device else np
    codes = library.asarray(alphabet.codes(trie.letters), device=device)
    inputs = library.zeros((len(trie), weights.shape[1]), dtype=codes.dtype, device=device)
    winners = library.zeros(len(trie), dtype=library.int64, device=device)
    least = library.zeros_like(inputs[:, 0])
    inputs[:, : alphabet.bits] = codes
    for level, contexts, rows, errors in respond(
        trie, codes, library.asarray(weights, device=device), options.alpha, options.beta, library
    ):
        inputs[level, alphabet.bits :] = contexts[rows]
        winners[level], least[level] = errors.argmin(1), library.amin(errors, 1)
    if device:
        return inputs.cpu().numpy(), winners.cpu().numpy(), least.cpu().numpy()
    return inputs, winners, least


def _spread(values: FloatArray, side: int, sigma: float) -> FloatArray:
    """Share each cell's row with its neighbours by exp(−d²/σ²), one axis of the grid at a time."""
    axis = np.arange(side, dtype=np.float32)
    shares = np.exp(-np.square((axis[:, None] - axis) / sigma).clip(max=20))
    across = shares @ values.reshape(side, side, -1)
    return (shares @ across.reshape(side, -1)).reshape(values.shape)


def _reseed(
    trie: Trie, winners: IntArray, errors: FloatArray, side: int, duplicates_too: bool
) -> tuple[list[int], list[int]]:
    """Pair cells that add nothing with the badly served beginnings that they should take over."""
    cells = side * side
    wins = np.bincount(winners[1:], trie.counts[1:], cells)
    idle = np.flatnonzero(wins == 0).tolist()
    if duplicates_too:
        patterns = find_patterns(trie, winners, wins)
        ascending = np.argsort(wins, kind="stable").tolist()
        busiest = {patterns[cell]: cell for cell in ascending}
        repeats = [cell for cell in ascending if wins[cell] and busiest[patterns[cell]] != cell]
        idle += repeats[: int(MOVED * cells)]

    # Each cell gives up at most one beginning, its costliest, and only if it has another.
    costly = 1 + np.argsort(-(trie.counts * errors)[1:], kind="stable")
    _, firsts = np.unique(winners[costly], return_index=True)
    seeds = costly[np.sort(firsts)]
    spare = (trie.counts[seeds] < wins[winners[seeds]]) & ~np.isin(winners[seeds], idle)
    seeds = seeds[spare][: len(idle)].tolist()

    # The nearest idle cell takes it, which keeps what it can of the map's order.
    moved = []
    for donor in winners[seeds].tolist():
        rows, columns = np.divmod(idle, side)
        nearest = np.hypot(rows - donor // side, columns - donor % side).argmin()
        moved.append(idle.pop(nearest))
    return moved, seeds
