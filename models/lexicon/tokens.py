"""Cut a text into the words, marks and symbols that `analyze` reads."""

import re
from functools import cache

from models.kernels.code_points import characters_in
from models.lexicon.emoji import EMOTICONS

# Longer runs of letters are read in parts.
_LONGEST_WORD = 64


@cache
def token_pattern() -> re.Pattern[str]:
    """The whole token is one group, so that `split` gives what lies between tokens too.

    A hyphen is no token: "well-made" is the phrase "well made".
    """
    marks = re.escape(characters_in("Mn Mc")) + "\xad"
    letters = rf"[\w{marks}]{{0,{_LONGEST_WORD}}}+"
    faces = [face for face in EMOTICONS if not face[0].isalpha() and face not in ("((", "))")]
    emoticons = "|".join(
        rf"{re.escape(face)}{{1,9}}" for face in sorted(faces, key=len, reverse=True)
    )
    return re.compile(
        rf"""(?=[^ ])(
            (?:https?://|www\.|@)\S{{1,2000}}
            | \d{{1,9}} [.,/] \d{{1,9}}  # "1.5 stars" and "1/5 stars" hold no "5 stars"
            | \w{letters} (?:['’]\w{letters})?
            | (?:{emoticons}) (?![\w/\\])
            | \){{2,9}} | \({{2,9}} (?!\w)
            | [.!?…]{{1,9}} (?!\d)
            | -free\b (?<=\w-free)
            | [,;:()—–] | --? (?=\s)
            | \n (?![a-zа-я]) \s{{0,99}}  # any other line break may be a wrap
            | [\u2600-\u2bff\U0001f000-\U0001faff]
              (?:[\ufe0f\U0001f3fb-\U0001f3ff] | \u200d[♀♂]){{0,4}}
        )""",
        re.VERBOSE,
    )
