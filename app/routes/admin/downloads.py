"""A reply that is written whole before it is sent, so that a failure is never a cut-off file."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from fastapi import Response
from fastapi.responses import StreamingResponse

from app.store.blobs import CHUNK_BYTES
from app.store.store import Store


def download(
    store: Store, write: Callable[[Path], None], filename: str, media_type: str
) -> Response:
    with store.blobs.scratch_file() as path:
        write(path)
        # The open file outlives its name, and so cannot be left behind.
        file = path.open("rb")

    def blocks() -> Iterator[bytes]:
        with file:
            while block := file.read(CHUNK_BYTES):
                yield block

    headers = {
        "Content-Length": str(os.fstat(file.fileno()).st_size),
        "Content-Disposition": f'attachment; filename="{filename}"',
    }
    return StreamingResponse(blocks(), headers=headers, media_type=media_type)
