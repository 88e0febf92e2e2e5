"""Which format a file is in. Its first bytes outrank its name, so none is taken for plain text."""

import re
from typing import Literal, NamedTuple

from app.uploads.decoding import peek_text
from app.uploads.source import Source
from models.errors import InputError

Format = Literal["docx", "odt", "epub", "pdf", "html", "markdown", "tei", "text"]

SUFFIXES: dict[str, Format] = {
    ".docx": "docx",
    ".odt": "odt",
    ".epub": "epub",
    ".pdf": "pdf",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".md": "markdown",
    ".markdown": "markdown",
    ".xml": "tei",
    ".tei": "tei",
}
HEAD_BYTES = 4096

_OLE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED_OLE_STREAM = "EncryptedPackage".encode("utf-16-le")
_BLOCK_BYTES = 1 << 20
_AS_DOCX = "Save it as .docx."
_OCR = "It has no text to read until OCR adds it."
_UNREAD_SIGNATURES = {
    rb"\{\\rtf": f"an RTF file. {_AS_DOCX}",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF....WEBP": f"a picture. {_OCR}",
    rb"AT&TFORM": "a DjVu scan. Convert it to a PDF with text.",
    rb"%!PS": "a PostScript file. Convert it to PDF.",
    rb".{60}BOOKMOBI": "a Kindle book. Convert it to EPUB.",
}
_UNREAD_SUFFIXES = {
    ".doc": f"an old Word file (.doc). {_AS_DOCX}",
    ".xls": "an old Excel file (.xls). Save it as .xlsx.",
    ".ods": "an OpenDocument spreadsheet. Save it as .xlsx.",
    ".pages": "a Pages file. Export it as .docx.",
    ".fb2": "a FictionBook file. Convert it to EPUB.",
    ".tex": "LaTeX source. Send the PDF that it makes.",
    ".mht": "a web archive. Save the page as .html.",
    ".mhtml": "a web archive. Save the page as .html.",
    ".eml": "an email with its headers. Save its text as .txt.",
}
_PROLOGUE = r"\s*+(?><\?.*?\?>\s*|<!--.*?-->\s*)*"
_HTML = re.compile(rf"{_PROLOGUE}<(!doctype\s+html|html|head|body)[\s>]", re.I | re.S)
_XML = re.compile(rf"\s*<\?xml\s|{_PROLOGUE}<(!DOCTYPE\s+)?(TEI|teiCorpus)[\s>.]", re.S)


class Document(NamedTuple):
    # An empty line stands between paragraphs.
    text: str
    title: str | None
    format: Format


def identify(source: Source) -> Format:
    """A zip of any kind is given as "docx": only opening it tells which it is."""
    with source.open() as file:
        head = file.read(HEAD_BYTES)
    _refuse_unread(source, head)
    if head.lstrip().startswith(b"%PDF-"):
        return "pdf"
    if head.startswith(b"PK\x03\x04"):
        return "docx"
    start = peek_text(head)
    if _HTML.match(start):
        return "html"
    named = SUFFIXES.get(source.suffix, "text")
    return "tei" if named != "html" and _XML.match(start) else named


def _refuse_unread(source: Source, head: bytes) -> None:
    """Say what a file is, if it is in a known format that has no reader."""
    what = _UNREAD_SUFFIXES.get(source.suffix)
    if head.startswith(_OLE) and _is_encrypted(source):
        what = "an encrypted Office file. Save it without its password."
    elif head.startswith(_OLE):
        what = what or "an old Office file (.doc or .xls). Save it as .docx or .xlsx."
    for signature, description in _UNREAD_SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            what = description
    if what:
        raise InputError(f'"{source.name}" is {what}')


def _is_encrypted(source: Source) -> bool:
    # A stream's name lies within one 128-byte entry, and so within one block.
    with source.open() as file:
        blocks = iter(lambda: file.read(_BLOCK_BYTES), b"")
        return any(_ENCRYPTED_OLE_STREAM in block for block in blocks)
