"""Commands that ask who wrote a text."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from lexigraph.cli.graphs import Picture
from lexigraph.cli.inputs import CANDIDATES, Text, read_candidates, read_texts
from lexigraph.cli.output import SUFFIXES, check_path, write_file
from lexigraph.cli.session import Inference, Query, command, group
from lexigraph.cli.texts import Explain, Lines, Texts, contents, show_each

app = group()

Background = Annotated[
    str | None,
    typer.Option(
        help="A folder of 20 or more texts of the same kind by other people, or a collection."
    ),
]
Candidates = Annotated[Path | None, CANDIDATES]
Collection = Annotated[str | None, typer.Option(help="A collection, in place of --candidates.")]
Files = Annotated[list[str], typer.Argument(help="Files or folders.")]

_LABEL_CHARACTERS = 60
_OPENING_WORDS = 6
_COLLECTION_LIMIT = 5
_MODEL_NAME = re.compile(r"[\w.-]+(@[\w.-]+)?")


@command(app.command)
def verify(
    query: Query,
    known: Annotated[list[str], typer.Argument(help="Files or folders by one author.")],
    questioned: Annotated[str, typer.Argument(help="A file, or a folder to verify file by file.")],
    background: Background = None,
    explain: Explain = False,
) -> None:
    """Tell whether the author of some texts wrote another.

    \b
    lexigraph verify a.txt b.txt
    lexigraph verify letters/ disputed.txt --explain
    lexigraph verify a.txt b.txt --background other-letters/
    """
    written = contents(read_texts(known, query.encoding))
    read = read_texts([questioned], query.encoding)
    pairs = [(written, text.content) for text in read]
    others = _background(background, query.encoding)
    reply = query.ask(query.client.verify, pairs, explain=explain, background=others)
    show_each(query, reply, read, reply["results"])


@command(app.command)
def attribute(
    query: Query,
    texts: Texts = None,
    candidates: Candidates = None,
    collection: Collection = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="List only the likeliest; of a collection, 5.")
    ] = None,
    stranger_prior: Annotated[
        float | None, typer.Option(help="How likely it is beforehand that none of them wrote it.")
    ] = None,
    explain: Explain = False,
) -> None:
    """Tell which of some authors wrote each text, if any.

    \b
    lexigraph attribute --candidates authors/ disputed.txt
    lexigraph attribute --collection staff letters/ --limit 3 -o leads.csv
    """
    if not candidates and not collection:
        raise ValueError("Give --candidates with a folder, or --collection with a name.")
    among, read = _among(candidates, collection, query.encoding), read_texts(texts, query.encoding)
    limit = limit or (_COLLECTION_LIMIT if collection else None)
    fields = {"limit": limit, "explain": explain, "stranger_prior": stranger_prior}
    reply = query.ask(query.client.attribute, texts=contents(read), **fields, **among)
    results = (_attribution(result, limit is not None) for result in reply["results"])
    show_each(query, reply, read, results)


@command(app.command)
def changes(
    session: Inference,
    texts: Texts = None,
    candidates: Candidates = None,
    collection: Collection = None,
    background: Background = None,
    path: Annotated[
        Path | None, typer.Option("--output", "-o", help="An .svg picture, .csv or .json.")
    ] = None,
) -> None:
    """Find where the author of a text changes.

    \b
    lexigraph changes novel.txt
    lexigraph changes novel.txt --candidates authors/ -o hands.svg
    """
    if path:
        check_path(path, (".svg", *SUFFIXES))
    read = read_texts(texts, session.encoding)
    fields = _among(candidates, collection, session.encoding)
    fields["background"] = _background(background, session.encoding)
    if path and path.suffix.lower() == ".svg":
        drawn = session.ask(
            session.client.hand_strip, contents(read), labels=_labels(read), **fields
        )
        path.write_bytes(drawn.encode())
        return
    reply = session.ask(session.client.changes, contents(read), **fields)
    files = [text.origin.get("file") for text in read]
    rows = (row for pair in zip(read, reply["results"], strict=True) for row in _segments(*pair))
    session.show({**reply, "files": files} if any(files) else reply, rows, path)


@command(app.command)
def cluster(
    query: Query,
    texts: Texts = None,
    lines: Lines = False,
    background: Background = None,
    matrix: Annotated[
        Path | None, typer.Option(help="A .csv file for every pair's probability of one author.")
    ] = None,
) -> None:
    """Group texts by author.

    \b
    lexigraph cluster letters/
    lexigraph cluster letters/ --matrix probabilities.csv
    """
    if matrix:
        check_path(matrix, (".csv", ".tsv"))
    read = read_texts(texts, query.encoding, lines=lines)
    others = _background(background, query.encoding)
    reply = query.ask(query.client.cluster, contents(read), background=others)
    if matrix:
        labels = _labels(read)
        # The route's 0 is for a pair that was not compared, which is no probability.
        rows = (
            {"": label, **{other: cell or None for other, cell in zip(labels, row, strict=True)}}
            for label, row in zip(labels, reply["probabilities"], strict=True)
        )
        write_file(matrix, reply, rows)
    placed = zip(reply["groups"], reply["reasons"], strict=True)
    results = ({"group": number, "reason": reason} for number, reason in placed)
    show_each(query, reply, read, results)


def _drawing(picture: str, summary: str) -> Callable[..., None]:
    def draw(
        session: Inference,
        texts: Files,
        path: Picture,
        background: Background = None,
    ) -> None:
        check_path(path, (".svg",))
        read = read_texts(texts, session.encoding)
        others = _background(background, session.encoding)
        fields = {"background": others, "labels": _labels(read), "picture": picture}
        drawn = session.ask(session.client.dendrogram, contents(read), **fields)
        path.write_bytes(drawn.encode())

    draw.__doc__ = f"{summary}\n\n\b\nlexigraph {picture} letters/ -o authors.svg"
    return command(app.command, picture)(draw)


_drawing("dendrogram", "Draw how texts group by author.")
_drawing("map", "Draw a map on which texts by one author lie together.")


def _among(folder: Path | None, collection: str | None, encoding: str | None) -> dict[str, Any]:
    if folder and collection:
        raise ValueError("Give --candidates or --collection, not both.")
    return {"candidates": read_candidates(folder, encoding) if folder else collection}


def _background(given: str | None, encoding: str | None) -> list[str] | str | None:
    """A name that no folder has is a collection's."""
    if not given or (_MODEL_NAME.fullmatch(given) and not os.path.isdir(given)):  # noqa: PTH112
        return given
    return contents(read_texts([given], encoding))


