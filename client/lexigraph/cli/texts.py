"""Commands that take texts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from lexigraph.cli.inputs import Text, read_texts
from lexigraph.cli.session import Encoding, Language, Model, Output, Session, command, group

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
    session: Session,
    texts: Texts = None,
    lines: Lines = True,
    explain: Explain = False,
    model: Model = None,
    language: Language = None,
    encoding: Encoding = None,
    output: Output = None,
) -> None:
    """Label texts: by default, as informative or not.

    \b
    lexigraph classify "You won't believe what happened next"
    lexigraph classify headlines.txt --model news -o labels.csv
    """
    read = read_texts(texts, encoding, lines=lines)
    reply = session.client.classify(
        _contents(read), explain=explain, model=model, language=language
    )
    _show(session, reply, read, reply["results"], output)


@command(app.command)
def wiener(
    session: Session,
    texts: Texts = None,
    lines: Lines = False,
    model: Model = None,
    language: Language = None,
    encoding: Encoding = None,
    output: Output = None,
) -> None:
    """Measure the Wiener-index features of texts.

    An .npz file holds the features as X, and each text's folder as Y.

    \b
    lexigraph wiener essay.txt
    lexigraph wiener texts/ -o features.csv
    """
    read = read_texts(texts, encoding, lines=lines)
    reply = session.client.wiener(_contents(read), model=model, language=language)
    _show(session, reply, read, reply["results"], output)


@command(app.command)
def embed(
    session: Session,
    texts: Texts = None,
    lines: Lines = True,
    model: Annotated[
        str, typer.Option("--model", "-m", help="A words, vectors or authorship model.")
    ] = "vectors",
    encoding: Encoding = None,
    output: Output = None,
) -> None:
    """Turn texts into vectors.

    \b
    lexigraph embed sentences.txt -o vectors.npz
    lexigraph embed letters/ --model authorship-en -o styles.npz
    """
    read = read_texts(texts, encoding, lines=lines)
    reply = session.client.embed(_contents(read), model=model)
    _show(session, reply, read, ({"vector": vector} for vector in reply["vectors"]), output)


@command(app.command)
def verify(
    session: Session,
    known: Annotated[list[str], typer.Argument(help="Files or folders by one author.")],
    questioned: Annotated[str, typer.Argument(help="A file, or a folder to verify file by file.")],
    explain: Explain = False,
    model: Model = None,
    language: Language = None,
    encoding: Encoding = None,
    output: Output = None,
) -> None:
    """Tell whether the author of some texts wrote another.

    \b
    lexigraph verify a.txt b.txt
    lexigraph verify letters/ disputed.txt --explain
    """
    written = _contents(read_texts(known, encoding))
    read = read_texts([questioned], encoding)
    pairs = [(written, text.content) for text in read]
    reply = session.client.verify(pairs, explain=explain, model=model, language=language)
    _show(session, reply, read, reply["results"], output)


@command(app.command)
def attribute(
    session: Session,
    candidates: Annotated[
        Path,
        typer.Option(
            exists=True,
            file_okay=False,
            help="A folder with a subfolder for each author, or files named author_work.txt.",
        ),
    ],
    texts: Texts = None,
    model: Model = None,
    language: Language = None,
    encoding: Encoding = None,
    output: Output = None,
) -> None:
    """Tell which of some authors wrote each text.

    \b
    lexigraph attribute --candidates authors/ disputed.txt
    """
    known = defaultdict(list)
    for text in read_texts([str(candidates)], encoding):
        path = Path(text.origin["file"]).relative_to(candidates)
        known[path.parent.name or path.stem.partition("_")[0]].append(text.content)
    read = read_texts(texts, encoding)
    reply = session.client.attribute(known, _contents(read), model=model, language=language)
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
    _show(session, reply, read, results, output)


@command(app.command)
def cluster(
    session: Session,
    texts: Texts = None,
    lines: Lines = False,
    model: Model = None,
    language: Language = None,
    encoding: Encoding = None,
    output: Output = None,
) -> None:
    """Group texts by author.

    \b
    lexigraph cluster letters/
    """
    read = read_texts(texts, encoding, lines=lines)
    reply = session.client.cluster(_contents(read), model=model, language=language)
    placed = zip(reply["groups"], reply["reasons"], strict=True)
    results = ({"group": number, "reason": reason} for number, reason in placed)
    _show(session, reply, read, results, output)


def _contents(texts: list[Text]) -> list[str]:
    return [text.content for text in texts]


def _show(
    session: Session,
    reply: Mapping[str, Any],
    texts: list[Text],
    results: Iterable[Mapping[str, Any]],
    output: Path | None,
) -> None:
    def rows() -> Iterator[dict[str, Any]]:
        for text, result in zip(texts, results, strict=True):
            origin = text.origin if output else _briefly(text.origin)
            yield {**origin, **result}

    # A program cannot know the order in which a folder was read.
    if any("file" in text.origin for text in texts):
        reply = {**reply, "files": [text.origin.get("file") for text in texts]}
    session.show(reply, rows(), output)


def _briefly(origin: dict[str, str]) -> dict[str, str]:
    if "file" in origin:
        return {"file": origin["file"]}
    return {"text": text if len(text := origin["text"]) <= 60 else f"{text[:59]}…"}
