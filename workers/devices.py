"""Which device a worker trains on."""

import ctypes
import re
import subprocess
import sys

from app.logs import log
from models.errors import InputError

# torch counts a GPU whose driver is too old, or that its build has no code for. So compute on it.
_TRIAL = """
import sys, torch
ones = torch.ones(8, 8, device=sys.argv[1])
with torch.autocast("cuda", torch.bfloat16):
    assert (ones @ ones).sum().item() == 512
"""
_ERROR_LINE = re.compile(r"^[\w.]*Error\b.*", re.MULTILINE)


def choose_device(asked: str) -> str:
    match = re.fullmatch(r"auto|cpu|cuda(?::(\d+))?", asked)
    if match is None:
        raise InputError(f'--device is "{asked}". Use auto, cpu or cuda:N.')
    if asked == "cpu" or (asked == "auto" and not _has_driver()):
        return "cpu"
    device = f"cuda:{int(match[1] or 0)}"
    fault = _try(device) if _has_driver() else "There is no NVIDIA driver."
    if fault is None:
        return device
    if asked != "auto":
        raise InputError(f'--device is "{asked}", which is not among usable CUDA devices. {fault}')
    log.warning("the GPU cannot be used, so jobs train on the CPU", cause=fault)
    return "cpu"


def _has_driver() -> bool:
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True


def _try(device: str) -> str | None:
    """Give the reason why torch cannot compute there."""
    # In another process, so that the worker itself holds neither torch nor a CUDA context.
    command = [sys.executable, "-P", "-c", _TRIAL, device]
    ran = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if ran.returncode == 0:
        return None
    return str([f"torch stopped with code {ran.returncode}.", *_ERROR_LINE.findall(ran.stderr)][-1])
