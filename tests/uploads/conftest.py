import pytest

from app.uploads.reading import read_upload
from app.uploads.source import Source


@pytest.fixture(scope="session")
def upload(tmp_path_factory):
    """The rows of a file with this name and content, by their places, and the notes on it."""
    path = tmp_path_factory.mktemp("uploads") / "upload"

    def upload(name, content, encoding=None, max_bytes=10**8, **fields):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        source = Source(path, name, encoding, max_bytes, **fields)
        return {place: row for block in read_upload(source) for place, row in block}, source.notes

    return upload


@pytest.fixture(scope="session")
def read(upload):
    return lambda *file, **fields: list(upload(*file, **fields)[0].values())
