"""Join printed lines. The document's own words tell a typesetter's hyphen from the author's."""

import re
from collections import Counter
from itertools import pairwise

_HYPHENS = ("-", "\u2010")
_WORD = re.compile(r"\w+(?:-\w+)*")
_FIRST_WORD = re.compile(r"\w*")
# A break after an unspaced dash, or between ideographs, stands for no space.
_TIGHT = re.compile(r"\S[—–\xad]\n.|.\w\n—\w|.[\u3000-\u9fff\uff00-\uffef]\n[\u3000-\u9fff]")
_MIN_COMPOUND_PART = 3
_MIN_EVIDENCE = 3


def join_lines(paragraphs: list[list[str]]) -> list[str]:
    counts: Counter[str] = Counter()
    breaks: list[tuple[str, str]] = []
    for lines in paragraphs:
        broken = False
        for line in lines:
            words = _WORD.findall(line.lower())
            counts.update(words[broken : len(words) - line.endswith(_HYPHENS)])
            broken = line.endswith(_HYPHENS)
        breaks += filter(None, (_halves(*pair) for pair in pairwise(lines)))
    # Word processors break only at the author's hyphens unless told otherwise.
    whole = sum(counts[head + tail] > 0 for head, tail in breaks)
    compound = sum(counts[f"{head}-{tail}"] > 0 for head, tail in breaks)
    is_hyphenated = compound < _MIN_EVIDENCE or whole > compound

    def is_authors(head: str, tail: str) -> bool:
        with_hyphen, without = counts[f"{head}-{tail}"], counts[head + tail]
        if with_hyphen or without:
            return with_hyphen > without
        are_words = all(counts[part] and len(part) >= _MIN_COMPOUND_PART for part in (head, tail))
        return are_words or not is_hyphenated or not (head + tail).isalpha()

    def ending(line: str, following: str) -> str:
        if halves := _halves(line, following):
            is_name = following[0].isupper() and line[-2].islower()
            return line if is_name or is_authors(*halves) else line[:-1]
        tight = _TIGHT.match(f"{line[-2:]}\n{following[:2]}") or line.endswith("--")
        return line if tight else f"{line} "

    return ["".join(map(ending, lines, lines[1:])) + lines[-1] for lines in paragraphs]


def _halves(line: str, following: str) -> tuple[str, str] | None:
    """The two parts of a word that is broken at a hyphen."""
    if not line.endswith(_HYPHENS):
        return None
    head, tail = _FIRST_WORD.findall(line[-2::-1])[0][::-1], _FIRST_WORD.findall(following)[0]
    return (head.lower(), tail.lower()) if head and tail else None
