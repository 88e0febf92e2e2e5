import json
from pathlib import Path

import pytest
from openpyxl import load_workbook

from models.authorship.samples import NIGHT_SHIFT
from tests.documents.samples import FILES, NAMES, PARAGRAPHS, TEXT
from tests.uploads.samples import as_csv, as_workbook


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


def test_a_workbook_from_its_upload_to_its_scored_copy(lexigraph, client):
    def merge(workbook):
        workbook["Sheet1"].merge_cells("C3:C22")

    news = [[n, f"The bank raises its rate to {n}%", "news"] for n in range(20)]
    bait = [[n, f"You won't believe these {n} tricks", "bait"] for n in range(20, 40)]
    bait[5][2] = "bait."
    table = [["Exported by", "J. Smith", "March"], ["No", "Story", "Group"], *news, [], *bait]
    Path("a.xlsx").write_bytes(as_workbook([["Notes"], ["None"]], table, edit=merge))
    warnings = lexigraph("datasets", "upload", "a.xlsx").stderr
    assert 'Warning: The sheet "Sheet1" was read, and not "Sheet".' in warnings
    file = "a.xlsx", "--sheet=Sheet1", "--header-row=2", "--column=text=Story"
    trained = lexigraph("train", "informativeness", *file, "--column=label=Group", "--name=sheet")
    assert '"bait." in row 29' in trained.stderr
    lexigraph("batch", "informativeness/classify", *file, "--model=sheet", "-o", "scored.xlsx")
    client.delete_model("sheet")
    header, *rows = load_workbook("scored.xlsx").active.values
    assert header[:5] == ("no", "story", "group", "row", "label")
    assert [row[4] for row in rows] == ["news"] * 20 + ["bait"] * 20
    assert all(table[row[3] - 1][1] == row[1] for row in rows)


def test_an_optional_column_is_switched_off(lexigraph, client):
    states = {"calm": "serene quiet gentle still mild", "anger": "rage fury wrath hate angry"}
    rows = [[word, state, "high"] for state, words in states.items() for word in words.split()]
    Path("a.csv").write_text(as_csv([["Word", "State", "Strength"], *rows]))
    train = "train", "lexicon", "a.csv", "--name=moods", "--method=centroid"
    assert "succeeded" in lexigraph(*train, "--column=strength=").stdout
    client.delete_model("moods")


def test_a_batch_takes_its_candidates_from_a_folder_of_documents(lexigraph):
    Path("authors").mkdir()
    Path("authors/ann_story.docx").write_bytes(FILES["docx"])
    Path("authors/bob_news.txt").write_text(NIGHT_SHIFT)
    Path("a.csv").write_text(as_csv([["text"], [TEXT]]))
    lexigraph("batch", "authorship/attribute", "a.csv", "--candidates=authors", "-o", "a.jsonl")
    ranking = json.loads(Path("a.jsonl").read_text())["ranking"]
    assert {candidate["author"] for candidate in ranking} == {"ann", "bob"}
