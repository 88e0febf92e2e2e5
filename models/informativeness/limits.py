"""What counts as a text, and how much of it is read."""

import re
import unicodedata

MAX_LABELS = 200
# Nothing past this is read, which bounds the cost of a text.
READ_CHARACTERS = 10_000

has_words = re.compile(r"[^\W_]").search


def as_read(text: str) -> str:
    return unicodedata.normalize("NFC", text[: 2 * READ_CHARACTERS])[:READ_CHARACTERS]
