"""EPUB books: the chapters in reading order, without the cover, the contents or the notes."""

import posixpath
import re
from io import BytesIO
from urllib.parse import unquote
from zipfile import ZipFile

from app.documents.formats import Document
from app.documents.paragraphs import PARAGRAPH, plain_text
from app.documents.trees import parse_xml
from app.documents.web import marked_html, parse_page
from models.errors import InputError

CONTAINER = "META-INF/container.xml"

_ENCRYPTION = "META-INF/encryption.xml"
_NOT_TEXT = {"cover", "toc", "title-page", "copyright-page", "colophon", "index", "notes"}


def read_epub(package: ZipFile, name: str) -> Document:
    path = parse_xml(package.read(CONTAINER)).findall(".//rootfile")[0].attrib["full-path"]
    book = parse_xml(package.read(path))

    def member(link: str) -> str:
        relative = unquote(link.partition("#")[0])
        return posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))

    items = {item.get("id"): item for item in book.iterfind("manifest/item")}
    # A link to a place within a file says nothing of the rest of that file.
    skipped = {
        member(page.attrib["href"])
        for page in book.iterfind("guide/reference")
        if page.get("type") in _NOT_TEXT and "#" not in page.attrib["href"]
    }
    encrypted = _encrypted(package)
    chapters = []
    for entry in book.iterfind("spine/itemref"):
        item = items[entry.get("idref")]
        chapter = member(item.attrib["href"])
        if chapter in encrypted:
            raise InputError(f'"{name}" is encrypted with DRM. Only a book without it can be read.')
        is_text = re.search("html|oeb1", item.get("media-type", "html"))
        is_contents = "nav" in item.get("properties", "").split()
        if is_text and not is_contents and entry.get("linear") != "no" and chapter not in skipped:
            page = parse_page(BytesIO(package.read(chapter)), f"{name}/{chapter}", None)
            chapters.append(marked_html(page))
    return Document(plain_text(PARAGRAPH.join(chapters)), book.findtext(".//title"), "epub")


def _encrypted(package: ZipFile) -> set[str]:
    """Books without DRM list their fonts here too."""
    if _ENCRYPTION not in package.namelist():
        return set()
    references = parse_xml(package.read(_ENCRYPTION)).iter("CipherReference")
    return {unquote(reference.get("URI", "")) for reference in references}
