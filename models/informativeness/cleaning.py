"""Leave what a person would read: no markup, entities or links.

Each step lists its edits, so that evidence can be traced back to the text as sent.
"""

import html
import re
from collections.abc import Iterable, Iterator
from html.entities import html5
from html.parser import HTMLParser
from typing import Literal, get_args

import numpy as np

from models.arrays import IntArray
from models.cancellation import cancellation_point
from models.weights import Weights, require

# With "mark_links", `LINK` stands where a link stood.
Cleaning = Literal["off", "mark_links", "drop_links"]
# The range to replace, and its replacement. A step's edits ascend and do not overlap.
Edit = tuple[int, int, str]

LINK = "http"
# Markup takes room, so more of it is read than of plain text.
_MARKUP_CHARACTERS = 100_000
# Feeds escape their HTML, some of them twice.
_ESCAPE_DEPTH = 3

_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "br", "caption", "dd", "description"),
    *("div", "dt", "figcaption", "figure", "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header"),
    *("hr", "html", "li", "main", "nav", "ol", "p", "pre", "section", "summary", "table", "td"),
    *("th", "title", "tr", "ul"),
}
_OFTEN_UNCLOSED = _BLOCKS | {"a", "b", "em", "i", "img", "span", "strong", "u", "wbr"}
_UNSEEN = ("script", "style")
_END_TAG = re.compile(r"</([a-zA-Z][^\s<>/]*)")
_CUT_OFF_TAG = re.compile(r"<!--|<\w+\s+[\w-]+=")
_CDATA = re.compile(r"<!\[CDATA\[|\]\]>")
_ENTITY = re.compile(r"&(?:#\d{1,7};|#[xX][\da-fA-F]{1,6};|(\w{2,32};))")
_BOLD = re.compile(r"(?<![\w*])\*\*(?=[^\s*])[^*\n]{1,500}(?<=\S)\*\*(?![\w*])")
_MARKDOWN_LINK = re.compile(r"!?\[([^\[\]\n]{0,500})\]\((?:https?:|/)[^\s()]{1,2000}\)")
_ADDRESS = r"""
    (?: https?:// | (?<![\w@.-]) (?: www\.(?=\w) | (?:[a-z\d-]{1,63}\.){1,4}
        (?:com|org|net|gov|edu|co|ly|gl|gd|me|tt|it|be|io|tv|to|ws|st|rs|ms|in|uk|ru|es|tr|id) / ))
    (?: [^\s<>"]* [^\s<>"'.,;:!?()\[\]”»] )?
"""
_LINK = re.compile(rf"[(<\[] (?:{_ADDRESS}) [)>\]] | {_ADDRESS}", re.VERBOSE | re.IGNORECASE)
# Starting with a literal makes this many times quicker than `_LINK` on a text without links.
_LINK_SLASH = re.compile(r"/(?:(?<=:/)/|(?<=\.\w\w/)|(?<=\.\w\w\w/)|(?<=\]\(/))")
_SPARE_SPACE = re.compile(r"\s{2,}|[^\S \n]|^\s|\s\Z")


def may_need_cleaning(text: str) -> bool:
    """Cheap, and true of every text that `clean` changes."""
    return (
        "<" in text
        or ("&" in text and ";" in text)
        or ("*" in text and "**" in text)
        or _may_have_link(text)
    )


def clean(text: str, cleaning: Cleaning) -> str:
    return _edit(text, cleaning)[0]


def clean_with_offsets(text: str, cleaning: Cleaning) -> tuple[str, IntArray, IntArray]:
    """Also give the range of `text` that each character of the clean text came from."""
    cleaned, steps = _edit(text, cleaning)
    starts = np.arange(min(len(text), _MARKUP_CHARACTERS))
    ends = starts + 1
    for edits in steps:
        kept, firsts, lasts = 0, list[int](), list[int]()
        for start, end, replacement in [*edits, (len(starts), len(starts), "")]:
            firsts += [*range(kept, start), *[start] * len(replacement)]
            lasts += [*range(kept, start), *[end - 1] * len(replacement)]
            kept = end
        starts, ends = starts[firsts], ends[lasts]
    return cleaned, starts, ends


def stored_cleaning(weights: Weights) -> Cleaning:
    """A model without the setting was trained on texts as sent, and so reads them."""
    cleaning: Cleaning = weights.config.get("cleaning", "off")
    require(cleaning in get_args(Cleaning), "cleaning")
    return cleaning


