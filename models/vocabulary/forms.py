"""Every form of a dictionary's words, in a minimal acyclic automaton (Daciuk et al. 2000).

An edge is one uint32: its target, its letter, whether a word ends on it, and whether it is its
state's last. A state is the position of its first edge. Edge 0 has no letter and leads to the root,
so state 0 is also the state that nothing follows.
"""

from collections.abc import Iterable
from os.path import commonprefix

import numpy as np

from models.arrays import Array, IntArray
from models.kernels import kernel, leaf_kernel
from models.kernels.code_points import CODE_POINTS, alphabet_table, code_points
from models.weights import Weights, require

_LAST = 1
_FINAL = 2
_LETTER_SHIFT = 2
_TARGET_SHIFT = 10
_MAX_LETTERS = 254
# For a letter that no form has, and so no edge.
_NO_LETTER = 255
_MAX_NEIGHBOURS = 8


class Forms:
    def __init__(self, weights: Weights) -> None:
        self._edges, self._letters = np.array([_LAST], np.uint32), np.zeros(0, np.int32)
        if "forms" in weights.arrays:
            self._edges = weights.array("forms", None, dtype=np.uint32)
            self._letters = weights.array(
                "form_letters", None, dtype=np.int32, low=0, high=CODE_POINTS - 1
            )
        edges = self._edges
        require(len(edges) and edges[0] & _LAST and edges[-1] & _LAST, "forms")
        require(edges.max() >> _TARGET_SHIFT < len(edges), "forms")
        require(len(self._letters) <= _MAX_LETTERS, "form_letters")
        self._labels = alphabet_table(self._letters, 1, _NO_LETTER)

    def __bool__(self) -> bool:
        return len(self._edges) > 1

    def contain(self, points: IntArray, bounds: IntArray) -> Array:
        return _contain(self._edges, self._labels.take(points, mode="clip"), bounds)

    def neighbours(self, points: IntArray, bounds: IntArray) -> tuple[IntArray, ...]:
        """List forms that are one edit from a word: its number, their points and their bounds."""
        labels = self._labels.take(points, mode="clip")
        words, found, ends = _neighbours(self._edges, labels, bounds)
        return words, self._letters.take(found - 1, mode="clip"), ends


def build_forms(forms: Iterable[str]) -> dict[str, Array]:
    listed = sorted(set(forms))
    letters = sorted({letter for form in listed for letter in form})
    labels = {letter: label << _LETTER_SHIFT for label, letter in enumerate(letters, 1)}
    edges = [0]
    states: dict[tuple[int, ...], int] = {(): 0}
    # The edges so far of each state along the previous form.
    path: list[list[int]] = [[]]

    def close() -> int:
        own = tuple(path.pop())
        if own not in states:
            states[own] = len(edges)
            edges.extend(own)
            edges[-1] |= _LAST
        return states[own] << _TARGET_SHIFT

    previous = ""
    for form in [*listed, ""]:
        shared = len(commonprefix([previous, form]))  # noqa: RUF071
        while len(path) > shared + 1:
            target = close()
            path[-1][-1] |= target
        for letter in form[shared:]:
            path[-1].append(labels[letter])
            path.append([])
        if form:
            path[-2][-1] |= _FINAL
        previous = form
    edges[0] = close() | _LAST
    return {"forms": np.array(edges, np.uint32), "form_letters": code_points("".join(letters))}


@leaf_kernel
def _edge(edges: IntArray, at: int) -> int:
    """Signed, since numba makes a float of a variable that is also given a signed value."""
    return np.int64(edges[at])  # type: ignore[return-value]


@leaf_kernel
def _label(edge: int) -> int:
    return edge >> _LETTER_SHIFT & 255


@leaf_kernel
def _follow(edges: IntArray, edge: int, labels: IntArray, start: int, end: int) -> int:
    """Give the edge that these labels lead to after `edge`, or 0."""
    for place in range(start, end):
        at = edge >> _TARGET_SHIFT
        while _label(edges[at]) != labels[place]:
            if edges[at] & _LAST:
                return 0
            at += 1
        edge = _edge(edges, at)
    return edge


@kernel
def _contain(edges: IntArray, labels: IntArray, bounds: IntArray) -> Array:
    found = np.empty(len(bounds) - 1, np.bool_)
    for word in range(len(found)):
        edge = _follow(edges, _edge(edges, 0), labels, bounds[word], bounds[word + 1])
        found[word] = edge & _FINAL != 0
    return found


@kernel
def _neighbours(edges: IntArray, labels: IntArray, bounds: IntArray) -> tuple[IntArray, ...]:
    most = _MAX_NEIGHBOURS * (len(bounds) - 1)
    words, ends = np.empty(most, np.int64), np.zeros(most + 1, np.int64)
    found = np.empty(_MAX_NEIGHBOURS * (len(labels) + len(bounds)), np.int32)
    # Each edit is up to two new labels, and how many of the word's they replace.
    edits = np.empty((2 * _NO_LETTER + 2, 4), np.int32)
    flat, count = edits.ravel(), 0
    for word in range(len(bounds) - 1):
        start, end, room = bounds[word], bounds[word + 1], count + _MAX_NEIGHBOURS
        edge = _edge(edges, 0)
        for place in range(start, end + 1):
            for edit in range(_list_edits(edges, edge, labels, place, end, edits)):
                size, rest = edits[edit, 2], place + edits[edit, 3]
                after = _follow(edges, edge, flat, 4 * edit, 4 * edit + size)
                if count < room and _follow(edges, after, labels, rest, end) & _FINAL:
                    at = _copy(labels, start, place, found, ends[count])
                    at = _copy(flat, 4 * edit, 4 * edit + size, found, at)
                    words[count], ends[count + 1] = word, _copy(labels, rest, end, found, at)
                    count += 1
            edge = _follow(edges, edge, labels, place, min(place + 1, end))
            if not edge:
                break
    return words[:count], found[: ends[count]], ends[: count + 1]


@leaf_kernel
def _list_edits(
    edges: IntArray, edge: int, labels: IntArray, place: int, end: int, edits: IntArray
) -> int:
    """Write the edits at a place, each result once: a doubled letter is edited at its end."""
    own = labels[place] if place < end else 0
    following = labels[place + 1] if place + 1 < end else 0
    count = 0
    if own and own != following:
        count = _add(edits, count, 0, 0, 0, 1)
        if following:
            count = _add(edits, count, following, own, 2, 2)
    first = edge >> _TARGET_SHIFT
    for at in range(first, first + _MAX_LETTERS if first else 0):
        label = _label(edges[at])
        if label != own:
            count = _add(edits, count, label, 0, 1, 0)
            if own:
                count = _add(edits, count, label, 0, 1, 1)
        if edges[at] & _LAST:
            break
    return count


@leaf_kernel
def _add(edits: IntArray, at: int, first: int, second: int, size: int, replaced: int) -> int:
    edits[at, 0], edits[at, 1], edits[at, 2], edits[at, 3] = first, second, size, replaced
    return at + 1


@leaf_kernel
def _copy(source: IntArray, start: int, end: int, target: IntArray, at: int) -> int:
    for place in range(start, end):
        target[at + place - start] = source[place]
    return at + end - start