def _labels(texts: list[Text]) -> list[str]:
    """Name each file without its path, adding folders and then numbers to tell them apart."""
    paths = [Path(text.origin["file"]).parts if "file" in text.origin else () for text in texts]
    kept = 1 + (len({path[-1:] for path in paths}) < len(set(paths)))
    labels = [
        "/".join(path[-kept:]) or " ".join(text.content[:200].split())
        for path, text in zip(paths, texts, strict=True)
    ]
    labels = [label[:_LABEL_CHARACTERS] for label in labels]
    repeated = {"", *(label for label, count in Counter(labels).items() if count > 1)}
    return [f"{label} ({at})" if label in repeated else label for at, label in enumerate(labels, 1)]


def _attribution(result: Mapping[str, Any], is_cut: bool) -> dict[str, Any]:
    row = {name: result[name] for name in ("author", "stranger", "reason")}
    ranking = result["ranking"]
    if is_cut:
        # Each text has leads of its own, so the columns are places and not names.
        for place, ranked in enumerate(ranking, 1):
            row |= {
                f"lead_{place}": ranked["author"],
                f"probability_{place}": ranked["probability"],
            }
    else:
        row["probabilities"] = {ranked["author"]: ranked["probability"] for ranked in ranking}
    return row | ({"evidence": result["evidence"]} if result["evidence"] is not None else {})


def _segments(text: Text, result: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    origin = {"file": text.origin["file"]} if "file" in text.origin else {}
    for segment in result["segments"]:
        words = text.content[segment["start"] : segment["end"]].split(maxsplit=_OPENING_WORDS)
        opening = " ".join(words[:_OPENING_WORDS])[:_LABEL_CHARACTERS]
        yield {**origin, **segment, "opening": opening, "reason": result["reason"]}
