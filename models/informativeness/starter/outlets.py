"""Pass over an outlet's name at either end of a headline: "Rates rise - The Daily Planet".

`outlets.txt` holds model-written words that mark a name as an outlet's.
"""

import re
from functools import lru_cache
from importlib.resources import files
from operator import attrgetter
from typing import NamedTuple

_OUTLET_WORDS = frozenset((files(__package__) / "outlets.txt").read_text("utf-8").split())
_JOINING_WORDS = frozenset(
    {"the", "of", "and", "on", "for", "at", "by", "from", "with", "de", "del", "la", "el", "en"}
)
# A part with one of these speaks to the reader, and is no name.
_TEASING = re.compile(
    r"[?!…]|\b(?:you|your|this|these|here|what|why|how|who|he|she|they|it|is|are|was|i|watch|look"
    r"|wow|omg|quiz|video|photos|pics|gifs|nsfw|fake|shock\w*|boom|busted|exposed|alert|urgent"
    r"|breaking$|(?:good|bad) news$"
    r"|вот|что|как|почему|шок|işte|şok|ini|viral|фото|видео|fotos?|vídeo)\b"
)
_ADDRESS = re.compile(r"@\w+|[\w.-]*\.[a-zA-Z]{2,6}")
# "Department of Energy (.gov): ", as aggregators name an official site.
_OFFICIAL_SITE = re.compile(r"[^:()]{1,60} \(\.[a-z]{3}\): (?=\W*\w)")
# An American station: "WIS 10", "ABC11", "10TV".
_STATION = re.compile(r"(?:[KW][A-Z]{2}|ABC|CBS|NBC|FOX|Fox|News) ?\d\d?\b|\d\d?(?:TV|News|NEWS)")
# "TechRadar", "9to5Mac", "eWeek", "PCMag", "The Motley Fool", and call signs such as "WPTV".
_BRAND = re.compile(
    r"(?!Mc)\w*[a-z\d][A-Z]\w+|[A-Z]{2,}[a-z]{2,}|The(?: [A-Z][\w'’]+){1,2}"
    r"|(?!WAIT|WELL|WHEN|WHOA|WILD|WOAH)[KW][A-Z]{3}"
)
_WORD = re.compile(r"[\w'’&]+")
_MAX_NAME_WORDS = 5
# "ABC News - Breaking News, Latest News and Videos"
_MAX_OUTLET_WORDS = 8
_MAX_NAME_CHARACTERS = 60
_MAX_NAMES = 4
# A bar, a spaced dash or the like sets off any name, as brackets do. A colon sets off speakers too,
# so there only a known outlet counts. Starting with a set of marks makes the search quick.
_SEPARATOR = re.compile(
    r"[-–—•·/»~|:(\[)\]@](?:((?<=\|)|(?<=\s[-–—•·/»~])-?\s|(?<=\s:):\s)"
    r"|(?<=:)\s|(?<=[(\[)\]])|(?<=\svia\s@))"
)
_BRACKETS = ("()", "[]")
_AROUND_A_NAME = " ()[]:–—-"


def without_outlets(text: str) -> tuple[int, str]:
    """Give where the rest of the text starts, and the rest, whose characters keep their places."""
    line, newline, body = text.partition("\n")
    start, end = _without_names(line) if _SEPARATOR.search(line) else (0, len(line))
    if not body:
        return start, line[start:end]
    if (name := _last_name(body)) and name.is_known:
        body = body[: name.end]
    return start, line[start:end].ljust(len(line) - start) + newline + body


class _Name(NamedTuple):
    is_known: bool
    # The range of the text without it.
    start: int
    end: int


def _without_names(line: str) -> tuple[int, int]:
    start, end = 0, len(line)
    for _ in range(_MAX_NAMES):
        names = filter(None, (_last_name(line[start:end]), _first_name(line[start:end])))
        if not (name := max(names, key=attrgetter("is_known"), default=None)):
            break
        start, end = start + name.start, start + name.end
    return start, end


def _first_name(text: str) -> _Name | None:
    if site := _OFFICIAL_SITE.match(text):
        return _Name(True, site.end(), len(text))
    found = _SEPARATOR.search(text, 1, _MAX_NAME_CHARACTERS)
    if not found or found[0] in "([@":
        return None
    rest = text[found.end() :].lstrip(" :–—-" if found[0] in ")]" else None)
    is_set_off = found[1] is not None or text[0] + found[0] in _BRACKETS
    return _name(text[: found.start()], rest, is_set_off, len(text) - len(rest), len(text))


def _last_name(text: str) -> _Name | None:
    first, last = max(len(text) - _MAX_NAME_CHARACTERS, 0), len(text.rstrip(" )]"))
    if not (separators := list(_SEPARATOR.finditer(text, first, last))):
        return None
    found = separators[-1]
    if found[0] == "@":
        rest, part = text[: found.start()].rstrip().removesuffix("via"), text[found.start() :]
    else:
        rest, part = text[: found.start()], text[found.end() :]
    # In "Study: Daily Coffee Helps", the headline is what follows the colon.
    if found[0][0] == ":" and found[1] is None and len(part) > len(rest):
        return None
    is_set_off = found[1] is not None or found[0] + text.rstrip()[-1] in _BRACKETS
    return _name(part, rest, is_set_off, 0, len(rest.rstrip()))


def _name(part: str, rest: str, is_set_off: bool, start: int, end: int) -> _Name | None:
    is_known, is_shaped = _read_name(part.strip(_AROUND_A_NAME))
    is_name = is_known or (is_shaped and is_set_off and len(rest) > len(part))
    return _Name(is_known, start, end) if is_name and _WORD.search(rest) else None


@lru_cache(maxsize=4096)
def _read_name(part: str) -> tuple[bool, bool]:
    """Tell whether this is a known outlet, and whether it is shaped like any name."""
    if _ADDRESS.fullmatch(part):
        return True, True
    words = _WORD.findall(part)
    if "\n" in part or not 0 < len(words) <= _MAX_OUTLET_WORDS or _TEASING.search(part.lower()):
        return False, False
    listed = [word.lower() in _OUTLET_WORDS for word in words]
    shaped = all(
        is_listed or not word.islower() or word in _JOINING_WORDS
        for word, is_listed in zip(words, listed, strict=True)
    )
    is_short = len(words) <= _MAX_NAME_WORDS
    # "Daily Planet" and "The Planet Times", but not "18 Times That Cats Won".
    is_known = (
        listed[-1]
        or sum(listed) > 1
        or (is_short and "News" in words)
        or (is_short and any(listed[: 1 + (words[0] == "The")]))
        or bool(_STATION.match(part))
    )
    return shaped and (is_known or bool(_BRAND.fullmatch(part))), shaped and is_short