def _edit(text: str, cleaning: Cleaning) -> tuple[str, list[list[Edit]]]:
    text, steps = text[:_MARKUP_CHARACTERS], list[list[Edit]]()
    link = f" {LINK} " if cleaning == "mark_links" else ""

    def apply(found: Iterable[Edit]) -> bool:
        nonlocal text
        cancellation_point()
        if not (edits := list(found)):
            return False
        kept, pieces = 0, list[str]()
        for start, end, replacement in edits:
            pieces += text[kept:start], replacement
            kept = end
        text = "".join([*pieces, text[kept:]])
        steps.append(edits)
        return True

    if cleaning == "off":
        return text, steps
    for _ in range(_ESCAPE_DEPTH):
        if "<![CDATA[" in text:
            apply((*found.span(), "") for found in _CDATA.finditer(text))
        if "<" in text:
            apply(_Tags(text, link).edits())
        if not apply(_entities(text)):
            break
    if "**" in text:
        apply(_bold_marks(text))
    if _may_have_link(text):
        apply(_markdown_links(text, link))
        apply((*found.span(), link) for found in _LINK.finditer(text))
    if steps:
        apply(_spare_spaces(text))
    return text, steps


def _may_have_link(text: str) -> bool:
    return ("/" in text and _LINK_SLASH.search(text) is not None) or "www." in text


def _entities(text: str) -> Iterator[Edit]:
    for found in _ENTITY.finditer(text):
        if not found[1] or found[1] in html5:
            yield *found.span(), html.unescape(found[0])


def _bold_marks(text: str) -> Iterator[Edit]:
    for found in _BOLD.finditer(text):
        yield found.start(), found.start() + 2, ""
        yield found.end() - 2, found.end(), ""


def _markdown_links(text: str, link: str) -> Iterator[Edit]:
    for found in _MARKDOWN_LINK.finditer(text):
        if found[0].startswith("!"):
            yield *found.span(), ""
        else:
            yield found.start(), found.start(1), ""
            yield found.end(1), found.end(), link


def _spare_spaces(text: str) -> Iterator[Edit]:
    for found in _SPARE_SPACE.finditer(text):
        inside = found.start() > 0 and found.end() < len(text)
        yield *found.span(), ("\n" if "\n" in found[0] else " ") * inside


class _Tags(HTMLParser):
    """Finds tags, comments and scripts. What only resembles a tag stays: `List<String>`."""

    def __init__(self, text: str, link: str) -> None:
        super().__init__()
        self.text, self.link = text, link
        self.closed = {name.lower() for name in _END_TAG.findall(text)}
        self.unseen = self.in_link = False
        # Where each piece starts, and what replaces it; None keeps it.
        self.pieces: list[tuple[int, str | None]] = []

    def edits(self) -> Iterator[Edit]:
        # On one line, a column is an offset. Entities are left for a later step, and marked
        # sections, on which some Python versions raise, become comments.
        self.feed(self.text.replace("\n", " ").replace("&", "_").replace("<![", "<!_"))
        # `close` would drop the rest of "a<b", and take quadratic time in some versions.
        is_markup = self.unseen or _CUT_OFF_TAG.match(self.text, self.getpos()[1])
        self._add("" if is_markup else None)
        ends = [start for start, _ in self.pieces[1:]] + [len(self.text)]
        for (start, replacement), end in zip(self.pieces, ends, strict=True):
            if replacement is not None and end > start:
                yield start, end, replacement

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = [value for _, value in attrs]
        if tag in self.closed or any(values) or (tag in _OFTEN_UNCLOSED and not attrs):
            self.unseen = tag in _UNSEEN
            self.in_link |= tag == "a" and "href" in dict(attrs)
            self._add("\n" if tag in _BLOCKS else "")
        else:
            self._add(None)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._add(None if ":/" in (self.get_starttag_text() or "")[:8] else "\n" * (tag in _BLOCKS))

    def handle_endtag(self, tag: str) -> None:
        self.unseen = False
        if tag == "a" and self.in_link:
            self.in_link = False
            self._add(self.link)
        else:
            self._add("\n" if tag in _BLOCKS else "")

    def handle_data(self, data: str) -> None:
        self._add("" if self.unseen else None)

    def handle_comment(self, data: str) -> None:
        self._add("")

    handle_decl = handle_pi = handle_comment  # type: ignore[assignment]

    def _add(self, replacement: str | None) -> None:
        self.pieces.append((self.getpos()[1], replacement))
