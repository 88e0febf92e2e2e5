"""HTML: parsing a page, and the text of its elements."""

import re
from contextlib import suppress
from typing import IO

from selectolax.lexbor import LexborHTMLParser

from app.documents.boilerplate import remove, remove_boilerplate
from app.documents.formats import HEAD_BYTES, Document
from app.documents.paragraphs import LINE, PARAGRAPH, plain_text
from app.uploads.decoding import decode_pieces
from app.uploads.source import Source
from models.errors import InputError

_BLOCKS = """address, article, aside, blockquote, caption, center, dd, details, div, dt, figure,
    footer, form, h1, h2, h3, h4, h5, h6, header, hr, li, main, p, pre, section, summary, td, th"""
_BOOK_PARTS = """cover titlepage halftitlepage copyright-page imprint colophon toc landmarks
    pagebreak noteref footnote footnotes endnote endnotes rearnote rearnotes""".split()  # noqa: SIM905
_NOT_TEXT = ", ".join(
    [
        "script, style, noscript, template, title, svg, iframe, object, video, audio, canvas",
        "button, select, textarea, dialog, del, rt, rp, figcaption, pre:has(> code)",
        '[hidden], [style*="display:none" i], [style*="display: none" i]',
        # Notes, their numbers and page numbers, as common generators mark them.
        'sup:has(> a[href*="#"]), a[href*="#"]:has(> sup), .footnotes, .footnote, .pagenum',
        "a.headerlink, .sr-only, .visually-hidden, .screen-reader-text, .pg-boilerplate",
        *(f'[epub\\:type~="{part}"], [role="doc-{part}"]' for part in _BOOK_PARTS),
    ]
)
_DECLARED = re.compile(rb"""<(?:meta[^<>]+charset|\?xml[^<>]+encoding)\s*=\s*["']?([\w-]+)""", re.I)
# What browsers take these names to mean.
_WEB_ENCODINGS = {"iso-8859-1": "cp1252", "us-ascii": "cp1252", "gb2312": "gbk", "utf-16": "utf-8"}
# XHTML may write <title/>, which to an HTML parser opens a title that never ends.
_SELF_CLOSED = re.compile(r"""<(?!br\b)([a-z]\w*+)((?:\s[^<>]*["'\s])?)/>""")


def read_html(source: Source) -> Document:
    with source.path.open("rb") as file:
        page = parse_page(file, source.name, source.encoding)
    title = first_text(page, "title") or first_text(page, "h1")
    remove(page, _NOT_TEXT)
    remove_boilerplate(page)
    return Document(plain_text(marked_html(page)), title, "html")


def parse_page(file: IO[bytes], name: str, encoding: str | None) -> LexborHTMLParser:
    if declared := _DECLARED.search(file.read(HEAD_BYTES)):
        label = declared[1].decode().lower()
        # A page may declare an unknown encoding or a wrong one, which its reader cannot correct.
        with suppress(InputError):
            return _parse_as(file, name, _WEB_ENCODINGS.get(label, label))
    return _parse_as(file, name, encoding)


def _parse_as(file: IO[bytes], name: str, encoding: str | None) -> LexborHTMLParser:
    file.seek(0)
    content = "".join(decode_pieces(file, name, encoding))
    return LexborHTMLParser(_SELF_CLOSED.sub(r"<\1\2></\1>", content))


def first_text(page: LexborHTMLParser, selector: str) -> str | None:
    return found.text() if (found := page.css_first(selector)) else None


def marked_html(page: LexborHTMLParser) -> str:
    remove(page, f"nav, {_NOT_TEXT}")
    for block in page.css("pre"):
        for node in list(block.traverse(include_text=True)):
            if node.is_text_node:
                node.replace_with(node.text().replace("\n", LINE))
    for node in page.css("br"):
        node.insert_after(LINE)
    for node in page.css(_BLOCKS):
        node.insert_before(PARAGRAPH)
        node.insert_after(PARAGRAPH)
    return page.body.text() if page.body else ""
