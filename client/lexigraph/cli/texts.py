"""Commands that take texts."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Annotated, Any

import typer

from lexigraph.cli.inputs import (
    STANDARD_INPUT,
    Text,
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
    reply = query.ask(query.client.classify, contents(read), **given)
    show_each(query, reply, read, map(_without_unused, reply["results"]))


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
    reply = query.ask(query.client.analyze, contents(read))
    rows = []
    for text, result in zip(read, reply["results"], strict=True):
        row = {name: value for name, value in result.items() if name != "spans"}
        if explain:
            row["spans"] = [
                {"words": text.content[span["start"] : span["end"]], **span}
                for span in result["spans"] or []
            ]
        rows.append(row)
    show_each(query, reply, read, rows)


@command(app.command)
def wiener(query: Query, texts: Texts = None, lines: Lines = False) -> None:
    """Measure the Wiener-index features of texts.

    An .npz file holds the features as X, and each text's folder as Y.

    \b
    lexigraph wiener essay.txt
    lexigraph wiener texts/ -o features.csv
    """
    read = read_texts(texts, query.encoding, lines=lines)
    reply = query.ask(query.client.wiener, contents(read))
    show_each(query, reply, read, reply["results"])


@command(app.command)
def embed(query: Query, texts: Texts = None, lines: Lines = True) -> None:
    """Turn texts into vectors, by a words, vectors (the default) or authorship model.

    \b
    lexigraph embed sentences.txt -o vectors.npz
    lexigraph embed letters/ --model authorship-en -o styles.npz
    """
    read = read_texts(texts, query.encoding, lines=lines)
    reply = query.ask(query.client.embed, contents(read), model=query.model or "vectors")
    show_each(query, reply, read, ({"vector": vector} for vector in reply["vectors"]))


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


def contents(texts: list[Text]) -> list[str]:
    return [text.content for text in texts]


def show_each(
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
