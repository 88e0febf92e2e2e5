"""No copy of a text outlasts its deletion, or the process that was reading it."""

import gzip
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from app.settings import Settings
from app.store.store import Store
from tests.servers import Api, eventually

SECRET = b"card 4111-confidential"


def copies(folder):
    found = []
    for path in folder.rglob("*"):
        with suppress(OSError):
            if SECRET in path.read_bytes():
                found.append(path)
    return found


def test_a_killed_upload_and_a_deleted_dataset_leave_no_copy(tmp_path, monkeypatch):
    home, temporary = tmp_path / "home", tmp_path / "tmp"
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    large = {"file": ("tickets.txt.gz", gzip.compress((SECRET + b"\n") * 3_000_000, 1))}
    with Api(home, "--no-worker") as api, ThreadPoolExecutor(1) as sender:
        dataset = api.upload([{"text": SECRET.decode()}] * 1000)
        sender.submit(api.post, "/v1/admin/datasets", files=large)
        eventually(lambda: copies(home / "scratch"))
        # Files in use are left alone.
        store = Store(Settings(home=home, cleanup_seconds=0.001))
        store.clean()
        assert copies(home / "scratch")
        api.process.stop(signal.SIGKILL)
    store.datasets.delete(dataset)
    assert len(copies(home)) >= 3
    store.clean()
    assert copies(tmp_path) == []
