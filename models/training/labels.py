"""Labels that differ only in letter case, width, stray spaces or a final stop are one label."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from models.task import Row, Rows
from models.text.normalisation import normal_form

LABEL_COLUMNS = ("label", "author", "state")

# Only what ends a sentence or a list's item: "C", "C++" and "C#" are three labels.
_FINAL_STOP = re.compile(r"(?<=[\w+#)]) ?[.,;:。、]$")


def label_key(label: str) -> str:
    """What all spellings of a label share; use it to match a dataset's labels to a model's."""
    return tidy(label).casefold()


def unify_labels(rows: Rows) -> Rows:
    """Give each label one spelling, which does not depend on the order of the rows."""
    first = next(iter(rows), {})
    counts: dict[str, Counter[str]] = {name: Counter() for name in LABEL_COLUMNS if name in first}
    if not counts:
        return rows
    for row in rows:
        for column, written in counts.items():
            written[row[column]] += 1
    changes = {column: respellings(column, written) for column, written in counts.items()}
    return _RespelledRows(rows, changes) if any(changes.values()) else rows


@dataclass(frozen=True)
class _RespelledRows:
    rows: Rows
    respellings: dict[str, dict[str, str]]

    def __iter__(self) -> Iterator[Row]:
        for row in self.rows:
            yield row | {
                column: spellings.get(row[column], row[column])
                for column, spellings in self.respellings.items()
            }

    def __len__(self) -> int:
        return len(self.rows)


def respellings(column: str, written: Counter[str]) -> dict[str, str]:
    """The usual spelling of each label that is written in another."""
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for label, count in written.items():
        groups[_loose_key(label)][tidy(label)] += count
    chosen = {key: canonical_spelling(column, spellings) for key, spellings in groups.items()}
    return {label: best for label in written if (best := chosen[_loose_key(label)]) != label}


def _loose_key(label: str) -> str:
    # Not in `label_key`, since a stored model may have both "spam" and "spam." among its labels.
    return _FINAL_STOP.sub("", label_key(unicodedata.normalize("NFKC", label)))


def canonical_spelling(column: str, spellings: Counter[str]) -> str:
    """The spelling of most rows, or else the customary one: "Austen", but "spam"."""
    total = spellings.total()

    def rank(spelling: str) -> tuple[bool, bool, bool, bool, int, str]:
        count = spellings[spelling]
        customary = spelling.islower() != (column == "author")
        is_plain = _loose_key(spelling) == label_key(spelling)
        return 2 * count > total, is_plain, not spelling.isupper(), customary, count, spelling

    return max(spellings, key=rank)


def tidy(label: str) -> str:
    """Without stray spaces, the invisible ones of joined files and web pages included."""
    visible = label.replace("\ufeff", "").replace("\u200b", "")
    return " ".join(normal_form(visible).split())
