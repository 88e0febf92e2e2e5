import json
from pathlib import Path

import pytest

from tests.documents.samples import FILES, NAMES, PARAGRAPHS, TEXT


def test_a_story_gets_one_verdict_in_every_format(lexigraph):
    Path("story").mkdir()
    for format, content in FILES.items():
        Path("story", NAMES[format]).write_bytes(content)
    Path("story/story.txt").write_text(TEXT)
    known = "The ferry left at dawn, and nobody on the pier waved; the captain slept. " * 40
    results = json.loads(lexigraph("verify", known, "story", "--json").stdout)["results"]
    assert len(results) == len(FILES) + 1
    assert results[0]["probability"] is not None
    for result in results:
        assert result["probability"] == pytest.approx(results[-1]["probability"], abs=1e-5)


def test_a_document_is_known_under_any_name_and_in_a_pipe(lexigraph):
    Path("story.txt").write_bytes(FILES["tei"])
    results = json.loads(lexigraph("classify", "story.txt", "--json").stdout)["results"]
    assert len(results) == len(PARAGRAPHS)
    assert lexigraph("extract", input=FILES["pdf"]).stdout == f"{TEXT}\n"
    Path("old.doc").write_bytes(b"\xd0\xcf\x11\xe0")
    assert '"old.doc" is an old Word' in lexigraph("wiener", "old.doc", code=2).stderr
    assert "no file" in lexigraph("wiener", "my story.docx", code=2).stderr
