"""The text of an XML tree. The parser, expat, loads no external entity or DTD."""

from collections.abc import Callable, Collection, Mapping
from html.entities import entitydefs
from xml.etree.ElementTree import Element, XMLParser, fromstring

from app.documents.paragraphs import PARAGRAPH


def parse_xml(content: bytes) -> Element:
    """Give a tree whose names have no namespaces, which differ between versions of a format."""
    parser = XMLParser()
    # What the usual DTDs would have declared.
    parser.entity.update(entitydefs)
    root = fromstring(content, parser)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def attribute(element: Element | None, name: str) -> str | None:
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), None)


def empty(element: Element) -> None:
    """Remove what an element holds, and keep the text that follows it."""
    tail = element.tail
    element.clear()
    element.tail = tail


def marked_text(
    root: Element,
    blocks: Collection[str],
    characters: Mapping[str, str],
    is_skipped: Callable[[Element], bool],
) -> str:
    """`blocks` are paragraphs, and `characters` gives the text that ends other elements."""
    for element in root.iter():
        if is_skipped(element):
            empty(element)
        elif element.tag in blocks:
            element.text = PARAGRAPH + (element.text or "")
            element.tail = PARAGRAPH + (element.tail or "")
        elif element.tag in characters:
            element.tail = characters[element.tag] + (element.tail or "")
    return "".join(root.itertext())
