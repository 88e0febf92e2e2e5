"""What counts as a text, and how much of it is read."""

import re

from models.informativeness.cleaning import Cleaning, clean, may_need_cleaning
from models.text import normal_form

MAX_LABELS = 200
# Nothing past this is read, which bounds the cost of a text.
READ_CHARACTERS = 10_000

has_words = re.compile(r"[^\W_]").search


def as_read(text: str, cleaning: Cleaning = "off") -> str:
    """Give the text's beginning in NFC. Twice as much is taken, since composing shortens it."""
    start = text[: 2 * READ_CHARACTERS]
    if cleaning != "off" and may_need_cleaning(start):
        start = clean(text, cleaning)[: 2 * READ_CHARACTERS]
    return normal_form(start)[:READ_CHARACTERS]
