import pytest

from models.errors import InputError
from workers import devices


def test_a_gpu_that_torch_cannot_use_is_passed_over(monkeypatch):
    monkeypatch.setattr(devices, "_has_driver", lambda: True)
    # Where there is a GPU, this hides it.
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert devices.choose_device("auto") == "cpu"
    with pytest.raises(InputError, match=r"cuda:0.*Error: .*CUDA"):
        devices.choose_device("cuda:0")
