"""The child process, and the ways in which users reach it."""

import gzip
import subprocess
import sys

import psutil
import pytest

from app.documents import reader
from app.documents.reader import DocumentReader
from app.uploads.reading import read_upload
from models.cancellation import CancellationToken, Cancelled
from models.errors import InputError, TooLargeError
from tests.documents.samples import FILES, NAMES, PARAGRAPHS, TEXT, TITLE, as_docx
from tests.uploads.samples import as_zip

SLOW = "*a* [b](c) " * 500_000


def rows(source):
    return [row for block in read_upload(source) for _, row in block]


def test_a_zip_has_a_row_for_each_document(saved):
    files = {f"ann/{format}-{NAMES[format]}": content for format, content in FILES.items()}
    found = rows(saved("a.zip", as_zip(files | {"ann/~$lock.docx": b"\xff", "ann/a.txt": TEXT})))
    assert [(row["author"], row["text"]) for row in found] == [("ann", TEXT)] * (len(FILES) + 1)


def test_a_document_alone_has_a_row_for_each_paragraph(saved):
    found = rows(saved("a.txt.gz", gzip.compress(FILES["tei"])))
    assert found == [{"text": paragraph} for paragraph in PARAGRAPHS]
    with pytest.raises(InputError, match=r"is HTML, not \.csv"):
        rows(saved("a.csv", FILES["html"]))


def test_time_is_limited(saved, monkeypatch):
    monkeypatch.setattr(reader, "MAX_CPU_SECONDS", 0.2)
    with DocumentReader() as documents, pytest.raises(TooLargeError, match=r"0\.2 seconds"):
        documents.read(saved("a.md", SLOW))


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits a process's memory.")
def test_memory_is_limited(saved, monkeypatch):
    monkeypatch.setattr(reader, "MAX_MEMORY_BYTES", 128 << 20)
    with DocumentReader() as documents:
        assert documents.read(saved("a.docx", FILES["docx"])).text == TEXT
        with pytest.raises(InputError, match="128 MiB"):
            documents.read(saved("a.docx", as_docx("<p/>" * 3_000_000)))


def test_the_child_ends_when_its_client_leaves(saved):
    before = set(psutil.Process().children())
    with pytest.raises(Cancelled), DocumentReader() as documents:
        CancellationToken(cancelled=True).run(lambda: documents.read(saved("a.md", SLOW)))
    assert set(psutil.Process().children()) <= before


def test_the_api_imports_no_parser():
    code = (
        "import sys, app.routes.documents, app.uploads.reading;"
        "sys.exit(bool(sys.modules.keys() & {'pypdfium2', 'selectolax', 'app.documents.child'}))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_route_gives_the_text_or_the_cause(api):
    def post(status, name, content, **fields):
        files = {"file": (name, content)}
        return api.ask("POST", "/v1/documents/extract", status, files=files, data=fields)

    assert post(200, "a.pdf", FILES["pdf"]) == {"text": TEXT, "title": TITLE, "format": "pdf"}
    plain = post(200, "a.txt", "Да".encode("cp1251"), encoding="cp1251")
    assert plain == {"text": "Да", "title": None, "format": "text"}
    assert "damaged" in post(422, "a.pdf", FILES["pdf"][:99])["detail"]
    assert "table" in post(422, "a.csv", b"text\nHello\n")["detail"]
    assert "sheet" in post(422, "a.txt", b"Hello", sheet="1")["detail"]
    headers = {"Authorization": "Bearer wrong"}
    api.ask("POST", "/v1/documents/extract", 401, files={"file": b"a"}, headers=headers)
