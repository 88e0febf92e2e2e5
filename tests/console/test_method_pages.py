import re
import shlex
import subprocess
from pathlib import Path

import orjson
import pytest
from playwright.sync_api import expect

from tests.console.conftest import FIREFOX

PAGES = [
    "words/correct",
    "words/vector",
    "wiener",
    "informativeness",
    "authorship/verify",
    "authorship/attribute",
    "authorship/hands",
    "authorship/map",
    "patterns",
    "lexicon/text",
    "lexicon/words",
]
STORY = Path(__file__).parents[2] / "examples" / "story.txt"
SVG = "{http://www.w3.org/2000/svg}"
MARKUP = "]]><script>alert(1)</script><img/src=x/onerror=alert(1)>'&amp;"
COLOURS = """() => {
  const { color, backgroundColor } = getComputedStyle(document.body);
  const lightness = (rgb) => rgb.match(/\\d+/g).reduce((sum, part) => sum + part / 765, 0);
  return [lightness(color), lightness(backgroundColor)];
}"""


def picture_scale(console):
    scale = "img => img.decode().then(() => img.width / img.naturalWidth)"
    return console.main.locator("img").first.evaluate(scale)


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
            if name in ("wiener", "authorship/map", "patterns"):
                assert picture_scale(console) > 0.84
        for text in (MARKUP, "…"):
            for control in console.main.locator("textarea").or_(console.field("Word")).all():
                control.fill(text)
            answer = answer_to(console, console.main.locator("button.primary"))
            assert text in answer or name.startswith(("wiener", "authorship", "patterns"))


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
    tab_to(console.page.get_by_role("link", name="Look at a word"))
    keyboard.press("Enter")
    expect(console.field("Word")).to_be_visible()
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
    console.unfold("The same with curl")
    *_, body = shlex.split(console.main.locator("pre").text_content())
    [result] = api.ask("POST", "/v1/informativeness/classify", json=orjson.loads(body))["results"]
    spans = sorted((item["start"], item["text"]) for item in result["evidence"] if item["text"])
    assert spans
    assert console.main.locator("mark").all_text_contents() == [text for _, text in spans]
    marked = {item["label"] for item in result["evidence"] if item["text"]}
    assert set(console.main.locator(".key .sample").all_text_contents()) == marked


def test_the_command_for_a_long_text_works_with_the_file_that_is_offered(console, tmp_path):
    console.open("lexicon")
    console.paste("Text", "It's a wonderful day. " * 1000)
    console.press("Read")
    console.unfold("The same with curl")
    (tmp_path / "request-1.json").write_bytes(console.saved("Save request-1.json").read_bytes())
    command = console.main.locator("pre").text_content()
    reply = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, check=True)
    [result] = orjson.loads(reply.stdout)["results"]
    assert len(result["spans"]) == console.main.locator("mark").count() >= 1000


def test_texts_stay_for_the_tab_until_signing_out(console):
    page, text = console.page, "Typed, and never sent"

    def check():
        expect(console.field("Texts")).to_have_value(text)
        console.settle()

    console.open("informativeness")
    console.field("Texts").fill(text)
    page.reload()
    check()
    console.field("Texts").fill(text := "Typed before leaving")
    console.follow("Lexicon")
    page.go_back()
    check()
    page.get_by_role("button", name="Sign in").click()
    expect(console.title).to_have_text("Sign in")
    console.follow("Informativeness")
    check()
    page.get_by_role("button", name="Sign in").click()
    console.sign_in()
    check()
    page.get_by_role("button", name="Sign out").click()
    expect(console.field("Texts")).not_to_have_value(text)
    assert text not in page.evaluate("JSON.stringify(sessionStorage)")


def test_texts_too_long_for_the_tabs_storage_still_outlast_another_page(console):
    console.open("patterns")
    console.page.evaluate("sessionStorage.setItem('ballast', 'x'.repeat(5_230_000))")
    console.paste("Words", text := "walking " * 3000)
    console.press("Segment")
    expect(console.main).to_contain_text("too long to outlast a reload")
    console.follow("Lexicon")
    console.follow("Patterns")
    assert console.field("Words").input_value() == text


def test_a_link_to_a_model_that_cannot_answer_gives_the_reason(console):
    console.open("informativeness?model=gone@3")
    expect(console.main).to_contain_text("gone@3 needs a key")
    console.sign_in()
    expect(console.alert).to_contain_text("gone")
    console.open("informativeness?model=words")
    expect(console.alert).to_contain_text("another task")
    assert console.main.locator(".answer").count() == 0
    console.open("words?model=words")
    assert console.field("Model").input_value() == "words"


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("words", "Text"),
        ("wiener", "Text"),
        ("informativeness", "Texts"),
        ("patterns", "Words"),
        ("lexicon", "Text"),
    ],
)
def test_a_page_takes_a_document_by_button_or_dropped_anywhere(console, name, label):
    console.open(name)
    console.choose("Open a document", {"a.html": b"<nav>Home</nav><p>The ferry <b>left</b>."})
    assert console.field(label).input_value() == "The ferry left."
    console.drop(console.title, {"b.md": "Storms *close* roads.", "c.csv": "a,b"})
    assert console.field(label).input_value() == "Storms close roads."
    expect(console.alert).to_contain_text('"c.csv" is a table')
    expect(console.main.locator(".answer")).to_contain_text(re.compile("roads|All 3 words"))


