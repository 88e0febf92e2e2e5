"""Word and OpenDocument texts, with their changes accepted and without notes or comments."""

import re
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from app.documents.formats import Document
from app.documents.paragraphs import LINE, PARAGRAPH, plain_text
from app.documents.trees import attribute, marked_text, parse_xml
from models.errors import InputError

# A `Fallback` repeats its `Choice` for older programs, and `rt` is a reading set above a word.
_DOCX_SKIPPED = {"del", "moveFrom", "Fallback", "rt"}
_CONTENTS_STYLE = re.compile(r"(TOC|Contents)\d")
_DOCX_CHARACTERS = {
    "p": PARAGRAPH,
    "br": LINE,
    "cr": LINE,
    "tab": " ",
    "ptab": " ",
    "noBreakHyphen": "-",
}
_ODT_SKIPPED = {
    "tracked-changes",
    "annotation",
    "note",
    "table-of-content",
    "alphabetical-index",
    "ruby-text",
    "binary-data",
    "forms",
    # A picture's alternative text.
    "title",
    "desc",
}
_ODT_CHARACTERS = {"line-break": LINE, "tab": " ", "s": " "}


def read_docx(package: ZipFile) -> Document:
    parts = {
        link.attrib["Type"].rpartition("/")[2]: link.attrib["Target"].lstrip("/")
        for link in parse_xml(package.read("_rels/.rels"))
    }
    root = parse_xml(package.read(parts["officeDocument"]))
    for element in root.iter():
        # Other elements hold field codes, measures and the XML's own indentation.
        element.text, element.tail = element.text if element.tag == "t" else None, None
        # A paragraph whose end was deleted runs on into the next.
        if element.tag == "p" and element.find("pPr/rPr/del") is not None:
            element.tag = "joined"
    text = marked_text(root, ("txbxContent",), _DOCX_CHARACTERS, _is_skipped_in_docx)
    return Document(plain_text(text), _title(package, parts.get("core-properties")), "docx")


def _is_skipped_in_docx(element: Element) -> bool:
    if element.tag == "r":
        properties = element.find("rPr")
        hidden = None if properties is None else properties.find("vanish")
        return hidden is not None and attribute(hidden, "val") not in ("0", "false", "off")
    if element.tag == "p":
        return (
            _CONTENTS_STYLE.fullmatch(attribute(element.find("pPr/pStyle"), "val") or "")
            is not None
        )
    if element.tag == "sdt":
        return attribute(element.find("sdtPr/*/docPartGallery"), "val") == "Table of Contents"
    return element.tag in _DOCX_SKIPPED


def read_odt(package: ZipFile, name: str) -> Document:
    if b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise InputError(f'"{name}" is encrypted. Save it without its password.')
    (body,) = parse_xml(package.read("content.xml")).findall("body")
    text = marked_text(body, ("p", "h"), _ODT_CHARACTERS, lambda each: each.tag in _ODT_SKIPPED)
    return Document(plain_text(text), _title(package, "meta.xml"), "odt")


def _title(package: ZipFile, part: str | None) -> str | None:
    if part is None or part not in package.namelist():
        return None
    return parse_xml(package.read(part)).findtext(".//title")
