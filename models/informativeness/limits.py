"""What counts as a text, and how much of it is read."""

import re

from models.text import normal_form

MAX_LABELS = 200
# Nothing past this is read, which bounds the cost of a text.
READ_CHARACTERS = 10_000

has_words = re.compile(r"[^\W_]").search


def as_read(text: str) -> str:
    """Give the text's beginning in NFC. Twice as much is taken, since composing shortens it."""
    return normal_form(text[: 2 * READ_CHARACTERS])[:READ_CHARACTERS]
