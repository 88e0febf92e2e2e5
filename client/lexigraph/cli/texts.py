"""Commands that take texts."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from lexigraph.cli.inputs import (
    CANDIDATES,
    STANDARD_INPUT,
    Text,
    read_candidates,
    read_document,
    read_texts,
)
from lexigraph.cli.session import Encoding, Query, Session, command, group

app = group()

Texts = Annotated[
    list[str] | None,
    typer.Argument(help="Files, folders or quoted texts; by default, standard input."),
]
Lines = Annotated[
    bool, typer.Option("--lines/--whole", help="Whether each line of a file is a text of its own.")
]
Explain = Annotated[bool, typer.Option("--explain", help="Give the evidence too.")]
Background = Annotated[
    str | None, typer.Option(help="A folder of 20 or more texts of the same kind, by other people.")
]


@command(app.command)
def classify(
    query: Query,
    texts: Texts = None,
    lines: Lines = True,
    explain: Explain = False,
    top: Annotated[
        int | None, typer.Option(min=1, help="Give only the likeliest labels' probabilities.")
    ] = None,
    thresholds: Annotated[
        list[str] | None,
        typer.Option("--threshold", help="Give a label from here up, as spam=0.9. Repeatable."),
    ] = None,
) -> None:
    """Label texts: by default, as informative or not. Your own model may give tags or a score.

    \b
    lexigraph classify "You won't believe what happened next"
    lexigraph classify headlines.txt --model news -o labels.csv
    lexigraph classify tickets.txt --model intents --top 3 --threshold refund=0.2
    """
    read = read_texts(texts, query.encoding, lines=lines)
    fields = {"explain": explain, "top": top, "thresholds": dict(map(_threshold, thresholds or []))}
    given = {name: value for name, value in fields.items() if value}
    reply = query.ask(query.client.classify, _contents(read), **given)
    _show(query, reply, read, map(_without_unused, reply["results"]))


def _threshold(given: str) -> tuple[str, float]:
    label, _, probability = given.rpartition("=")
    with suppress(ValueError):
        if label:
            return label, float(probability)
    raise ValueError(f'--threshold takes label=probability, as spam=0.9, not "{given}".')


def _without_unused(result: Mapping[str, Any]) -> dict[str, Any]:
    unused = ("label", "probabilities") if "score" in result else ("label",) * ("labels" in result)
    return {name: value for name, value in result.items() if name not in unused}


@command(app.command)
def analyze(
    query: Query, texts: Texts = None, lines: Lines = True, explain: Explain = False
) -> None:
    """Find the polarity of texts, and how much they hold of each state of a lexicon.

    \b
    lexigraph analyze "The room was not clean, but the staff were lovely" --explain
    lexigraph analyze reviews.txt --model tickets -o states.csv
    """
    read = read_texts(texts, query.encoding, lines=lines)
    reply = query.ask(query.client.analyze, _contents(read))
    rows = []
    for text, result in zip(read, reply["results"], strict=True):
        row = {name: value for name, value in result.items() if name != "spans"}
        if explain:
            row["spans"] = [
                {"words": text.content[span["start"] : span["end"]], **span}
                for span in result["spans"] or []
            ]
        rows.append(row)
    _show(query, reply, read, rows)


@command(app.command)
def wiener(query: Query, texts: Texts = None, lines: Lines = False) -> None:
    """Measure the Wiener-index features of texts.

    An .npz file holds the features as X, and each text's folder as Y.

    \b
    lexigraph wiener essay.txt
    lexigraph wiener texts/ -o features.csv
    """
    read = read_texts(texts, query.encoding, lines=lines)
    reply = query.ask(query.client.wiener, _contents(read))
    _show(query, reply, read, reply["results"])


@command(app.command)
def embed(query: Query, texts: Texts = None, lines: Lines = True) -> None:
    """Turn texts into vectors, by a words, vectors (the default) or authorship model.

    \b
    lexigraph embed sentences.txt -o vectors.npz
    lexigraph embed letters/ --model authorship-en -o styles.npz
    """
    read = read_texts(texts, query.encoding, lines=lines)
    reply = query.ask(query.client.embed, _contents(read), model=query.model or "vectors")
    _show(query, reply, read, ({"vector": vector} for vector in reply["vectors"]))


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
    written = _contents(read_texts(known, query.encoding))
    read = read_texts([questioned], query.encoding)
    pairs = [(written, text.content) for text in read]
    others = read_background(background, query.encoding)
    reply = query.ask(query.client.verify, pairs, explain=explain, background=others)
    _show(query, reply, read, reply["results"])


@command(app.command)
def attribute(
    query: Query,
    candidates: Annotated[Path, CANDIDATES],
    texts: Texts = None,
) -> None:
    """Tell which of some authors wrote each text.

    \b
    lexigraph attribute --candidates authors/ disputed.txt
    """
    known = read_candidates(candidates, query.encoding)
    read = read_texts(texts, query.encoding)
    reply = query.ask(query.client.attribute, known, _contents(read))
    results = (
        {
            "author": result["author"],
            "reason": result["reason"],
            "probabilities": {
                ranked["author"]: ranked["probability"] for ranked in result["ranking"]
            },
        }
        for result in reply["results"]
    )
    _show(query, reply, read, results)


@command(app.command)
def cluster(
    query: Query, texts: Texts = None, lines: Lines = False, background: Background = None
) -> None:
    """Group texts by author.

    \b
    lexigraph cluster letters/
    """
    read = read_texts(texts, query.encoding, lines=lines)
    others = read_background(background, query.encoding)
    reply = query.ask(query.client.cluster, _contents(read), background=others)
    placed = zip(reply["groups"], reply["reasons"], strict=True)
    results = ({"group": number, "reason": reason} for number, reason in placed)
    _show(query, reply, read, results)


@command(app.command)
def extract(
    session: Session,
    file: Annotated[str, typer.Argument(help="By default, standard input.")] = STANDARD_INPUT,
    encoding: Encoding = None,
) -> None:
    """Print the text of a document, as the other commands read it.

    \b
    lexigraph extract novel.pdf > novel.txt
    """
    document = read_document(file, encoding)
    session.tell(document, document["text"])


def read_background(folder: str | None, encoding: str | None) -> list[str] | None:
    return _contents(read_texts([folder], encoding)) if folder else None


def _contents(texts: list[Text]) -> list[str]:
    return [text.content for text in texts]


def _show(
    query: Query, reply: Mapping[str, Any], texts: list[Text], results: Iterable[Mapping[str, Any]]
) -> None:
    def rows() -> Iterator[dict[str, Any]]:
        for text, result in zip(texts, results, strict=True):
            origin = text.origin if query.output else _briefly(text.origin)
            yield {**origin, **result}

    # A program cannot know the order in which a folder was read.
    if any("file" in text.origin for text in texts):
        reply = {**reply, "files": [text.origin.get("file") for text in texts]}
    query.show(reply, rows())


def _briefly(origin: dict[str, str]) -> dict[str, str]:
    if "file" in origin:
        return {"file": origin["file"]}
    return {"text": text if len(text := origin["text"]) <= 60 else f"{text[:59]}…"}
