"""Text with marks for its breaks, in which other white space means only a space."""

import re

# Unicode's own separators, which the white space of markup cannot be mistaken for.
PARAGRAPH = "\u2029"
LINE = "\u2028"

_SPACES = re.compile(r"[\t-\r][\t-\r ]*| [\t-\r ]+")
# Control codes, soft hyphens and byte order marks.
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\xad\ufeff\ufffe]")
_EMPTY_LINES = re.compile(r"\n{3,}")


def plain_text(marked: str) -> str:
    """An empty line between paragraphs, and a line break only where the author put one."""
    spaced = _SPACES.sub(" ", _INVISIBLE.sub("", marked))
    lines = spaced.replace(PARAGRAPH, LINE * 2).split(LINE)
    return _EMPTY_LINES.sub("\n\n", "\n".join(map(str.strip, lines))).strip()
