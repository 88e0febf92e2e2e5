"""The recursive map in batch: each epoch moves every cell to the mean of what it and its
neighbours won, in one visit to each word prefix."""

from importlib import import_module

import numpy as np
from scipy.sparse import csr_array

from models.arrays import FloatArray, IntArray
from models.patterns.cells import find_patterns
from models.patterns.letters import Alphabet
from models.patterns.som import respond
from models.patterns.task import BatchOptions
from models.patterns.trie import Trie
from models.training.run import Run
from models.weights import Weights

# The schedule, in shares of the epochs. Until here the neighbourhood shrinks to nothing.
_ORDERING_END = 0.3
# Until here only the most frequent prefixes are visited, which carry most of the text.
_COARSE_END = 0.65
# Until here redundant cells are reseeded. The rest lets the map settle, since each move changes
# the contexts of the other cells.
_RESEEDING_END = 0.88
# Prefixes visited for each cell of the map, before and after _COARSE_END.
_COARSE_PREFIXES = 6
_FINE_PREFIXES = 20
# The share of the cells that may be reseeded as redundant in one epoch.
_MAX_RESEEDED = 0.05
# A cell is redundant if it repeats a pattern, or wins less than this share of the average.
_MIN_WIN_SHARE = 0.15
# Training goes on for up to _EXTRA_EPOCHS while a larger share of the cells wins nothing.
_MAX_DEAD_SHARE = 0.005
_EXTRA_EPOCHS = 8


def train_batch(
    trie: Trie, alphabet: Alphabet, side: int, options: BatchOptions, run: Run
) -> FloatArray:
    cells = side * side
    weights = np.zeros((cells, alphabet.bits + cells), np.float32)
    weights[:, : alphabet.bits] = np.random.default_rng(options.seed).random((cells, alphabet.bits))
    epoch = 0
    if run.resumed:
        weights, epoch = run.resumed.arrays["weights"].copy(), run.resumed.config["epoch"]
    coarse, fine = trie.heaviest(_COARSE_PREFIXES * cells), trie.heaviest(_FINE_PREFIXES * cells)
    # On a CPU NumPy is the faster of the two, and saves the import.
    device = None if run.device == "cpu" else run.device

    seconds, done = run.seconds_left, epoch / options.epochs
    while epoch < options.epochs + _EXTRA_EPOCHS:
        part = coarse if done < _COARSE_END else fine
        inputs, winners, errors = sweep(part, alphabet, weights, options, device)
        sums, wins = _sum_by(winners, cells, part, inputs)
        if done >= 1 and np.mean(wins == 0) <= _MAX_DEAD_SHARE:
            break
        if done < _ORDERING_END:
            sigma = side / 4 * (2 / side) ** (done / _ORDERING_END)
            sums, wins = _spread(sums, side, sigma), _spread(wins, side, sigma)
        np.divide(sums, wins, out=weights, where=wins > 1e-6)
        if done >= _ORDERING_END:
            donors, seeds = _splits(part, inputs, winners, weights)
            idle, taken = _pair(
                _idle_cells(part, winners, cells, done < _RESEEDING_END), donors, side
            )
            weights[idle] = seeds[taken]
            # A moved cell will be about as active as the one that it relieves.
            contexts = weights[:, alphabet.bits :]
            contexts[:, idle] = contexts[:, donors[taken]]

        epoch += 1
        # Under a deadline the clock drives the schedule, so that the map still ends sharp.
        by_clock = 0 if run.max_seconds is None else 1 - run.seconds_left / max(seconds, 1e-9)
        done = max(epoch / options.epochs, by_clock)
        error = float(np.average(errors[1:], weights=part.counts[1:]))
        run.report(0.8 * min(done, 1), quantisation_error=error)
        run.checkpoint(lambda: Weights({"weights": weights}, {"epoch": epoch}))  # noqa: B023
        if run.expired:
            break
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


def _idle_cells(trie: Trie, winners: IntArray, cells: int, duplicates_too: bool) -> list[int]:
    """Give the cells that win nothing, and the least busy of those that add little."""
    wins = np.bincount(winners[1:], trie.counts[1:], cells)
    idle = np.flatnonzero(wins == 0).tolist()
    if duplicates_too:
        patterns = find_patterns(trie, winners, wins)
        ascending = np.argsort(wins, kind="stable").tolist()
        busiest = {patterns[cell]: cell for cell in ascending}
        underused = wins < _MIN_WIN_SHARE * wins.mean()
        repeats = [
            cell
            for cell in ascending
            if wins[cell] and (underused[cell] or busiest[patterns[cell]] != cell)
        ]
        idle += repeats[: int(_MAX_RESEEDED * cells)]
    return idle


def _splits(
    trie: Trie, inputs: FloatArray, winners: IntArray, weights: FloatArray
) -> tuple[IntArray, FloatArray]:
    """Give the cells that gain most by handing over one ending, each with that ending's mean input.

    Prefixes are grouped by their last three letters, since a suffix is spread over many rare
    ones, none of which would earn a cell alone.
    """
    above = trie.parents
    endings = trie.letters | trie.letters[above] << 21 | trie.letters[above[above]] << 42
    _, ending = np.unique(endings, return_inverse=True)
    keys, groups = np.unique(winners << 32 | ending, return_inverse=True)
    sums, sizes = _sum_by(groups, len(keys), trie, inputs)
    donors = keys >> 32
    rest = np.bincount(donors, sizes[:, 0])[donors] - sizes[:, 0]
    means = sums / sizes.clip(1)
    shifts = means - weights[donors]
    gains = sizes[:, 0] * np.vecdot(shifts, shifts) * (rest > 0)
    best = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains)]
    best = best[np.sort(np.unique(donors[best], return_index=True)[1])]
    return donors[best], means[best]


def _pair(idle: list[int], donors: IntArray, side: int) -> tuple[list[int], IntArray]:
    """Send the nearest idle cell to each of the first donors, to keep the map's order."""
    taken = np.flatnonzero(~np.isin(donors, idle))[: len(idle)]
    moved = []
    for donor in donors[taken].tolist():
        rows, columns = np.divmod(idle, side)
        moved.append(idle.pop(np.hypot(rows - donor // side, columns - donor % side).argmin()))
    return moved, taken


def _sum_by(
    groups: IntArray, size: int, trie: Trie, inputs: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Add up the inputs and the counts of each group's nodes."""
    counts, nodes = trie.counts[1:].astype(np.float32), np.arange(1, len(trie))
    members = csr_array((counts, (groups[1:], nodes)), shape=(size, len(trie)))
    return members @ inputs, members.sum(1)[:, None]
