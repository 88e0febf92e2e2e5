"""Where numba keeps a compiled kernel.

numba sees a change only in a kernel's own file, not in the kernels and constants that it imports.
Here the folder is named by a hash of all those files, so a stale kernel is never found.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import UserWideCacheLocator

from models.home import home_folder

_FROM_IMPORT = re.compile(r"^from ([\w.]+) import (\([^)]*|.*)", re.MULTILINE)


class SourceHashLocator(UserWideCacheLocator):
    def __init__(self, function: Any, source_file: str) -> None:
        super().__init__(function, source_file)
        folder = _source_hash(Path(source_file), function.__module__)
        self._cache_path = str(_cache_root() / folder)


@cache
def _cache_root() -> Path:
    """Beside the sources, or in the home where the install is read-only."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(chosen)
    beside_sources = Path(__file__).with_name("__pycache__")
    with suppress(OSError):
        beside_sources.mkdir(exist_ok=True)
        if os.access(beside_sources, os.W_OK):
            return beside_sources
    # The home will hold users' texts.
    home_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    return home_folder() / "kernels"


@cache
def _source_hash(path: Path, module: str) -> str:
    root = path.parents[module.count(".") + (path.name == "__init__.py")]
    package = module.partition(".")[0]
    found, unread = {path}, [path]
    while unread:
        new = set(_imported_files(unread.pop(), root, package)) - found
        found |= new
        unread += new
    sources = b"".join(map(_source, sorted(found)))
    return hashlib.sha256(module.encode() + sources).hexdigest()[:16]


@cache
def _imported_files(path: Path, root: Path, package: str) -> tuple[Path, ...]:
    """List the files of the kernel's top-level package that this one imports."""
    return tuple(
        file
        for module, names in _FROM_IMPORT.findall(_source(path).decode())
        if module.partition(".")[0] == package
        for file in _candidates(root.joinpath(*module.split(".")), names)
        if file.is_file()
    )


def _candidates(module: Path, names: str) -> Iterator[Path]:
    yield module.with_suffix(".py")
    if module.is_dir():
        for name in ["__init__", *re.findall(r"\w+", names)]:
            yield module / f"{name}.py"


_source = cache(Path.read_bytes)
