"""Print the table of docs/languages.md."""

import gzip
import random
import re
from pathlib import Path

import py3langid

from models.starters.recipes.common import data_parser, read_corpus
from models.text import identify_languages

COVERED = {"de", "en", "es", "id", "ru", "tr"}
HEADLINES = (
    "en-googlenews2025 en-headlines es-teasers tr-teasers id-clickid ru-telegram-news "
    "pl-clickbait pt-articles"
)
PROSE = "de-bundestag fr-eltec pt-eltec uk-eltec"
SAMPLE = 5000


def read_samples(data: Path) -> dict[str, list[str]]:
    rng = random.Random(1)
    found = {}
    for name in HEADLINES.split():
        texts = [row["text"].strip() for row in read_corpus(data, f"informativeness/{name}")]
        if name.endswith(("articles", "news")):
            texts = [re.split(r"\n|(?<=\w{4}[.!?]) ", text)[0][:140] for text in texts]
        found[name] = texts
    prose = {
        name: "\n".join(row["text"] for row in read_corpus(data, f"authorship/{name}"))
        for name in PROSE.split()
    }
    prose["kk-news"] = gzip.decompress((data / "patterns/kk-news.txt.gz").read_bytes()).decode()
    for name, text in prose.items():
        split = map(str.split, re.split(r"(?<=[.!?])\s+|\n", text))
        found[name] = [" ".join(words[: rng.randint(5, 12)]) for words in split if len(words) >= 5]
    return {name: rng.sample(texts, min(SAMPLE, len(texts))) for name, texts in found.items()}


def main() -> None:
    print("| Corpus | Right | Taken for a covered language | py3langid alone: right |")
    print("|---|---|---|---|")
    for name, texts in read_samples(data_parser(__doc__).parse_args().data).items():
        language = name[:2]
        codes = [found.code for found in identify_languages(texts)]
        right = codes.count(language)
        mistaken = sum(map(codes.count, COVERED - {language}))
        peer = sum(py3langid.classify(text)[0] == language for text in texts)
        shares = " | ".join(f"{count / len(texts):.1%}" for count in (right, mistaken, peer))
        print(f"| `{name}` | {shares} |")


if __name__ == "__main__":
    main()
