"""Time Lexigraph beside its peers, print every figure, and write some into docs/benchmarks.md."""

import re
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from tempfile import TemporaryDirectory

from benchmarks import speed
from benchmarks.harness import Bench
from models.starters.recipes.common import data_parser
from tests.servers import Api

PAGE = Path(__file__).parents[2] / "docs/benchmarks.md"
# The page's sections, each with the rows that help a user choose or size.
KEPT = {
    "authorship": r"2,000-word texts, en|two novels, en|1,000 articles",
    "collection": r"Federalist|stories|changes|100,000|in memory|true author",
    "documents": r"of docx|of pdf",
    "encoders": r"a headline|16 articles|memory",
    "informativeness": r"10,000 of|32 connections",
    "labels": r"on 18,248|in one request",
    "lexicon": r"new to the server|analyze, 1 sentence \|",
    "scaling": r"(words|phrases|pages|chapters), en ",
    "service": r"Second start|after the start|(encode|classify|verify)`, one|worker trains",
    "trainings": r", en |rows of",
    "wiener": r"30(0,000|,000) words of English \||peak memory",
    "words": r"English misspellings, limit 1\b|correct, one English",
}


def kept_lines(name, lines):
    """A section is one table: an empty line, two lines of heading, and the rows."""
    return [*lines[:3], *(row for row in lines[3:] if re.search(KEPT[name], row))]


def write_section(name, lines):
    intro, *parts = re.split(r"^## (\S+)\n", PAGE.read_text(), flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2], strict=True)) | {name: "\n".join(lines)}
    tables = (f"\n## {title}\n\n{sections[title].strip()}\n" for title in sorted(sections))
    PAGE.write_text(intro.rstrip() + "\n" + "".join(tables))


def main():
    known = [module.name for module in iter_modules(speed.__path__) if module.name[0] != "_"]
    parser = data_parser(__doc__)
    parser.add_argument("names", nargs="*", help=f"some of: {', '.join(known)}")
    arguments = parser.parse_args()
    for name in arguments.names or known:
        # A new service each time, so that one benchmark's peak memory is not another's.
        with TemporaryDirectory() as folder, Api(Path(folder, "home")) as api:
            bench = Bench(api, arguments.data)
            import_module(f"{speed.__name__}.{name}").measure(bench)
        if name in KEPT:
            write_section(name, kept_lines(name, bench.lines))


if __name__ == "__main__":
    main()
