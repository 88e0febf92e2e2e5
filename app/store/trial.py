"""Load foreign weights and answer with them, in a process whose crash or memory harms no request.

Kernels do not check their indices, so arrays that do not fit together can end a process.
"""

import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any

from models.choice import Choice, Versioned
from models.errors import InputError
from models.operation import to_json
from models.operations import batch_operations
from models.registry import find_method
from models.weights import Weights

# A first use compiles kernels.
_MAX_SECONDS = 600
_REFUSED = 3
_SAMPLES = {
    "harbours": "You won't believe why 17 ferries left the harbour! The quay, she said, was dry. ",
    "паромы": "Вы не поверите, почему 17 паромов ушли из гавани! Причал, сказала она, был сух. ",
}
# Enough for a verdict on authorship.
_TEXT_WORDS = 1500


def try_weights(versions: Iterable[tuple[str, str, Path]]) -> None:
    """Raise ValueError unless each (task, method, file) answers, built on the one before it."""
    # -P keeps the current folder, which may have a `models` of its own, off the path.
    command = [sys.executable, "-P", "-m", __name__, *map(str, chain(*versions))]
    try:
        ran = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_MAX_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise ValueError(f"its model gave no answer in {_MAX_SECONDS} seconds") from None
    if ran.returncode == _REFUSED:
        raise ValueError(ran.stdout.decode(errors="replace").splitlines()[-1])
    if ran.returncode:
        raise ValueError("its model crashed, or ran out of memory, when it was tried")


def try_version(task: str, method: str, path: str, vectors: Any) -> Any:
    weights = Weights.from_bytes(Path(path).read_bytes())
    if not weights.is_finite():
        raise ValueError("its weights hold NaN or infinity")
    model = find_method(task, method)[1].restore(weights, vectors)
    for operation in batch_operations(task).values():
        assert operation.batch
        others = dict.fromkeys(operation.other_models, Choice[Any](None))
        choice = Choice(Versioned("trial@1", task, model), others=others)
        for word, text in _SAMPLES.items():
            # A different text in each column, since what two texts share is not compared.
            row = {
                column: " ".join(Random(column).choices(text.split(), k=_TEXT_WORDS))
                if column != "word"
                else word
                for column in operation.batch.columns[0]
            }
            # A route may refuse the sample, as `decode` does.
            with suppress(InputError):
                to_json(operation.answer_rows(choice, [row], {}))
    return model


def _main(arguments: list[str]) -> None:
    model = None
    try:
        for start in range(0, len(arguments), 3):
            task, method, path = arguments[start : start + 3]
            model = try_version(task, method, path, model)
    except Exception as error:
        cause = f"\n{type(error).__name__}: {' '.join(str(error).split())}"
        sys.stdout.buffer.write(cause.encode(errors="replace"))
        sys.exit(_REFUSED)


if __name__ == "__main__":
    _main(sys.argv[1:])
