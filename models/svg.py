"""Write SVG in which every text and attribute is escaped."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element, tostring

# XML 1.0 cannot hold these, even as character references.
_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def element(tag: str, *content: Element | str, **attributes: str | float) -> Element:
    """Make an element from children and text. Write `stroke_width` for "stroke-width"."""
    made = Element(tag)
    for name, value in attributes.items():
        text = value if isinstance(value, str) else f"{round(value, 2):g}"
        made.set(name.rstrip("_").replace("_", "-"), text)
    made.text = "".join(part for part in content if isinstance(part, str))
    made.extend([part for part in content if isinstance(part, Element)])
    return made


def document(width: float, height: float, title: str, children: Iterable[Element]) -> str:
    """Write a picture on a white ground; `title` is what a screen reader says of it."""
    root = element(
        "svg",
        element("title", title),
        element("rect", width="100%", height="100%", fill="white"),
        *children,
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {width:g} {height:g}",
        role="img",
        font_family="sans-serif",
    )
    return _ILLEGAL.sub("\ufffd", tostring(root, encoding="unicode"))


def draw_notice(reason: str) -> str:
    """Stand in for a picture that cannot be drawn."""
    return document(
        32 + 8 * len(reason), 60, reason, [element("text", reason, x=16, y=35, font_size=14)]
    )
