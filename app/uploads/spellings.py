"""Warn of labels that training will take for misspellings of others."""

from collections import Counter
from collections.abc import Iterator

from app.uploads.source import Block, Notes
from models.training.labels import LABEL_COLUMNS, label_key, respellings

# Any column may be mapped to the label. One with more values than this, or longer ones, is not.
_MAX_LABELS = 100
_MAX_LABELS_IF_NAMED_SO = 50_000
_MAX_LABEL_CHARACTERS = 100
_MIN_ROWS_A_LABEL = 3


def check_spellings(blocks: Iterator[Block], notes: Notes) -> Iterator[Block]:
    # By column and label: the first row, and the number of rows.
    columns: dict[str, dict[str, list[int]]] | None = None
    for block in blocks:
        if columns is None:
            columns = {name: {} for name in block[0][1] if name not in ("text", "word")}
        for name, labels in list(columns.items()):
            cells, at = [row[name] for _, row in block], 0
            for label, count in Counter(cells).items():
                if label in labels:
                    labels[label][1] += count
                elif len(label) <= _MAX_LABEL_CHARACTERS and len(labels) < _limit(name):
                    at = cells.index(label, at)
                    labels[label] = [block[at][0], count]
                else:
                    del columns[name]
                    break
        yield block
    for name, labels in (columns or {}).items():
        counts = Counter({label: count for label, (_, count) in labels.items()})
        if name not in LABEL_COLUMNS and counts.total() < _MIN_ROWS_A_LABEL * len(counts):
            continue
        for label, usual in respellings(name, counts).items():
            # Letter case and spaces are not worth a warning.
            if label_key(label) != label_key(usual):
                first, count = labels[label]
                more = f" and {count - 1:,} more" if count > 1 else ""
                notes.warn(
                    f'Column "{name[:80]}" has "{label}" in row {first}{more}. As a label, it is '
                    f'read as "{usual}".'
                )


def _limit(name: str) -> int:
    return _MAX_LABELS_IF_NAMED_SO if name in LABEL_COLUMNS else _MAX_LABELS
