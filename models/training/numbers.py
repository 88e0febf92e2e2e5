"""Numbers as spreadsheets of any country write them."""

import math
import re
from collections.abc import Iterable

_THOUSANDS_SEPARATED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


def read_number(cell: str, decimal_commas: bool = False) -> float | None:
    """Read "12.0", "1 200", "0,5" or "1,200,000", and give None for the rest.

    "1,200" is read only with `decimal_commas`, as 1.2.
    """
    text = "".join(cell.split())
    if "," in text and not decimal_commas and _THOUSANDS_SEPARATED.fullmatch(text):
        if text.count(",") == 1 and "." not in text:
            return None
        text = text.replace(",", "")
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def has_decimal_commas(cells: Iterable[str]) -> bool:
    """Whether a cell of the column, such as "0,5", can be read in no other way."""
    return any(
        not _THOUSANDS_SEPARATED.fullmatch("".join(cell.split())) and read_number(cell) is not None
        for cell in cells
        if "," in cell
    )
