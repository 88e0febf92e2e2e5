"""TEI editions: the reading text, without the header, the notes or the apparatus."""

import re
from xml.etree.ElementTree import Element

from app.documents.formats import Document
from app.documents.paragraphs import LINE, plain_text
from app.documents.trees import empty, marked_text, parse_xml
from app.uploads.source import Source
from models.errors import InputError

_ROOTS = {"TEI", "TEI.2", "teiCorpus"}
_BLOCKS = {
    *("p", "ab", "head", "lg", "sp", "div", "item", "cell", "castItem", "epigraph", "argument"),
    *("opener", "closer", "trailer", "byline", "dateline", "salute", "signed"),
}
# No XML can hold this character.
_JOIN = "\x00"
_CHARACTERS = {
    "l": LINE,
    "speaker": LINE,
    "lb": " ",
    "cb": " ",
    "stage": " ",
    "label": " ",
    "join": _JOIN,
}
_SKIPPED = {
    *("teiHeader", "facsimile", "sourceDoc", "standOff", "titlePage"),
    *("note", "fw", "del", "gap", "figure"),
}
_SKIPPED_DIVISIONS = {"titlepage", "title_page", "contents", "notes", "index", "colophon"}
_PREFERRED_READINGS = {"corr", "reg", "expan", "lem"}
_BROKEN_WORD = re.compile(rf"[-¬]?\s?{_JOIN}[\s{_JOIN}]*")
_WHITE_SPACE = re.compile(r"[ \t\r\n]+")


def read_tei(source: Source) -> Document:
    root = parse_xml(source.path.read_bytes().lstrip(b" \t\r\n"))
    if root.tag not in _ROOTS:
        raise InputError(
            f'"{source.name}" is XML whose root is <{root.tag[:80]}>. Of XML formats, only TEI '
            "and XHTML are read."
        )
    title = root.find("teiHeader//titleStmt/title")
    heading = None if title is None else "".join(title.itertext())
    for element in root.iter():
        if element.tag in ("choice", "app") and len(element):
            _keep_one_reading(element)
        elif element.get("break") == "no":
            element.tag = "join"
    text = _WHITE_SPACE.sub(" ", marked_text(root, _BLOCKS, _CHARACTERS, _is_skipped))
    return Document(plain_text(_BROKEN_WORD.sub("", text)), heading, "tei")


def _keep_one_reading(choice: Element) -> None:
    kept = next((each for each in choice if each.tag in _PREFERRED_READINGS), choice[0])
    empty(choice)
    kept.tail = None
    choice.append(kept)


def _is_skipped(element: Element) -> bool:
    if element.tag.startswith("div"):
        return element.get("type", "").lower() in _SKIPPED_DIVISIONS
    # A note's number, which points to it.
    if element.tag == "ref" and element.get("target", "").startswith("#"):
        return not any(map(str.isalpha, "".join(element.itertext())))
    return element.tag in _SKIPPED
