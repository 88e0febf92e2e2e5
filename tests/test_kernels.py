import subprocess
import sys

INNER = "from models.kernels import kernel\n@kernel\ndef inner():\n    return {}\n"
OUTER = (
    "from inner import inner, kernel\n@kernel\ndef outer():\n    return inner()\nprint(outer())\n"
)


def test_a_cached_kernel_follows_a_change_in_a_kernel_that_it_calls(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "outer.py").write_text(OUTER)
    for value in (1, 22):
        (tmp_path / "inner.py").write_text(INNER.format(value))
        assert int(subprocess.check_output([sys.executable, tmp_path / "outer.py"])) == value
    assert list(tmp_path.glob("cache/**/outer.*.nbc"))
