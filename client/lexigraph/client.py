"""One method for each inference route. Replies have the fields that the REST API gives."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from lexigraph import replies
from lexigraph.admin import Admin, route_to
from lexigraph.batching import ask_in_batches
from lexigraph.connection import Connection
from lexigraph.files import AnyPath
from lexigraph.frames import frame_rows, is_frame, is_missing

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from lexigraph.vectors import Embedded

# One string is one item, never a sequence of letters.
Strings = str | Iterable[str]

_WORDS_PER_BATCH = 8_000
_TEXTS_PER_BATCH = 2_000


class Client(Admin):
    """A Lexigraph server. One client may be shared by threads.

    `url` defaults to LEXIGRAPH_URL or http://127.0.0.1:8000, and `key` to LEXIGRAPH_KEY,
    LEXIGRAPH_ADMIN_KEY, or for a server on this machine the admin key in its home. Other keyword
    arguments of an inference method, such as `model` and `language`, are fields of its request.
    """

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        timeout: float = 600,
        retries: int = 8,
    ) -> None:
        self.connection = Connection(url, key, timeout, retries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()

    def encode(self, words: Strings, **fields: Any) -> replies.WordsEncodeReply:
        """Each word's vector, as a row of one float32 array."""
        from lexigraph.vectors import from_base64

        words = _items(words)
        reply = self._ask_all("words/encode", "words", words, encoding="base64", **fields)
        reply["vectors"] = from_base64(reply["vectors"], reply["dimensions"])
        reply["vectors"][_missing(words)] = math.nan
        return reply

    def decode(self, vectors: ArrayLike, **fields: Any) -> replies.WordsDecodeReply:
        """The word that each vector stands for, or None."""
        from lexigraph.vectors import to_base64

        return self._ask_all("words/decode", "vectors", to_base64(vectors), **fields)

    def similar(self, words: Strings, **fields: Any) -> replies.WordsSimilarReply:
        """The words of a vocabulary that are spelled most like each word."""
        return self._ask_all("words/similar", "words", words, **fields)

    def correct(self, texts: Strings, **fields: Any) -> replies.WordsCorrectReply:
        """Each query or sentence with its spelling mended, and the edits."""
        return self._ask_all("words/correct", "texts", texts, **fields)

    def embed(self, texts: Strings, *, model: str = "vectors", **fields: Any) -> Embedded:
        """Each text's vector by a `words`, `vectors` or `authorship` model."""
        from lexigraph.vectors import from_base64

        texts = _items(texts)
        reply = self._ask_all(
            "embeddings", "input", texts, model, encoding_format="base64", **fields
        )
        vectors = from_base64([item["embedding"] for item in reply["data"]])
        vectors[_missing(texts)] = math.nan
        return {"model": reply["model"], "vectors": vectors}

    def wiener(self, texts: Strings, **fields: Any) -> replies.WienerFeaturesReply:
        """The Wiener-index features of each text."""
        return self._ask_all("wiener/features", "texts", texts, **fields)

    def word_tree(self, text: str, **fields: Any) -> str:
        """A picture of a text's word tree, as SVG."""
        return self._draw("wiener/features", texts=[text], **fields)

    def graph(
        self,
        edges: Iterable[Sequence[Any]] | None = None,
        *,
        points: ArrayLike | None = None,
        **fields: Any,
    ) -> replies.WienerGraphReply:
        """The indices and spanning trees of a graph of (u, v) or (u, v, weight), or of points."""
        return self._ask("wiener/graph", edges=edges, points=points, **fields)

    def classify(self, texts: Strings, **fields: Any) -> replies.InformativenessClassifyReply:
        """The label, tags or score of each text: by default, whether it is informative."""
        return self._ask_all("informativeness/classify", "texts", texts, **fields)

    def verify(
        self, pairs: Iterable[tuple[Strings, str] | Mapping[str, Any]], **fields: Any
    ) -> replies.AuthorshipVerifyReply:
        """Whether one author wrote both sides of each (known, questioned) pair.

        `background` is 20 or more texts of the same kind by other people, or a collection's name.
        """
        rows = frame_rows(pairs) if is_frame(pairs) else pairs
        return self._ask_all("authorship/verify", "pairs", map(_pair, rows), **fields)

    def attribute(
        self,
        candidates: Mapping[str, Strings] | str | None = None,
        texts: Strings | None = None,
        **fields: Any,
    ) -> replies.AuthorshipAttributeReply:
        """Which of the candidates wrote each text, if any.

        `candidates` holds each one's texts, or is the name of a collection, as `collection` is.
        """
        if texts is None:
            raise TypeError("Give the texts too, as in attribute(candidates, texts).")
        return self._ask_all("authorship/attribute", "texts", texts, **_among(candidates) | fields)

    def changes(
        self, texts: Strings, candidates: Mapping[str, Strings] | str | None = None, **fields: Any
    ) -> replies.AuthorshipChangesReply:
        """Divide each text where its author changes. `candidates` is as for `attribute`."""
        return self._ask_all("authorship/changes", "texts", texts, **_among(candidates) | fields)

    def hand_strip(
        self, texts: Strings, candidates: Mapping[str, Strings] | str | None = None, **fields: Any
    ) -> str:
        """A picture of the hands along each text, as SVG; `labels` names the texts."""
        return self._draw("authorship/changes", texts=_listed(texts), **_among(candidates) | fields)

    def cluster(self, texts: Strings, **fields: Any) -> replies.AuthorshipClusterReply:
        """Group texts by author. They are compared with each other, so they go in one request."""
        return self._ask("authorship/cluster", texts=_listed(texts), **fields)

    def dendrogram(self, texts: Strings, **fields: Any) -> str:
        """A picture of how texts group by author, as SVG; `labels` names them."""
        return self._draw("authorship/cluster", texts=_listed(texts), **fields)

    def text_map(self, texts: Strings, **fields: Any) -> str:
        """A map on which texts by one author lie together, as SVG; `labels` names them."""
        return self.dendrogram(texts, picture="map", **fields)

    def segment(self, words: Strings, **fields: Any) -> replies.PatternsSegmentReply:
        """Split each word into learned patterns."""
        return self._ask_all("patterns/segment", "words", words, **fields)

    def trace(self, words: Strings, **fields: Any) -> replies.PatternsTraceReply:
        """The cell of the pattern map that each letter of each word reaches."""
        return self._ask_all("patterns/trace", "words", words, **fields)

    def pattern_graph(self, **fields: Any) -> replies.PatternsGraphReply:
        """The patterns of a map, and how often one follows another."""
        return self.connection.get("/v1/patterns/graph", **fields)

    def pattern_graph_as(self, format: Literal["svg", "pajek"], **fields: Any) -> str:
        """The same graph as a picture, or as a Pajek network."""
        return self.connection.read("/v1/patterns/graph", format=format, **fields).decode()

    def score(self, words: Strings, **fields: Any) -> replies.LexiconScoreReply:
        """How well each word fits each state of a lexicon."""
        return self._ask_all("lexicon/score", "words", words, **fields)

    def analyze(self, texts: Strings, **fields: Any) -> replies.LexiconAnalyzeReply:
        """The states of a lexicon that each text holds, where they are, and its polarity."""
        return self._ask_all("lexicon/analyze", "texts", texts, **fields)

    def expand(self, state: str, **fields: Any) -> replies.LexiconExpandReply:
        """New words for a state of a lexicon, best first."""
        return self._ask("lexicon/expand", state=state, **fields)

    def extract(
        self, path: AnyPath, *, encoding: str | None = None
    ) -> replies.DocumentsExtractReply:
        """The author's text in a .docx, .odt, .pdf, .epub, HTML, Markdown or TEI file."""
        return self.connection.upload("/v1/documents/extract", Path(path), encoding=encoding)

    def models(self) -> list[replies.Model]:
        return self._list("/v1/models")

    def model(self, name: str) -> replies.Model:
        return self.connection.get("/v1" + route_to("models", name))

    def _ask(self, route: str, **fields: Any) -> Any:
        return self.connection.call("POST", f"/v1/{route}", fields)

    def _draw(self, route: str, **fields: Any) -> str:
        return self.connection.read(f"/v1/{route}", {"format": "svg", **fields}).decode()

    def _ask_all(
        self, route: str, field: str, items: Iterable[Any], model: str | None = None, **fields: Any
    ) -> Any:
        return ask_in_batches(
            lambda batch, model: self._ask(route, model=model, **{field: batch}, **fields),
            _listed(items),
            model,
            _WORDS_PER_BATCH if field in ("words", "vectors") else _TEXTS_PER_BATCH,
        )


def _items(items: Iterable[Any]) -> list[Any]:
    if is_frame(items):
        raise TypeError('Give one column of the frame, such as frame["text"].')
    return [items] if isinstance(items, str) or is_missing(items) else list(items)


def _listed(items: Iterable[Any]) -> list[Any]:
    """A missing value is sent as an empty text, for which the results are null."""
    listed = _items(items)
    for position in _missing(listed):
        listed[position] = ""
    return listed


def _missing(items: list[Any]) -> list[int]:
    return [at for at, item in enumerate(items) if type(item) is not str and is_missing(item)]


def _among(candidates: Mapping[str, Strings] | str | None) -> dict[str, Any]:
    if candidates is None or isinstance(candidates, str):
        return {"collection": candidates}
    return {"candidates": {name: _listed(written) for name, written in candidates.items()}}


def _pair(pair: tuple[Strings, str] | Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(pair, str):
        raise TypeError("Give a list of pairs, as in verify([(known, questioned)]).")
    known, questioned = (pair["known"], pair["questioned"]) if isinstance(pair, Mapping) else pair
    return {"known": _listed(known), "questioned": "" if is_missing(questioned) else questioned}
