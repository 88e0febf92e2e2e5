from collections import defaultdict
from pathlib import Path

import orjson
import pytest
from playwright.sync_api import expect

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
    words = STORY.read_text("utf-8").split()
    others = {f"{at}.txt": " ".join(words[10 * at :][:300]) for at in range(20)}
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
