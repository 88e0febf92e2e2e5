"""A reply's JSON in pieces, since a short request can ask for hundreds of megabytes."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass

# Few replies are longer, so few pay for compression.
_MAX_PLAIN_BYTES = 16 << 20


@dataclass(frozen=True)
class Piece:
    stored: bytes
    # As it is sent.
    size: int
    is_compressed: bool = False

    @classmethod
    def plain(cls, json: bytes) -> "Piece":
        return cls(json, len(json))

    def read(self) -> bytes:
        return (
            zlib.decompress(self.stored, bufsize=self.size) if self.is_compressed else self.stored
        )


class PieceMaker:
    """Makes the pieces of one reply, and compresses them once it has grown long."""

    def __init__(self) -> None:
        self._size = 0

    def __call__(self, json: bytes) -> Piece:
        self._size += len(json)
        if self._size <= _MAX_PLAIN_BYTES:
            return Piece.plain(json)
        return Piece(zlib.compress(json, zlib.Z_BEST_SPEED), len(json), is_compressed=True)


@dataclass(frozen=True)
class LongContent:
    """It is sent a piece at a time, and is never whole in memory."""

    pieces: list[Piece]

    def __len__(self) -> int:
        return sum(piece.size for piece in self.pieces)

    def __iter__(self) -> Iterator[bytes]:
        return map(Piece.read, self.pieces)


def joined(pieces: list[Piece]) -> bytes | LongContent:
    content = LongContent(pieces)
    return content if len(content) > _MAX_PLAIN_BYTES else b"".join(content)
