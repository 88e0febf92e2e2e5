"""An uploaded file on disk, and the limits on what it may hold."""

from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from pathlib import Path, PurePath
from typing import IO

from models.errors import TooLargeError

# The number of the line on which a record starts, and its cells.
Record = tuple[int, list[str]]
# A row, after its line or sheet row in the file, from 1.
PlacedRow = tuple[int, dict[str, str]]
# Some rows, few enough to hold in memory. Work on them runs in C, and not once for each.
Block = list[PlacedRow]

# Five times "War and Peace". One line or cell is held in memory at a time.
MAX_CELL_CHARACTERS = 16_000_000
MAX_COLUMNS = 2_000
MAX_WARNINGS = 20
TABLE_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".parquet", ".vec"}


@dataclass
class Notes:
    """What the user is told of how their file was read."""

    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def warn(self, message: str) -> None:
        if len(self.warnings) <= MAX_WARNINGS and message not in self.warnings:
            is_full = len(self.warnings) == MAX_WARNINGS
            self.warnings.append("There are more warnings than these." if is_full else message)


@dataclass(frozen=True)
class Source:
    path: Path
    # As the user knows it: it gives the format and appears in messages.
    name: str
    encoding: str | None
    max_bytes: int
    sheet: str | None = None
    # The line or sheet row of a table's header, from 1. None has it found.
    header_row: int | None = None
    notes: Notes = field(default_factory=Notes)
    # A small file that is not written to `path` unless a parser needs it there.
    content: bytes | None = None

    def open(self) -> IO[bytes]:
        return self.path.open("rb") if self.content is None else BytesIO(self.content)

    @cached_property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    def check_size(self, size: int) -> None:
        if size > self.max_bytes:
            raise TooLargeError(
                f'"{self.name}" holds more than {self.max_bytes:,} bytes once unpacked, '
                "which is the limit for a dataset."
            )


def too_long(place: str) -> TooLargeError:
    return TooLargeError(
        f"{place} is longer than {MAX_CELL_CHARACTERS:,} characters, which is the limit for "
        "one row. Split it into several."
    )
