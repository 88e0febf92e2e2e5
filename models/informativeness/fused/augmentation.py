"""Data augmentation: rewrite a text's case and punctuation in another publisher's house style."""

import re

from models.informativeness.tokens import headlines, is_article

_WORD_START = re.compile(r"(?<![\w'’])\w")
_MINOR_WORD = re.compile(r"(?<= )(A|An|And|As|At|But|By|For|In|Of|On|Or|The|To)(?= )")
_STRAIGHT = str.maketrans("“”„«»‘’", '"""""\'\'')
_CLOSING = ".… "


def start_case(text: str) -> str:
    return _WORD_START.sub(lambda letter: letter[0].upper(), text)


def title_case(text: str) -> str:
    return _MINOR_WORD.sub(lambda word: word[0].lower(), start_case(text))


def sentence_case(text: str) -> str:
    return _WORD_START.sub(lambda letter: letter[0].upper(), lower_case(text), count=1)


def lower_case(text: str) -> str:
    # str.lower gives "İ" a combining dot.
    return text.replace("İ", "i").lower()


_CASES = (start_case, lower_case, sentence_case, title_case, str.title, lower_case, str.upper)


def vary(texts: list[str]) -> list[str]:
    """Change each headline's case, now and then its closing stop, and an article's quotes."""
    varied = []
    for turn, (text, headline) in enumerate(zip(texts, headlines(texts), strict=True)):
        changed, body = _CASES[turn % len(_CASES)](headline), text[len(headline) :]
        if body[:1].isalnum():
            changed += "\n"
        elif not body and turn % 4 == 0:
            changed = changed + "." if changed[-1:].isalnum() else changed.rstrip(_CLOSING)
        varied.append(_other_quotes(changed + body) if is_article(text) else changed + body)
    return varied


def _other_quotes(text: str) -> str:
    if any(mark in text for mark in "“’«"):
        return text.replace("–", "-").translate(_STRAIGHT)
    return text.replace(' "', " “").replace('"', "”").replace("'", "’").replace(" - ", " – ")
