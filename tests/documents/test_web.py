import pytest

from models.errors import InputError
from tests.documents.samples import TEXT, tagged

STORY = tagged("<p>", "</p>")
MENU = "<ul><li><a href=/>Home</a><li><a href=/a>About</a></ul>"


@pytest.mark.parametrize(
    "page",
    [
        f"<header>The Daily{MENU}</header><main>{STORY}</main><div>Follow us.</div>",
        f"<div>Breaking news</div><article>{STORY}<div class=share-bar>Share</div></article>",
        f"<div id=header>The Daily</div><div class='post has-sidebar'>{STORY}</div>"
        "<div class=sidebar>Most read</div><div class=cookie_note>We use cookies.</div>",
        f"<table><tr><td><b>Menu</b>{MENU}<td>{STORY}</table><p>© 2020 The Daily</p>",
        f"<form>{STORY}<button>Send</button></form><p hidden>Thanks!</p><!-- draft -->",
        f"<div>{STORY}</div><section id=comments>{STORY}{STORY}</section>",
        tagged("<article><p>", "</article>"),
        f"<header><h1>The Daily</h1><nav>Home</nav></header><div class=mainMenu>Start</div>{STORY}"
        "<div class=footerlinks>Write</div><p><a href=/a>Terms.</a> <a href=/b>Privacy.</a>",
        f"<div class=has-sidebar>{STORY}</div><footer>{STORY}{STORY}</footer>",
        f"<pre>{TEXT}</pre>",
    ],
    ids=[
        "main",
        "article",
        "classes",
        "unmarked",
        "form",
        "comments",
        "chapters",
        "site",
        "big",
        "pre",
    ],
)
def test_a_page_keeps_only_its_text(extract, page):
    assert extract("a.html", page).text == TEXT


def test_headings_short_lines_and_links_in_sentences_stay(extract):
    page = f"""{STORY}<section id=the-social-season><h2>The social season</h2><p>"No."
        <p>See <a href=/x>the ferry</a>, she s<i>ai</i>d<sup><a href=#n>1</a></sup>.<br>Go."""
    ending = 'The social season\n\n"No."\n\nSee the ferry, she said.\nGo.'
    assert extract("a.html", page).text == f"{TEXT}\n\n{ending}"


def test_a_pages_encoding_is_declared_and_never_guessed(extract):
    content = "<p>Привет".encode("cp1251")
    assert extract("a.html", b'<meta charset="windows-1251">' + content).text == "Привет"
    assert extract("a.html", content, "cp1251").text == "Привет"
    assert extract("a.txt", "<html>Привет".encode("utf-16")).text == "Привет"
    with pytest.raises(InputError, match="cp1251"):
        extract("a.html", content)


@pytest.mark.parametrize("label", ["utf-8", "no-such-encoding"])
def test_a_declaration_that_cannot_be_right_gives_way(extract, label):
    page = f'<meta charset="{label}"><p>Привет'
    assert extract("a.html", page).text == "Привет"
    assert extract("a.html", page.encode("cp1251"), "cp1251").text == "Привет"
