"""`import`: read word2vec text, with or without its header, RusVectōrēs's tagged keys included."""

import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from models.arrays import FloatArray
from models.errors import InputError
from models.task import Rows
from models.training.run import Run
from models.vectors.table import Table, build_table, table_key
from models.vectors.task import MAX_DIMENSIONS, ImportOptions

# Universal and Mystem parts of speech.
_TAG = re.compile(
    r"(?<=.)_(ADJ|ADP|ADV|AUX|C?CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SCONJ|SYM|VERB|X"
    r"|A|ADVPRO|ANUM|APRO|COM|PR|S|SPRO|V|UNKN)$"
)
# Not `str.split`, since a key may hold a no-break space.
_GAP = re.compile(r"[ \t]+")
_HEADER = re.compile(r"[0-9]+[ \t]+([0-9]{1,9})")
_MAX_NUMBERS = 250_000_000
# Squares of larger values would overflow float32 in the models built on these vectors.
_MAX_VALUE = 1e6
_FORMAT = 'Each line of word2vec text is a word and then its numbers, as "cat 0.1 -0.3 0.2".'


def check_start(rows: Rows) -> None:
    for _ in islice(_entries(rows), 20):
        pass


def import_vectors(rows: Rows, options: ImportOptions, run: Run) -> Table:
    found: dict[str, FloatArray] = {}
    lines, total = 0, len(rows)
    for lines, (key, vector) in enumerate(_entries(rows), 1):
        # Such files list the commonest spelling and part of speech first.
        found.setdefault(key, vector)
        run.report(0.95 * lines / total)
        if len(found) * len(vector) > _MAX_NUMBERS:
            raise InputError(
                f"A table holds at most {_MAX_NUMBERS:,} numbers. With vectors of {len(vector)}, "
                f"set options.max_words to {_MAX_NUMBERS // len(vector)} or less."
            )
        if len(found) == options.max_words or run.expired:
            break
    table = build_table(list(found), np.array(list(found.values())))
    run.metrics |= {"words": len(table), "dimensions": table.dimensions, "lines_read": lines}
    return table


def _entries(rows: Rows) -> Iterator[tuple[str, FloatArray]]:
    numbered = enumerate((row["text"].strip(" \t\r\n") for row in rows), 1)
    lines: Iterator[tuple[int, str]] = ((number, line) for number, line in numbered if line)
    first = next(lines, (0, ""))
    if header := _HEADER.fullmatch(first[1]):
        dimensions = int(header[1])
    else:
        dimensions, lines = len(_GAP.split(first[1])) - 1, chain([first], lines)
    if not 1 <= dimensions <= MAX_DIMENSIONS:
        raise InputError(
            f"The first line gives vectors of {dimensions:,} numbers; the limits are 1 and "
            f"{MAX_DIMENSIONS:,}. {_FORMAT}"
        )
    empty = True
    for number, line in lines:
        key, vector = _entry(number, line, dimensions)
        if key:
            empty = False
            yield key, vector
    if empty:
        raise InputError(f"The file has no vectors. {_FORMAT}")


def _entry(number: int, line: str, dimensions: int) -> tuple[str, FloatArray]:
    fields = _GAP.split(line) if "\t" in line or "  " in line else line.split(" ")
    name = fields[:-dimensions]
    # A key may be a phrase, as in GloVe's files; one that ends in a number is a longer vector.
    if not name or (len(name) > 1 and _is_number(name[-1])):
        raise InputError(
            f"Line {number} has {len(fields) - 1} values after its word, but the vectors have "
            f"{dimensions}. {_FORMAT}"
        )
    try:
        vector = np.array(fields[-dimensions:], np.float64)
    except ValueError:
        wrong = next((field for field in fields[-dimensions:] if not _is_number(field)), "")
        raise InputError(f'Line {number} has "{wrong[:30]}" for a number. {_FORMAT}') from None
    if not np.abs(vector).max() <= _MAX_VALUE:
        raise InputError(f"Line {number} has a value that is NaN or beyond ±{_MAX_VALUE:,.0f}.")
    return table_key(_TAG.sub("", " ".join(name)).replace("::", " ")), vector.astype(np.float32)


def _is_number(field: str) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True
