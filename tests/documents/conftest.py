import pytest

from app.documents.child import parse
from app.documents.formats import identify
from app.uploads.source import Source


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("documents") / "file"

    def saved(name, content, encoding=None):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Source(path, name, encoding, 10**8)

    return saved


@pytest.fixture(scope="session")
def extract(saved):
    """Parse a file in this process."""

    def extract(name, content, encoding=None):
        source = saved(name, content, encoding)
        return parse(identify(source), source)

    return extract
