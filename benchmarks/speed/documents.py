"""One novel in every format: the time to read it, and how far its verdict moves."""

from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2

from lexigraph import Client
from models.starters.recipes.common import read_corpus
from tests.documents.samples import as_pdf, in_every_format, typeset

BOOK_WORDS = 100_000
PAGES = 300
PAGE_WORDS = 300
NOVELS = 12
NOVEL_WORDS = 5_000


def paragraphs(text, words):
    """The PDF's font has only Windows' Western letters."""
    text = text.encode("cp1252", "ignore").decode("cp1252").translate(dict.fromkeys(b"\\_*"))
    found = []
    for paragraph in filter(None, map(str.split, text.split("\n\n"))):
        found.append(" ".join(paragraph))
        if (words := words - len(paragraph)) <= 0:
            break
    return found


def read_plainly(path):
    with pypdfium2.PdfDocument(path) as pdf:
        return [page.get_textpage().get_text_range() for page in pdf]


def measure_interfaces(bench, client, path, name):
    """A batch takes a document as a dataset, so its upload stands for it."""
    files = {"file": (path.name, path.read_bytes())}
    for interface, call in {
        "HTTP": partial(bench.api.ask, "POST", "/v1/documents/extract", files=files),
        "the client": partial(client.extract, path),
        "the CLI": partial(bench.run, "lexigraph", "extract", path),
        "an upload as a dataset": partial(client.upload, path),
    }.items():
        bench.compare(f"Read {name} from Word, through {interface}", call)


def measure(bench):
    novels = [row["text"] for row in read_corpus(bench.data, "authorship/en-novels")]
    with TemporaryDirectory() as folder, Client(bench.url, bench.key) as client:

        def saved(format, content):
            (path := Path(folder, f"novel.{format}")).write_bytes(content)
            return path

        book = paragraphs("\n\n".join(novels[:3]), BOOK_WORDS)
        files = in_every_format(book) | {"pdf": as_pdf(typeset(book, lines=40)[:PAGES])}
        for format, content in files.items():
            path, is_pdf = saved(format, content), format == "pdf"
            bench.compare(
                f"Extract {f'{PAGES} pages' if is_pdf else f'{BOOK_WORDS:,} words'} of {format}",
                partial(client.extract, path),
                partial(read_plainly, path) if is_pdf else None,
                "floor: PDFium's raw lines" if is_pdf else "",
            )
        page = in_every_format(paragraphs(novels[0], PAGE_WORDS))
        for name, own in (("a page", page), ("a book", files)):
            measure_interfaces(bench, client, saved("docx", own["docx"]), name)
        moves = []
        for known, questioned in pairwise(novels[: NOVELS + 1]):
            story = paragraphs(questioned, NOVEL_WORDS)
            texts = [
                client.extract(saved(*file))["text"] for file in in_every_format(story).items()
            ]
            reply = client.verify((known, text) for text in [*texts, "\n\n".join(story)])
            *others, plain = (result["probability"] for result in reply["results"])
            moves += [abs(other - plain) for other in others]
        name = f"The most that a format moves verify's probability, over {NOVELS} pairs"
        bench.record(name, round(max(moves), 4), "")
