"""Time Lexigraph beside its peers, and write the figures into docs/benchmarks.md."""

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
        write_section(name, bench.lines)


if __name__ == "__main__":
    main()
