"""Pass over an outlet's name at either end of a headline: "Rates rise - The Daily Planet".

`outlets.txt` holds model-written words that mark a name as an outlet's.
"""

import re
from enum import IntEnum
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple

_OUTLET_WORDS = frozenset((files(__package__) / "outlets.txt").read_text("utf-8").split())
_JOINING_WORDS = frozenset(
    {"the", "of", "and", "on", "for", "at", "by", "from", "with", "de", "del", "la", "el", "en"}
)
# A part with one of these speaks to the reader, and is no name.
_TEASING = re.compile(
    r"[?!…]|\b(?:you|your|this|these|here|what|why|how|who|he|she|they|it|is|are|was|i|watch|look"
    r"|wow|omg|quiz|video|photos|pics|gifs|nsfw|fake|shock\w*|boom|busted|exposed|alert|urgent"
    r"|breaking$|(?:good|bad|sad|great|big|huge|awful|horrible|terrible|tragic) news$"
    r"|вот|что|как|почему|шок|işte|şok|ini|viral|фото|видео|fotos?|vídeo)\b"
)
_ADDRESS = re.compile(r"@\w+|[\w.-]*\.[a-zA-Z]{2,6}")
# "Department of Energy (.gov): ", as aggregators name an official site.
_OFFICIAL_SITE = re.compile(r"[^:()]{1,60} \(\.[a-z]{3}\): (?=\W*\w)")
# An American station: "WIS 10", "ABC11", "10TV".
_STATION = re.compile(r"(?:[KW][A-Z]{2}|ABC|CBS|NBC|FOX|Fox|News) ?\d\d?\b|\d\d?(?:TV|News|NEWS)")
# "TechRadar", "9to5Mac", "eWeek", "PCMag", and call signs such as "WPTV".
_BRAND = re.compile(
    r"(?!Mc)\w*[a-z\d][A-Z]\w+|[A-Z]{2,}[a-z]{2,}|(?!WAIT|WELL|WHEN|WHOA|WILD|WOAH)[KW][A-Z]{3}"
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
    if (name := _last_name(body)) and name.likeness >= _Likeness.OUTLET:
        body = body[: name.end]
    return start, line[start:end].ljust(len(line) - start) + newline + body


class _Likeness(IntEnum):
    """How much a part looks like an outlet's name."""

    NONE = 0
    # "Ashby Courant", and any short part in title case.
    NAME = 1
    # "TechRadar" and "Daily Planet Sport", but also "Trump Launches New Podcast".
    OUTLET = 2
    # A listed word after two others: "Los Angeles Times", but also "Hackers Breach Network".
    MASTHEAD = 3
    # An address, or listed words and at most one other: "BBC News", "The Washington Post".
    CERTAIN = 4


class _Name(NamedTuple):
    likeness: _Likeness
    # The range of the text without it.
    start: int
    end: int


def _without_names(line: str) -> tuple[int, int]:
    start, end = 0, len(line)
    for _ in range(_MAX_NAMES):
        last, first = _last_name(line[start:end]), _first_name(line[start:end])
        if not (name := _likelier(last, first) if last and first else last or first):
            break
        start, end = start + name.start, start + name.end
    return start, end


def _likelier(last: _Name, first: _Name) -> _Name:
    """Feeds mostly put the outlet last. Of two certain names, the shorter one goes."""
    if first.likeness < _Likeness.CERTAIN:
        return last
    return max(last, first, key=lambda name: (name.likeness, name.end - name.start))


def _first_name(text: str) -> _Name | None:
    if site := _OFFICIAL_SITE.match(text):
        return _Name(_Likeness.CERTAIN, site.end(), len(text))
    found = _SEPARATOR.search(text, 1, _MAX_NAME_CHARACTERS)
    if not found or found[0] in "([@":
        return None
    rest = text[found.end() :].lstrip(" :–—-" if found[0] in ")]" else None)
    is_set_off = found[1] is not None or text[0] + found[0] in _BRACKETS
    part = text[: found.start()]
    likeness = _likeness(part.strip(_AROUND_A_NAME), is_set_off)
    if not _can_go(part, rest, likeness, may_be_longer=likeness is _Likeness.CERTAIN):
        return None
    return _Name(likeness, len(text) - len(rest), len(text))


def _last_name(text: str) -> _Name | None:
    first, last = max(len(text) - _MAX_NAME_CHARACTERS, 0), len(text.rstrip(" )]"))
    if not (separators := list(_SEPARATOR.finditer(text, first, last))):
        return None
    found = separators[-1]
    if found[0] == "@":
        rest, part = text[: found.start()].rstrip().removesuffix("via"), text[found.start() :]
    else:
        rest, part = text[: found.start()], text[found.end() :]
    is_set_off = found[1] is not None or found[0] + text.rstrip()[-1] in _BRACKETS
    likeness = _likeness(part.strip(_AROUND_A_NAME), is_set_off)
    # One word is no headline: in "Report: Hackers Breach Network", the headline follows it.
    least = _Likeness.MASTHEAD if " " in rest.strip() else _Likeness.CERTAIN
    if not _can_go(part, rest, likeness, may_be_longer=likeness >= least):
        return None
    return _Name(likeness, 0, len(rest.rstrip()))


def _can_go(part: str, rest: str, likeness: _Likeness, *, may_be_longer: bool) -> bool:
    """A headline in title case looks like a name too, but is seldom the shorter part."""
    if not likeness or not _WORD.search(rest):
        return False
    return may_be_longer or _length(part) < _length(rest)


def _length(text: str) -> tuple[int, int]:
    return len(text.split(maxsplit=_MAX_NAME_CHARACTERS)), len(text)


@lru_cache(maxsize=4096)
def _likeness(part: str, is_set_off: bool) -> _Likeness:
    if _ADDRESS.fullmatch(part):
        return _Likeness.CERTAIN
    words = _WORD.findall(part)
    if "\n" in part or not 0 < len(words) <= _MAX_OUTLET_WORDS or _TEASING.search(part.lower()):
        return _Likeness.NONE
    listed = [word.lower() in _OUTLET_WORDS for word in words]
    others = [
        word
        for word, is_listed in zip(words, listed, strict=True)
        if not is_listed and word.lower() not in _JOINING_WORDS
    ]
    if any(word.islower() for word in others):
        return _Likeness.NONE
    if listed[-1] and len(others) <= 2:
        return _Likeness.MASTHEAD if len(others) == 2 else _Likeness.CERTAIN
    is_short = len(words) <= _MAX_NAME_WORDS
    # "Daily Planet" and "The Daily Planet", but not "18 Times That Cats Won".
    opens_listed = is_short and any(listed[: 1 + (words[0] == "The")])
    # After a colon, "Daily Coffee" may be a headline.
    if opens_listed and is_set_off and len(others) == 1:
        return _Likeness.CERTAIN
    if (
        opens_listed
        or listed[-1]
        or sum(listed) > 1
        or _STATION.match(part)
        or _BRAND.fullmatch(words[0] if is_short and "News" in words else part)
    ):
        return _Likeness.OUTLET
    # Before a colon, "The Sad Truth" and "Horrible News For Parents" are teasers.
    return _Likeness.NAME if is_short and is_set_off else _Likeness.NONE
