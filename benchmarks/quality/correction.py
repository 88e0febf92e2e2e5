"""Print the correction table of docs/words.md: `python -m benchmarks.quality.correction DATA`."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import cache
from importlib.resources import files
from pathlib import Path
from random import Random

from symspellpy import SymSpell

from models.starters.catalogue import load_starter
from models.starters.recipes.common import data_parser, read_corpus
from models.starters.recipes.vocabulary_slips import Slips
from models.starters.recipes.vocabulary_words import frequent_words
from models.vocabulary.correction import correct

Corrector = Callable[[list[str]], list[str]]

# Right text. The German ranker was fitted on the even works of its corpus.
RIGHT_TEXT = {"de": "authorship/de-eltec", "es": "authorship/es-fanfic"}
WORD = re.compile(r"\w+(?:['-]\w+)*")
OLD_GERMAN = re.compile("ß|[tT]h|ir[te]|[AOU]e")


def build_symspell(frequencies: dict[str, float]) -> SymSpell:
    speller = SymSpell()
    for word, frequency in frequencies.items():
        speller.create_dictionary_entry(word, round(frequency * 1e10))
    return speller


@cache
def peer(language: str) -> Corrector:
    """English gets symspellpy's own words and pairs, and other languages wordfreq's words."""
    if language == "en":
        speller, folder = SymSpell(), files("symspellpy")
        speller.load_dictionary(str(folder / "frequency_dictionary_en_82_765.txt"), 0, 1)
        speller.load_bigram_dictionary(
            str(folder / "frequency_bigramdictionary_en_243_342.txt"), 0, 2
        )
    else:
        speller = build_symspell(frequent_words(language, 100_000))
    return lambda texts: [
        speller.lookup_compound(text, 2, ignore_non_words=True)[0].term for text in texts
    ]


def ours(vocabulary) -> Corrector:
    return lambda texts: [result["text"] for result in correct(vocabulary, texts)]


def word_by_word(vocabulary) -> Corrector:
    def first(word: re.Match[str]) -> str:
        (found,) = vocabulary.similar([word[0]], 1)
        return found[0]["word"] if found else word[0]

    return lambda texts: [WORD.sub(first, text) for text in texts]


def _words(text: str) -> list[str]:
    return WORD.findall(text.lower().replace("ё", "е"))


def edits(typed: str, written: str) -> set[tuple[int, int, str]]:
    """Align the words, ignoring case and punctuation. Each changed word is an edit if it can be."""
    before, after = _words(typed), _words(written)
    found = set()
    for kind, i, j, k, m in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind == "replace" and j - i == m - k:
            found |= {(i + at, i + at + 1, after[k + at]) for at in range(j - i)}
        elif kind != "equal":
            found.add((i, j, " ".join(after[k:m])))
    return found


def score(corrector: Corrector, typed: list[str], meant: list[str]) -> str:
    counts: Counter[str] = Counter()
    for text, right, written in zip(typed, meant, corrector(typed), strict=True):
        due, made = edits(text, right), edits(text, written)
        wrong_words = {at for start, end, _ in due for at in range(start, end)}
        changed = {at for start, end, _ in made for at in range(start, end)}
        counts.update(due=len(due), made=len(made), hits=len(due & made))
        counts.update(right=len(_words(text)) - len(wrong_words), spoilt=len(changed - wrong_words))
    precision, recall = counts["hits"] / counts["made"], counts["hits"] / counts["due"]
    f1, spoilt = 2 * precision * recall / (precision + recall), counts["spoilt"] / counts["right"]
    return f"{100 * precision:.1f} | {100 * recall:.1f} | {100 * f1:.1f} | {spoilt:.2%}"


def sentences(data: Path, language: str, half: int = 1) -> tuple[list[str], list[str]]:
    """Give typed and meant sentences. Settings were chosen on half 0."""
    if language not in RIGHT_TEXT:
        rows = read_corpus(data, f"words/{language}-sentences")[half::2]
        return [row["typed"] for row in rows], [row["meant"] for row in rows]
    text = " ".join(row["text"] for row in read_corpus(data, RIGHT_TEXT[language])[1::2])
    lines = re.findall(r"(?<=\. )[^.\n]{40,200}\.", text)[half::2]
    lines = Random(0).sample([line for line in lines if not OLD_GERMAN.search(line)], 500)
    slips = Slips(language, set(), [], seed=1)
    typed, meant = [], []
    for line in lines:
        spoilt, due = slips.spoil([line])
        typed.append(spoilt)
        for start, (end, right) in reversed(due.items()):
            spoilt = spoilt[:start] + right + spoilt[end:]
        meant.append(spoilt)
    return typed, meant


def joined_queries(data: Path) -> tuple[list[str], list[str]]:
    """Take three words of a question to a bank's help desk, and join two of them."""
    random, typed, meant = Random(0), [], []
    for row in random.sample(read_corpus(data, "classification/banking77"), 2000):
        words = [word for word in _words(row["text"]) if word.isalpha() and len(word) > 3][-3:]
        if len(words) == 3:
            meant.append(" ".join(words))
            typed.append(random.choice(["{}{} {}", "{} {}{}"]).format(*words))
    return typed, meant


def restored(corrector: Corrector, typed: list[str], meant: Sequence[str]) -> str:
    return f"{sum(map(str.__eq__, corrector(typed), meant)) / len(meant):.1%}"


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    for language in ("en", "ru", *RIGHT_TEXT):
        starter = load_starter(f"vocabulary-{language}")
        correctors = {
            "`correct`": ours(starter),
            "`similar`, word by word": word_by_word(starter),
            "symspellpy": peer(language),
        }
        for name, corrector in correctors.items():
            print(f"| {language} | {name} | {score(corrector, *sentences(data, language))} |")
            if language == "en":
                print(f"| joined words | {name} | {restored(corrector, *joined_queries(data))} |")


if __name__ == "__main__":
    main()
