import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

ROOT = Path(__file__).parents[2]
START = """
from app.launch import open_store, prepare
with open_store() as store:
    prepare(store)
    print(store.versions.load(store.versions.resolve("words"), None).encode(["a"]).shape)
    import models
    print(models.__file__)
"""


def test_a_wheel_holds_every_file_and_starts_where_it_cannot_write(tmp_path):
    uv = Path(sys.executable).with_name("uv")
    subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    site, home = tmp_path / "site", tmp_path / "home"
    with ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert next(tmp_path.glob("*.whl")).stat().st_size < 100e6
    assert list(site.glob("*.dist-info/licenses/NOTICE"))
    for package in ("app", "models", "workers", "migrations"):
        for path in (ROOT / package).rglob("*.*"):
            assert "__pycache__" in path.parts or (site / path.relative_to(ROOT)).exists()

    # A file in its place keeps even root from making the folder.
    for marker in list(site.rglob("__init__.py")):
        marker.with_name("__pycache__").touch()
    environment = {"PATH": os.environ["PATH"], "PYTHONPATH": site, "LEXIGRAPH_HOME": home}
    printed = subprocess.check_output(
        [sys.executable, "-P", "-c", START], env=environment, text=True
    )
    assert printed.splitlines() == ["(1, 64)", str(site / "models/__init__.py")]
    assert list((home / "kernels").rglob("*.nbi"))
