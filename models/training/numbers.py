"""Numbers as spreadsheets of any country write them."""

import math
import re

_THOUSANDS_SEPARATED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


def read_number(cell: str) -> float | None:
    """Read "12.0", "1 200", "0,5" or "1,200,000". Give None for the rest, and for "1,200"."""
    text = "".join(cell.split())
    if "," in text and _THOUSANDS_SEPARATED.fullmatch(text):
        if text.count(",") == 1 and "." not in text:
            return None
        text = text.replace(",", "")
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
