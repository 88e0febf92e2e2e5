"""Draw the hands along texts as SVG."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from typing import Any
from xml.etree.ElementTree import Element

from models.authorship.figures import INK, MARGIN, MUTED, colour, label_width, shortened, ticks
from models.svg import document, element

# In pixels.
_WIDTH = 720
_BAR = 34
_TEXT_HEIGHT = 112
_LEGEND_ROW = 19
# A narrower part has no room for its letter.
_LETTERED = 14
# Nor a change for its probability, this near the last.
_SPACED = 30
_MOST_LISTED = 30
_GREYS = ("#767676", "#3d3d3d")


def draw_strips(results: Sequence[Mapping[str, Any]], labels: Sequence[str]) -> str:
    """A hand has a letter as well as a colour, so that the figure reads in black and white."""
    shapes: list[Element] = []
    colours: dict[str, int] = {}
    any_named = any(part["author"] for result in results for part in result["segments"])
    top = MARGIN
    for result, label in zip(results, labels, strict=True):
        segments = result["segments"]
        hands = {part["group"]: part["author"] for part in segments}
        fills = _fills(hands, colours, any_named)
        shapes.append(_text(shortened(label), MARGIN, top + 10, font_size=13, font_weight="bold"))
        shapes += _bar(segments, fills, top + 36)
        top += _TEXT_HEIGHT
        for hand in list(hands)[: _MOST_LISTED * (result["reason"] is None or any(hands.values()))]:
            shapes.append(
                element("rect", x=MARGIN, y=top - 10, width=12, height=12, fill=fills[hand])
            )
            shapes.append(
                _text(_legend([p for p in segments if p["group"] == hand]), MARGIN + 18, top)
            )
            top += _LEGEND_ROW
        if result["reason"]:
            shapes.append(_text(result["reason"], MARGIN, top, fill=MUTED))
            top += _LEGEND_ROW
        top += 10
    note = "The axis counts words. Above each boundary is the probability of a change of hand."
    shapes.append(_text(note, MARGIN, top, font_size=11, fill=MUTED))
    width = max([_WIDTH, *(label_width(result["reason"] or "") for result in results)])
    return document(width + 2 * MARGIN, top + MARGIN / 2, "The hands along each text", shapes)


def _fills(
    hands: Mapping[int, str | None], colours: dict[str, int], any_named: bool
) -> dict[int, str]:
    """An author keeps a colour from text to text, and beside authors a nameless hand is grey."""
    if not any_named:
        return {hand: colour(hand) for hand in hands}
    greys = cycle(_GREYS)
    return {
        hand: colour(colours.setdefault(name, len(colours))) if name else next(greys)
        for hand, name in hands.items()
    }


def _bar(
    segments: Sequence[Mapping[str, Any]], fills: Mapping[int, str], top: float
) -> Iterator[Element]:
    total = max(sum(part["words"] for part in segments), 1)
    left, marked = float(MARGIN), -float(_SPACED)
    for part in segments:
        width = _WIDTH * part["words"] / total
        yield element("rect", x=left, y=top, width=width, height=_BAR, fill=fills[part["group"]])
        if width >= _LETTERED:
            style: dict[str, Any] = {
                "fill": "white",
                "font_weight": "bold",
                "text_anchor": "middle",
            }
            yield _text(_letter(part["group"]), left + width / 2, top + _BAR / 2 + 4, **style)
        if part["change"] is not None:
            yield element(
                "path", d=f"M{left:.1f} {top - 4}v{_BAR + 4}", stroke=INK, stroke_width=1.5
            )
            if left - marked >= _SPACED:
                marked = left
                yield _text(
                    f"{min(part['change'], 0.99):.2f}",
                    left,
                    top - 8,
                    font_size=11,
                    text_anchor="middle",
                )
        left += width
    for words in ticks(0, total):
        x = MARGIN + _WIDTH * words / total
        yield element("path", d=f"M{x:.1f} {top + _BAR}v5", stroke=MUTED)
        yield _text(
            f"{words:,.0f}", x, top + _BAR + 18, font_size=11, fill=MUTED, text_anchor="middle"
        )


def _legend(parts: Sequence[Mapping[str, Any]]) -> str:
    first, words = parts[0], sum(part["words"] for part in parts)
    name = f"Hand {_letter(first['group'])}"
    if first["author"] is not None:
        low, high = (
            f"{min(pick(part['probability'] for part in parts), 0.99):.2f}" for pick in (min, max)
        )
        name += f": {shortened(first['author'])}, probability {low}" + f" to {high}" * (low != high)
    elif first["stranger"] is not None:
        name += ": no candidate named"
    return f"{name} ({words:,} words)"


def _letter(hand: int) -> str:
    return chr(ord("A") + hand) if hand < 26 else str(hand + 1)


def _text(content: str, x: float, y: float, **style: Any) -> Element:
    style = {"font_size": 12, "fill": INK, **style}
    return element("text", content, x=x, y=y, **style)
