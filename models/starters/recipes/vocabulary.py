"""Count English edit costs from real misspellings, and build the `vocabulary` starters."""

import math
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from pymorphy3 import MorphAnalyzer
from wordfreq import get_frequency_dict

from models.starters.recipes.common import data_parser, read_corpus, write_starter
from models.training.run import Run
from models.vocabulary.index import assemble
from models.vocabulary.task import IndexOptions
from models.vocabulary.training import train
from models.words.typos import EDGE, FOLDER, known_edits

SIZE = 50_000
WORDS = {"en": r"[a-z]+(['-][a-z]+)*", "ru": r"[а-яё]+(-[а-яё]+)*"}
CREDIT = [
    "wordfreq word lists (Robyn Speer), CC BY-SA 4.0",
    "Edit costs counted from codespell's dictionary, CC BY-SA 3.0",
    "Misspellings removed with codespell's dictionary and OpenCorpora's, CC BY-SA 3.0",
    "Hyphenated Russian words counted in RusLit, public domain",
]
# Misspellings are split by their meant word, into fifths.
TEST = 0
DEVELOPMENT = 1
# An edit is listed only if it was seen this often, and its -log probability is below the cost.
_MIN_CASES = 5
_MAX_COST = 7.0


def frequent_words(language: str, size: int = SIZE) -> dict[str, float]:
    frequencies = get_frequency_dict(language)
    words = [word for word in frequencies if re.fullmatch(WORDS[language], word)]
    return {word: frequencies[word] for word in words[:size]}


def fifth_of(meant: str) -> int:
    return zlib.crc32(meant.encode()) % 5


def english_misspellings(correction: str = "[a-z']+") -> list[tuple[str, str]]:
    """List codespell's (typed, meant) pairs, by default those that have one word as correction."""
    text = (files("codespell_lib") / "data/dictionary.txt").read_text(encoding="utf-8")
    return re.findall(rf"^([a-z']+)->({correction})$", text, re.MULTILINE)


def _explanations(typed: str, meant: str) -> Iterator[tuple[str, str]]:
    """Yield every single edit, of up to two letters a side, that turns `meant` into `typed`."""
    for start in range(len(meant)):
        if meant[:start] != typed[:start]:
            return
        for size in range(3):
            typed_size = size + len(typed) - len(meant)
            same_rest = meant[start + size :] == typed[start + typed_size :]
            if 0 <= typed_size <= 2 and start + size <= len(meant) and same_rest:
                yield meant[start : start + size], typed[start : start + typed_size]


def write_counted_edits() -> None:
    """Estimate P(typed | meant) for each edit, as Brill and Moore (2000) do."""
    edits: Counter[tuple[str, str]] = Counter()
    chances: Counter[str] = Counter()
    for typed, meant in english_misspellings():
        if fifth_of(meant) not in (TEST, DEVELOPMENT):
            typed, meant = EDGE + typed + EDGE, EDGE + meant + EDGE
            edits.update(set(_explanations(typed, meant)))
            chances.update(
                meant[at : at + size] for size in range(3) for at in range(len(meant) - 1)
            )
    by_cost = defaultdict(list)
    for (meant, typed), count in sorted(edits.items()):
        # Discounted, since an edit seen a few times is often one word in its several forms.
        cost = -math.log(max(count - 3, 0.1) / (chances[meant] + 50))
        if count >= _MIN_CASES and cost < _MAX_COST and (meant or len(typed) == 1):
            by_cost[round(cost * 4) / 4].append(f"{meant}>{typed}".replace(EDGE, "_"))
    lines = ["# Counted from codespell's dictionary (CC BY-SA 3.0) by the vocabulary recipe."]
    for cost, listed in sorted(by_cost.items()):
        lines += [" ".join([str(cost), *listed[at : at + 15]]) for at in range(0, len(listed), 15)]
    (FOLDER / "english-counted.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    known_edits.cache_clear()


def hyphenated_russian(data: Path) -> dict[str, float]:
    """Count "кто-то" and its like in prose, since wordfreq splits words at hyphens."""
    counts: Counter[str] = Counter()
    for work in read_corpus(data, "authorship/ru-prose"):
        counts.update(re.findall(r"[а-яё]+(?:-[а-яё]+)*", work["text"].lower()))
    total = counts.total()
    return {word: count / total for word, count in counts.items() if "-" in word and count >= 10}


def starter_words(language: str, data: Path) -> dict[str, float]:
    """Frequency lists hold common misspellings, which a vocabulary would then take as meant."""
    frequencies = frequent_words(language, SIZE + SIZE // 10)
    if language == "en":
        wrong = {typed for typed, _ in english_misspellings(".+")}
    else:
        is_known = MorphAnalyzer().word_is_known
        frequencies |= {
            word: rate for word, rate in hyphenated_russian(data).items() if is_known(word)
        }
        known = {word: count for word, count in frequencies.items() if is_known(word)}
        unknown = [word for word in frequencies if word not in known]
        # A name or a new word stays, unless it is close to a far more frequent word.
        suggestions = assemble(known, known_edits()).similar(unknown, limit=1)
        wrong = {
            word
            for word, (best,) in zip(unknown, suggestions, strict=True)
            if float(best["score"]) > 0.9 and known[str(best["word"])] > 10 * frequencies[word]
        }
    kept = Counter({word: rate for word, rate in frequencies.items() if word not in wrong})
    return dict(kept.most_common(SIZE))


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    write_counted_edits()
    for language in WORDS:
        frequencies = starter_words(language, data)
        rows = [{"word": word, "count": str(count)} for word, count in frequencies.items()]
        options, run = IndexOptions(), Run()
        write_starter(
            train(rows, options, run),
            task="vocabulary",
            method="index",
            options=options,
            metrics=run.metrics,
            credit=CREDIT,
            language=language,
        )


if __name__ == "__main__":
    main()
