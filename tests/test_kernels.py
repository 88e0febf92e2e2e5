import subprocess
import sys

INNER = "from models.kernels import kernel\n@kernel\ndef inner():\n    return {}\n"
OUTER = """
from models.kernels import kernel
from tasks.shared.inner import inner
@kernel
def outer():
    return inner()
"""


def test_a_cached_kernel_follows_a_change_in_another_package(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    for package in ("shared", "own"):
        (tmp_path / "tasks" / package).mkdir(parents=True)
    (tmp_path / "tasks/own/outer.py").write_text(OUTER)
    command = [sys.executable, "-B", "-c", "from tasks.own.outer import outer; print(outer())"]
    for value in (1, 22):
        (tmp_path / "tasks/shared/inner.py").write_text(INNER.format(value))
        assert int(subprocess.check_output(command, cwd=tmp_path)) == value
    assert list(tmp_path.glob("cache/**/outer.*.nbc"))
