"""Commands that take words."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from lexigraph.cli.inputs import STANDARD_INPUT, read, read_texts, read_words
from lexigraph.cli.output import note, note_reasons
from lexigraph.cli.session import Query, command, group
from lexigraph.cli.texts import Lines, Texts

app = group()

Words = Annotated[list[str] | None, typer.Argument(help="By default, the lines of standard input.")]
Limit = Annotated[int | None, typer.Option(help="How many words to give.")]


@command(app.command)
def encode(query: Query, words: Words = None) -> None:
    """Turn words into vectors that decode back.

    \b
    lexigraph encode hello привет
    lexigraph encode -o vectors.npz < words.txt
    """
    words = read_words(words, query.encoding)
    reply = query.ask(query.client.encode, words)
    inexact = set(reply["inexact"])
    if inexact:
        note(f"{len(inexact):,} of {len(words):,} words will not decode exactly.")
    rows = (
        {"word": word, "exact": place not in inexact, "model": reply["model"], "vector": vector}
        for place, (word, vector) in enumerate(zip(words, reply["vectors"], strict=True))
    )
    query.show(reply, rows)


@command(app.command)
def decode(
    query: Query,
    file: Annotated[
        str, typer.Argument(help="What `encode` wrote as .npz or .json, or an .npy file.")
    ] = STANDARD_INPUT,
    min_similarity: Annotated[float | None, typer.Option(help="Below it, no word.")] = None,
) -> None:
    """Turn vectors back into words.

    \b
    lexigraph decode vectors.npz
    lexigraph encode hello --json | lexigraph decode
    """
    vectors, encoder = _read_vectors(file, query.encoding)
    reply = query.ask(
        query.client.decode, vectors, model=query.model or encoder, min_similarity=min_similarity
    )
    found = zip(reply["words"], reply["similarities"], strict=True)
    query.show(reply, ({"word": word, "similarity": cosine} for word, cosine in found))


@command(app.command)
def similar(query: Query, words: Words = None, limit: Limit = None) -> None:
    """Find the words of a vocabulary that are spelled most alike.

    \b
    lexigraph similar recieve --limit 3
    """
    words = read_words(words, query.encoding)
    reply: Any = query.ask(query.client.similar, words, limit=limit)
    note_reasons(*reply["reasons"])
    rows = (
        {"query": word, "word": None, "score": None, "known": None, **match}
        for word, matches in zip(words, reply["results"], strict=True)
        for match in matches or [{}]
    )
    query.show(reply, rows)


@command(app.command)
def correct(query: Query, texts: Texts = None, lines: Lines = True) -> None:
    """Mend the spelling of queries or sentences.

    \b
    lexigraph correct "ice craem" coffeetable
    lexigraph correct queries.txt --model catalogue -o corrected.csv
    """
    typed: list[str] = []
    for argument in texts or [STANDARD_INPUT]:
        # A query is often one word, which other commands take for a missing file.
        if argument.isalnum() and not os.path.exists(argument):  # noqa: PTH110
            typed.append(argument)
        else:
            typed += (text.content for text in read_texts([argument], query.encoding, lines=lines))
    reply = query.ask(query.client.correct, typed)
    note_reasons(*reply["reasons"])
    found = zip(typed, reply["results"], strict=True)
    query.show(reply, (_corrected(text, result, bool(query.output)) for text, result in found))


def _corrected(typed: str, result: Any, in_full: bool) -> dict[str, Any]:
    text, edits = (result["text"], result["edits"]) if result else (None, None)
    if edits and not in_full:
        edits = [f"{edit['original']} → {edit['replacement']}" for edit in edits]
    return {"typed": typed, "text": text, "edits": edits}


@command(app.command)
def segment(query: Query, words: Words = None) -> None:
    """Split words into learned patterns.

    \b
    lexigraph segment unhappiness walking
    """
    words = read_words(words, query.encoding)
    reply = query.ask(query.client.segment, words)
    note_reasons(*reply["reasons"])
    found = zip(words, reply["segments"], strict=True)
    query.show(reply, ({"word": word, "segments": parts} for word, parts in found))


@command(app.command)
def trace(query: Query, words: Words = None) -> None:
    """Follow words across the pattern map, letter by letter.

    \b
    lexigraph trace walking
    """
    words = read_words(words, query.encoding)
    reply = query.ask(query.client.trace, words)
    note_reasons(*reply["reasons"])
    found = zip(words, reply["results"], strict=True)
    rows = ({"word": word, **step} for word, steps in found for step in steps or [])
    query.show(reply, rows)


@command(app.command)
def score(query: Query, words: Words = None) -> None:
    """Find the state, such as an emotion, that each word fits.

    \b
    lexigraph score furious delighted
    """
    words = read_words(words, query.encoding)
    reply = query.ask(query.client.score, words)
    found = zip(words, reply["results"], strict=True)
    query.show(reply, ({"word": word, **result} for word, result in found))


@command(app.command)
def expand(
    query: Query,
    state: Annotated[str, typer.Argument(help="One of the lexicon's states.")],
    candidates: Annotated[
        list[str] | None, typer.Argument(help="Rank only these words; - for standard input.")
    ] = None,
    vocabulary: Annotated[str | None, typer.Option(help="Rank this model's words.")] = None,
    limit: Limit = None,
) -> None:
    """Find new words for a state of a lexicon.

    \b
    lexigraph expand danger --limit 20
    """
    candidates = read_words(candidates, query.encoding) if candidates else None
    reply = query.ask(
        query.client.expand, state, candidates=candidates, vocabulary=vocabulary, limit=limit
    )
    note_reasons(reply["reason"])
    query.show(reply, reply["results"] or [])


def _read_vectors(file: str, encoding: str | None) -> tuple[Any, str | None]:
    """The vectors, and the version that made them, since no other can decode them."""
    from zipfile import BadZipFile

    import numpy as np
    import orjson

    suffix = Path(file).suffix.lower()
    content = "" if suffix in (".npy", ".npz") else read(file, encoding)
    try:
        if suffix == ".npy":
            return np.load(file), None
        if suffix == ".npz":
            with np.load(file) as arrays:
                return arrays["X"], next(map(str, arrays.get("model", [])), None)
        reply = orjson.loads(content)
        reply = reply if isinstance(reply, dict) else {"vectors": reply}
        return np.array(reply["vectors"], np.float32), reply.get("model")
    except (KeyError, ValueError, TypeError, EOFError, BadZipFile):
        raise ValueError(
            "The input holds no vectors. Give what `lexigraph encode` writes with --json or "
            "-o vectors.npz, a JSON list of vectors, or an .npy file."
        ) from None
