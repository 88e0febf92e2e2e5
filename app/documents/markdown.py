"""Markdown, without its markup, front matter, footnotes or fenced code."""

import re

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from app.documents.formats import Document
from app.documents.paragraphs import plain_text
from app.documents.web import first_text, marked_html
from app.uploads.decoding import read_text
from app.uploads.source import Source

_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n(?=[\w-]+ *[:=])(.*?\n)(?:\1|\.\.\.) *\n", re.DOTALL)
_TITLE = re.compile(r"""^title *[:=] *(["']?)(.*)\1$""", re.MULTILINE)
_FOOTNOTE = re.compile(r"^\[\^[\w-]+\]:.*(?:\n+(?:    |\t).*)*|\[\^[\w-]+\]", re.MULTILINE)


def read_markdown(source: Source) -> Document:
    content, title = read_text(source), None
    if front := _FRONT_MATTER.match(content):
        content, title = content[front.end() :], _TITLE.search(front[2])
    # Writers of prose indent paragraphs, which Markdown would take for code.
    markdown = MarkdownIt().enable(["table", "strikethrough"]).disable("code")
    page = LexborHTMLParser(markdown.render(_FOOTNOTE.sub("", content)))
    heading = title[2] if title else first_text(page, "h1")
    return Document(plain_text(marked_html(page)), heading, "markdown")
