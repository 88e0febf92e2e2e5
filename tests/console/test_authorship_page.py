import csv
import io
import secrets
import zipfile
from collections import defaultdict
from pathlib import Path

import orjson
import pytest
from playwright.sync_api import expect

from tests.authorship.writers import library, write

AUTHORS = Path(__file__).parents[2] / "examples" / "authors.jsonl"
STORY = AUTHORS.with_name("story.txt")


@pytest.fixture(scope="module")
def works():
    """Each author's texts."""
    found = defaultdict(list)
    for row in map(orjson.loads, AUTHORS.read_bytes().splitlines()):
        found[row["author"]].append(row["text"])
    return dict(found)


def box(console, legend):
    return console.main.locator("fieldset", has=console.page.locator("legend", has_text=legend))


def share(text):
    return pytest.approx(float(text.strip("<>%")) / 100, abs=0.001)


def test_a_users_texts_replace_the_examples_and_the_verdict_names_them(console, api, works):
    known, questioned, *_ = next(iter(works.values()))
    console.open("authorship")
    expect(console.main.locator(".subjects")).to_contain_text("(example)")
    console.choose("Add documents", {"emma.txt": known.encode()}, box(console, "Known"))
    expect(console.main.locator(".answer")).to_have_text("Now add a questioned text.")
    console.drop(box(console, "Questioned"), {"]]><b>.html": f"<p>{questioned}"})
    expect(console.main.locator(".subjects")).to_have_text("]]><b>.html against emma.txt")
    assert "(example)" not in console.main.inner_text()

    body = {"pairs": [{"known": [known], "questioned": questioned}], "explain": True}
    [result] = api.ask("POST", "/v1/authorship/verify", json=body)["results"]
    assert result["probability"] == share(console.fact("Probability of one author").text_content())
    shared = [habit for habit in result["evidence"] if habit["kind"] == "shared"]
    for shown, habit in zip(console.table("Shared habits"), shared, strict=True):
        rates = pytest.approx([habit["known_rate"], habit["questioned_rate"]], abs=0.051)
        assert [shown[0], list(map(float, shown[1:]))] == [habit["habit"], rates]

    console.page.reload()
    expect(console.main.locator(".subjects")).to_have_text("]]><b>.html against emma.txt")


def test_a_background_of_documents_is_used_and_named(console, api, works):
    known, questioned, *_ = next(iter(works.values()))
    others = {f"{author}.txt": write(author, 0, 300) for author in range(20)}
    console.open("authorship")
    console.drop(box(console, "Background"), others)
    console.field("Known: pasted text").fill(known)
    console.field("Questioned: pasted text").fill(questioned)
    console.press("Compare")
    expect(console.main.locator(".subjects")).to_contain_text("20 other texts as background")
    body = {"pairs": [{"known": [known], "questioned": questioned}], "explain": True}
    body["background"] = list(others.values())
    [result] = api.ask("POST", "/v1/authorship/verify", json=body)["results"]
    assert result["probability"] == share(console.fact("Probability of one author").text_content())


def test_good_files_stay_when_one_needs_its_encoding(console, works):
    first, second, *_ = next(iter(works.values()))
    console.open("authorship/map")
    files = {"]]><b>.txt": first, "old.txt": f"“{first}”".encode("cp1252"), "new.txt": second}
    console.drop(box(console, "Texts"), files)
    expect(console.alert).to_have_text("old.txt is not UTF-8 text.")
    expect(console.main.locator("h2").first).to_contain_text("2 texts")
    console.field("Read it as").select_option("cp1252")
    expect(console.main.locator("h2").first).to_contain_text("3 texts")
    assert {"]]><b>", "old", "new"} <= set(console.picture("dendrogram.svg").itertext())


def test_the_map_and_the_probabilities_are_saved_with_names_as_text(console, api):
    texts = {"=1+1": write(1, 0), 'a "b", c': write(1, 1), "]]><b>": write(2, 0)}
    console.open("authorship/map")
    console.drop(box(console, "Texts"), {f"{name}.txt": text for name, text in texts.items()})
    assert set(texts) <= set(console.picture("map.svg").itertext())
    with console.saved("Save the probabilities").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header[1:] == [row[0] for row in rows] == ["'=1+1", 'a "b", c', "]]><b>"]
    reply = api.ask("POST", "/v1/authorship/cluster", json={"texts": list(texts.values())})
    assert [list(map(float, row[1:])) for row in rows] == reply["probabilities"]


def test_candidates_are_named_by_their_files(console, api, works):
    (first, own), (second, other), *_ = works.items()
    console.open("authorship/attribute")
    files = {f"{first}_1.txt": own[0], f"{first}_2.txt": own[1], "letter.txt": other[0]}
    console.drop(box(console, "Candidates"), files)
    console.field("Author").last.fill(second)
    console.field("Questioned: pasted text").fill(other[1])
    console.press("Attribute")
    body = {"texts": [other[1]], "candidates": {first: own[:2], second: other[:1]}}
    [result] = api.ask("POST", "/v1/authorship/attribute", json=body)["results"]
    shown = [(author, share(text)) for author, text in console.table("Ranking")]
    assert [(found["author"], found["probability"]) for found in result["ranking"]] == shown


def test_from_a_zip_to_a_collection_that_names_texts_and_their_hands(console, api):
    name, archive = f"writers-{secrets.token_hex(3)}", io.BytesIO()
    with zipfile.ZipFile(archive, "w") as folders:
        for row in library(authors=20, works=2, words=600):
            folders.writestr(f"{row['author']}/{row['work']}.txt", row["text"])
    console.open_as_admin("datasets")
    console.choose("Drop files here", {"writers.zip": archive.getvalue()})
    expect(console.title).to_have_text("writers.zip")
    dataset = console.shown_id
    console.follow("Make a collection")
    console.field("Name").fill(name)
    console.press("Start training")
    expect(console.main.get_by_role("status")).to_have_text("succeeded")
    console.follow(f"Try {name}@1")

    console.drop(box(console, "Questioned"), {"letter.txt": write(3, 9)})
    body = {"texts": [write(3, 9)], "collection": name}
    [result] = api.ask("POST", "/v1/authorship/attribute", json=body)["results"]
    assert console.table("Ranking")[0][0] == "writer 3"
    shown = console.fact("Probability that no candidate wrote it").text_content()
    assert result["stranger"] == share(shown)

    console.follow("Hands along a text")
    text = f"😀 {write(3, 9, 1500)}\n\n{write(5, 9, 1500, genre=1)}"
    console.drop(box(console, "Texts"), {"joint.txt": text})
    body = {"texts": [text], "collection": name}
    [result] = api.ask("POST", "/v1/authorship/changes", json=body)["results"]
    parts = console.table("Parts")
    assert parts[0][0] == "A: writer 3" and parts[-1][0].startswith("B")
    assert [row[1][:40] for row in parts] == [text[s["start"] :][:40] for s in result["segments"]]
    assert "joint" in console.picture("hands.svg").itertext()

    console.follow("One author or two")
    console.field("Or a collection as background").select_option(f"{name}@1")
    expect(console.main.locator(".subjects")).to_contain_text(f"{name}@1 as background")

    console.open(f"datasets/{dataset}")
    console.field("For each row, find").select_option("authorship/attribute")
    console.field("Collection").select_option(f"{name}@1")
    console.press("Score every row")
    assert console.table("Answers")[0].count("writer 0") == 3
