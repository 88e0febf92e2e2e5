"""Where numba keeps a compiled kernel.

numba sees a change only in a kernel's own file, not in the kernels and constants that it imports.
Here the folder is named by a hash of all those files, so a stale kernel is never found.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import UserWideCacheLocator

_FROM_IMPORT = re.compile(r"^from ([\w.]+) import (\([^)]*|.*)", re.MULTILINE)


class SourceHashLocator(UserWideCacheLocator):
    def __init__(self, function: Any, source_file: str) -> None:
        super().__init__(function, source_file)
        if root := _cache_root():
            self._cache_path = root
        folder = _source_hash(Path(source_file), function.__module__)
        self._cache_path = str(Path(self._cache_path, folder))


@cache
def _cache_root() -> str | None:
    """Give None for a read-only install, which uses the user's cache folder."""
    package = Path(__file__).parent
    beside_sources = str(package / "__pycache__") if os.access(package, os.W_OK) else None
    return os.environ.get("NUMBA_CACHE_DIR") or beside_sources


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
