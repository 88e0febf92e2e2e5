"""Temporary files, which hold users' texts, and so must not outlast a process that is killed."""

import secrets
import shutil
import weakref
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout


class Scratch:
    """A folder of this process's own, locked for as long as it lives."""

    def __init__(self, root: Path) -> None:
        root.mkdir(mode=0o700, exist_ok=True)
        self.folder = root / secrets.token_hex(8)
        # Locked first, so that no clean-up finds the folder unlocked.
        lock = _lock(self.folder)
        lock.acquire()
        self.folder.mkdir()
        weakref.finalize(self, _remove, self.folder, lock)

    def remove_abandoned(self) -> None:
        for folder in filter(Path.is_dir, self.folder.parent.iterdir()):
            with suppress(Timeout):
                lock = _lock(folder)
                lock.acquire(blocking=False)
                _remove(folder, lock)


def _lock(folder: Path) -> FileLock:
    return FileLock(f"{folder}.lock", thread_local=False)


def _remove(folder: Path, lock: FileLock) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    Path(lock.lock_file).unlink(missing_ok=True)
    lock.release()