def test_each_word_is_marked_on_its_own_map(console, api):
    words = ["walking", "переписывать", "кітаптарымыз"]
    console.open("patterns")
    console.field("Words").fill(" ".join(words))
    console.press("Segment")
    reply = api.ask("POST", "/v1/patterns/trace", json={"words": words})
    assert console.main.locator("img").count() == len(set(reply["models"])) == 3
    for model, steps in zip(reply["models"], reply["results"], strict=True):
        drawn = console.picture(f"{model.replace('@', '-')}.svg")
        patterns = {
            f"{cell[1].get('x')} {cell[1].get('y')}": cell[0].text.rpartition(":")[0]
            for cell in drawn.find(f"{SVG}g")
        }
        corners = re.findall(r"M(\d+ \d+)", drawn.find("*[@id='marks']").get("d"))
        assert [patterns[corner] for corner in corners] == [step["pattern"] for step in steps]


def test_a_large_word_tree_is_legible_zooms_and_lists_every_word(console):
    console.open("wiener")
    console.choose("Open a document", {"story.txt": STORY.read_bytes()})
    assert len(console.table("Features")) == console.main.locator("tbody th .note").count()
    assert picture_scale(console) == 1
    console.press("Zoom in")
    assert picture_scale(console) > 1.3
    words = int(console.fact("Distinct words").text_content())
    labelled = len(console.picture("word-tree.svg").findall(f"{SVG}g/{SVG}text"))
    expect(console.main).to_contain_text(f"name {labelled} of the {words} words")
    console.unfold("by branch")
    assert sum(len(joined.split(", ")) for _, joined in console.table("Branches")) == words - 1


def test_a_line_is_an_entry_and_each_state_has_its_own_colour(console, api):
    console.open("lexicon/words")
    console.field("Words").fill("heart attack\n lovely ")
    console.press("Score")
    body = {"words": ["heart attack", "lovely"]}
    results = api.ask("POST", "/v1/lexicon/score", json=body)["results"]
    expected = [[word, found["state"]] for word, found in zip(body["words"], results, strict=True)]
    assert [row[:2] for row in console.table("States")] == expected
    states = console.field("State").locator("option").all_text_contents()
    assert states == list(results[0]["scores"])
    colours = set()
    for state in states:
        console.field("State").select_option(state)
        console.settle()
        bar = console.main.get_by_role("group", name="Ranked words").locator(".bar").first
        colours.add(bar.evaluate("bar => getComputedStyle(bar).getPropertyValue('--colour')"))
    assert len(colours) == len(states)


def test_a_sentence_is_read_and_corrected_with_its_spans_marked(console, api):
    text = "😀 The food was not good, but teh staff were wonderful."
    console.open("lexicon")
    console.field("Text").fill(text)
    console.press("Read")
    [read] = api.ask("POST", "/v1/lexicon/analyze", json={"texts": [text]})["results"]
    for selector, spans in (
        ("mark", read["spans"]),
        ("mark.against", [span for span in read["spans"] if span["negated"]]),
    ):
        words = dict.fromkeys(text[span["start"] : span["end"]] for span in spans)
        assert console.main.locator(selector).all_text_contents() == list(words) != []

    console.open("words")
    console.field("Text").fill(text)
    console.press("Correct")
    assert console.main.locator("del, mark").all_text_contents() == ["teh", "the"]
    assert console.saved("Save the result").read_text("utf-8") == text.replace("teh", "the")


def test_a_word_is_trimmed_and_one_too_long_to_decode_says_so(console):
    console.open("words/vector")
    console.field("Word").fill(" ferry ")
    console.press("Encode")
    assert console.fact("Decodes to").text_content() == "ferry"
    assert "cannot spell out" not in console.main.inner_text()
    console.field("Word").fill("supercalifragilisticexpialidocious")
    console.press("Encode")
    expect(console.main).to_contain_text("cannot spell out these 34 characters")


def test_a_refusal_and_an_outage_are_explained(console):
    console.open("words/vector")
    console.field("Word").fill("a" * 257)
    console.press("Encode")
    expect(console.main.get_by_role("alert")).to_contain_text("256")
    console.page.context.set_offline(True)
    console.press("Encode")
    expect(console.main.get_by_role("alert")).to_contain_text("cannot be reached")


@pytest.mark.skipif(bool(FIREFOX), reason="Playwright cannot set Firefox's colour scheme.")
def test_colours_follow_the_system(console):
    console.open("wiener")
    for scheme, is_dark in (("light", False), ("dark", True)):
        console.page.emulate_media(color_scheme=scheme)
        ink, ground = console.page.evaluate(COLOURS)
        assert abs(ink - ground) > 0.7
        assert (ground < ink) == is_dark
        filters = console.main.locator("img").evaluate("img => getComputedStyle(img).filter")
        assert ("invert" in filters) == is_dark
