import re
import shlex

import orjson
import pytest
from playwright.sync_api import expect

PAGES = ["words", "wiener", "informativeness", "authorship", "patterns", "lexicon"]
MARKUP = "]]><script>alert(1)</script><img/src=x/onerror=alert(1)>'&amp;"
COLOURS = """() => {
  const { color, backgroundColor } = getComputedStyle(document.body);
  const lightness = (rgb) => rgb.match(/\\d+/g).reduce((sum, part) => sum + part / 765, 0);
  return [lightness(color), lightness(backgroundColor)];
}"""


def picture_width(console):
    return console.main.locator("img").evaluate("img => img.decode().then(() => img.naturalWidth)")


def answer_to(console, button):
    """Press a button, and give the text of an answer that is whole and fits the screen."""
    button.dispatch_event("click")
    console.settle()
    answer = console.main.locator(".answer")
    assert answer.locator("[role=alert], script, img:not([src^=blob])").count() == 0
    assert console.overflow() <= 0
    text = answer.inner_text()
    assert text.strip() and not re.search("undefined|NaN|null", text)
    return text


def test_on_a_phone_each_page_answers_its_examples_and_keeps_markup_as_text(console):
    console.page.set_viewport_size({"width": 320, "height": 640})
    for name in PAGES:
        console.open(name)
        for example in console.main.locator("[aria-label=Examples] button").all():
            answer_to(console, example)
            if name in ("wiener", "authorship", "patterns"):
                assert picture_width(console) > 300
        for text in (MARKUP, "…"):
            for control in console.main.locator("textarea, input[required]:not([type])").all():
                control.fill(text)
            answer = answer_to(console, console.main.locator("button.primary"))
            assert text in answer or name in ("wiener", "authorship", "patterns")


def test_a_word_is_tried_by_keyboard_alone(console, api):
    console.open("informativeness")
    keyboard = console.page.keyboard

    def tab_to(target):
        for _ in range(30):
            keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                assert target.evaluate("e => getComputedStyle(e).outlineStyle") == "solid"
                return
        pytest.fail("the keyboard cannot reach it")

    tab_to(console.page.get_by_role("button", name="Skip to the page"))
    tab_to(console.page.get_by_role("link", name="Words", exact=True))
    keyboard.press("Enter")
    expect(console.main.get_by_role("heading", name="Words", exact=True)).to_be_focused()
    tab_to(console.field("Word"))
    keyboard.type("neighbuor\n")
    expect(console.fact("Decodes to")).to_have_text("neighbuor")
    [similar] = api.ask("POST", "/v1/words/similar", json={"words": ["neighbuor"], "limit": 8})[
        "results"
    ]
    assert [row[0] for row in console.table("Neighbours")] == [found["word"] for found in similar]


def test_highlights_are_the_evidence_even_after_an_emoji(console, api):
    text = "😱😱 You Won't Believe What's In These 17 Ovens"
    console.open("informativeness")
    console.field("Texts").fill(text)
    console.field("Texts").press("Control+Enter")
    expect(console.main.locator(".passage")).to_have_text([text])

    # The command that the page offers must be the request that it made.
    *_, body = shlex.split(console.main.locator("pre").text_content())
    [result] = api.ask("POST", "/v1/informativeness/classify", json=orjson.loads(body))["results"]
    spans = sorted((item["start"], item["text"]) for item in result["evidence"] if item["text"])
    assert spans
    assert console.main.locator("mark").all_text_contents() == [text for _, text in spans]


def test_habits_stand_side_by_side_and_files_join_the_dendrogram(console, api):
    console.open("authorship")
    known, questioned = (console.field(f"{n} text").input_value() for n in ("Known", "Questioned"))
    body = {"pairs": [{"known": [known], "questioned": questioned}], "explain": True}
    [result] = api.ask("POST", "/v1/authorship/verify", json=body)["results"]
    shared = [habit for habit in result["evidence"] if habit["kind"] == "shared"]
    for shown, habit in zip(console.table("Shared habits"), shared, strict=True):
        rates = pytest.approx([habit["known_rate"], habit["questioned_rate"]], abs=0.051)
        assert [shown[0], list(map(float, shown[1:]))] == [habit["habit"], rates]

    def add(name, content):
        file = {"name": name, "mimeType": "text/plain", "buffer": content}
        console.main.get_by_label("Add text files").set_input_files(file)

    add("old.txt", "письмо".encode("cp1251"))
    expect(console.main.get_by_role("alert")).to_contain_text("old.txt is not UTF-8")
    add("]]><b>.txt", known.encode())
    expect(console.button("Remove ]]><b>.txt")).to_be_visible()
    console.press("Compare")
    with console.page.expect_download() as download:
        console.press("Save as SVG")
    assert "]]&gt;&lt;b&gt;.txt" in download.value.path().read_text()


def test_a_refusal_and_an_outage_are_explained(console):
    console.open("words")
    console.field("Word").fill("a" * 257)
    console.press("Encode")
    expect(console.main.get_by_role("alert")).to_contain_text("256")
    console.page.context.set_offline(True)
    console.press("Encode")
    expect(console.main.get_by_role("alert")).to_contain_text("cannot be reached")


def test_colours_follow_the_system(console):
    console.open("wiener")
    for scheme, is_dark in (("light", False), ("dark", True)):
        console.page.emulate_media(color_scheme=scheme)
        ink, ground = console.page.evaluate(COLOURS)
        assert abs(ink - ground) > 0.7
        assert (ground < ink) == is_dark
        filters = console.main.locator("img").evaluate("img => getComputedStyle(img).filter")
        assert ("invert" in filters) == is_dark
