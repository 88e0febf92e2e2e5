"""Which device a worker trains on."""

import ctypes
import re
import subprocess
import sys

from models.errors import InputError


def choose_device(asked: str) -> str:
    match = re.fullmatch(r"auto|cpu|cuda(?::(\d+))?", asked)
    if match is None:
        raise InputError(f'--device is "{asked}". Use auto, cpu or cuda:N.')
    index, count = int(match[1] or 0), 0 if asked == "cpu" else _count_gpus()
    if index < count:
        return f"cuda:{index}"
    if asked.startswith("cuda"):
        raise InputError(f'--device is "{asked}", but torch finds {count} CUDA devices here.')
    return "cpu"


def _count_gpus() -> int:
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return 0
    # In another process, so that the worker itself holds neither torch nor a CUDA context.
    probe = [sys.executable, "-P", "-c", "import torch; print(torch.cuda.device_count())"]
    return int(subprocess.run(probe, capture_output=True, check=True).stdout.split()[-1])
