"""Commands that take a graph or draw one."""

from pathlib import Path
from typing import Annotated, Any

import typer

from lexigraph.cli.inputs import STANDARD_INPUT, read, read_texts
from lexigraph.cli.output import SUFFIXES, check_path, note_reasons
from lexigraph.cli.session import Inference, Language, Model, Output, Session, command, group

app = group()

Picture = Annotated[Path, typer.Option("--output", "-o", help="An .svg file.")]

_TREES = ("greedy_tree", "best_tree", "minimum_spanning_tree")


@command(app.command)
def graph(
    session: Session,
    file: Annotated[
        str, typer.Argument(help='JSON with "edges" or "points", or one "u v [weight]" a line.')
    ] = STANDARD_INPUT,
    trees: Annotated[bool, typer.Option(help="Find spanning trees too.")] = True,
    output: Output = None,
) -> None:
    """Measure the Wiener index of a graph and its spanning trees.

    \b
    lexigraph graph edges.txt
    echo '{"points": [[0, 0], [0, 1], [2, 1]]}' | lexigraph graph --json
    """
    reply: Any = session.client.graph(**{"trees": trees, **_parse_graph(read(file))})
    row = reply | {tree: reply[tree]["wiener_index"] for tree in _TREES if reply.get(tree)}
    session.show(reply, [row], output)


@command(app.command)
def pattern_graph(
    session: Session,
    threshold: Annotated[float | None, typer.Option(help="Leave out weaker edges.")] = None,
    model: Model = None,
    language: Language = None,
    path: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="An .svg picture, a Pajek .net, .json or .csv."),
    ] = None,
) -> None:
    """Show which learned patterns follow which.

    \b
    lexigraph pattern-graph -o patterns.svg
    """
    fields = {"threshold": threshold, "model": model, "language": language}
    if path:
        check_path(path, (".svg", ".net", *SUFFIXES))
    if path and path.suffix.lower() in (".svg", ".net"):
        is_svg = path.suffix.lower() == ".svg"
        drawn = session.client.pattern_graph_as("svg" if is_svg else "pajek", **fields)
        path.write_bytes(drawn.encode())
        return
    reply = session.client.pattern_graph(**fields)
    note_reasons(reply["reason"])
    names = {node["id"]: node["pattern"] for node in reply["nodes"] or []}
    rows = (
        edge | {end: names[edge[end]] for end in ("source", "target")}
        for edge in reply["edges"] or []
    )
    session.show(reply, rows, path)


@command(app.command)
def word_tree(
    session: Inference,
    text: Annotated[str, typer.Argument(help="A file, a quoted text, or - for standard input.")],
    path: Picture,
) -> None:
    """Draw the word tree of a text.

    \b
    lexigraph word-tree essay.txt -o tree.svg
    """
    check_path(path, (".svg",))
    content = "\n\n".join(part.content for part in read_texts([text], session.encoding))
    path.write_bytes(session.ask(session.client.word_tree, content).encode())


def _parse_graph(content: str) -> dict[str, Any]:
    import orjson

    if content.lstrip().startswith(("{", "[")):
        parsed = orjson.loads(content)
        return parsed if isinstance(parsed, dict) else {"edges": parsed}
    edges = []
    for number, line in enumerate(content.split("\n"), 1):
        cells = line.partition("#")[0].split()
        if not cells:
            continue
        try:
            u, v, weight = cells if len(cells) != 2 else (*cells, "1")
            edges.append([u, v, float(weight)])
        except ValueError:
            raise ValueError(
                f'Line {number} is not an edge. Write two vertices and any weight, as "a b 1.5".'
            ) from None
    return {"edges": edges}
