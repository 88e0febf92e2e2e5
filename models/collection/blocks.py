"""Cut a text into blocks of a few sentences."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from models.arrays import IntArray
from models.authorship.tokens import Tokens, join, tokenise

_SENTENCE_END = r"""[.!?…]["'”’»)]{0,4}"""
_PARAGRAPH_END = rf"(?:\n[ \t\r]{{0,40}}\n|{_SENTENCE_END}\r?\n)"
# A block ends with a paragraph or, as it grows, with a sentence, at a space, or anywhere. It never
# ends so near a paragraph's end that the next would pass over that.
_NOT_NEAR = rf"(?!.{{0,80}}?{_PARAGRAPH_END})"
_BLOCK = re.compile(
    rf""".{{80,160}}?{_PARAGRAPH_END}\s*
    |.{{160,260}}?(?:{_PARAGRAPH_END}|(?:{_SENTENCE_END}\s|[。！？]){_NOT_NEAR})\s*
    |.{{260,400}}?(?:{_PARAGRAPH_END}|\s{_NOT_NEAR})\s*
    |.{{1,400}}""",
    re.DOTALL | re.VERBOSE,
)
# Read together, which bounds memory.
CHUNK_BLOCKS = 512


@dataclass(frozen=True)
class Blocks:
    # Where each block starts in the text as it was sent, and then the text's end.
    offsets: IntArray
    tokens: Tokens
    # The same places among the tokens.
    edges: IntArray

    @classmethod
    def of(cls, text: str) -> "Blocks":
        offsets, sizes = [0], [0]
        chunks: list[Tokens] = []
        parts: list[Tokens] = []
        for found in _BLOCK.finditer(text):
            offsets.append(found.end())
            # Prose has a token in every four bytes or more. A flood of marks is read in part.
            limit = len(found[0].encode(errors="replace")) // 3 + 1
            parts.append(tokenise(found[0], limit))
            sizes.append(len(parts[-1]))
            if len(parts) == CHUNK_BLOCKS:
                chunks, parts = [*chunks, join(parts)], []
        return cls(np.array(offsets), join([*chunks, *parts] or [tokenise("")]), np.cumsum(sizes))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def words_before(self) -> IntArray:
        spans = pairwise(self.edges.tolist())
        return np.cumsum([0, *(np.count_nonzero(self.tokens.is_word[a:b]) for a, b in spans)])

    def words(self, start: int, end: int) -> int:
        return int(self.words_before[end] - self.words_before[start])

    def cut(self, start: int, end: int) -> Tokens:
        return self.tokens.cut(self.edges[start], self.edges[end])
