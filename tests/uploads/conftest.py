import pytest

from app.uploads.reading import read_upload


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """The rows of a file with this name and content."""
    path = tmp_path_factory.mktemp("uploads") / "upload"

    def read(name, content, encoding=None, max_bytes=10**8):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [row for _, row in read_upload(path, name, encoding=encoding, max_bytes=max_bytes)]

    return read
