"""Turn training rows into works, and works into passages."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.authorship.tokens import WINDOW_WORDS, Tokens, join, tokenise
from models.authorship.verifier import language_of
from models.errors import TrainingError
from models.task import Row
from models.training.run import Run
from models.training.splits import copy_key

# So many characters are read whatever the clock says: a job's overrun is enough to train on them.
_QUICK_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Work:
    author: int
    number: int
    tokens: Tokens
    # Empty where the rows name none.
    genre: str = ""


def read_works(rows: Iterable[Row], run: Run | None = None) -> list[Work]:
    """Join the rows of each work, and each author's works that are too short to stand alone."""
    characters = 0

    def check_time() -> None:
        # A dataset is often sorted by genre or author, so its first part is no sample to train on.
        if run and run.expired and characters > _QUICK_CHARACTERS:
            raise TrainingError(
                "The training ran out of time while reading the dataset, before it had a model. "
                f"Raise max_seconds, which is {run.max_seconds:g}, or train on less data."
            )

    by_author: dict[str, dict[tuple[str, str | int], list[str]]] = defaultdict(dict)
    seen = {hash("")}
    for number, row in enumerate(rows):
        characters += len(row["text"])
        check_time()
        if row["author"] and (key := hash(copy_key(row["text"]))) not in seen:
            seen.add(key)
            title = (row.get("genre") or "").strip().casefold(), row.get("work") or number
            by_author[row["author"]].setdefault(title, []).append(row["text"])
    works: list[Work] = []
    for name in sorted(by_author):
        author = works[-1].author + 1 if works else 0
        own = []
        for (genre, _), texts in by_author.pop(name).items():
            check_time()
            own.append(Work(author, 0, tokenise("\n\n".join(texts)), genre))
        for work in bundles(own, WINDOW_WORDS):
            works.append(replace(work, number=len(works)))
    if not works or works[-1].author == 0:
        raise TrainingError(
            f"Training needs two authors with {WINDOW_WORDS} words or more each, not counting "
            f"copies. This dataset has {min(len(works), 1)}."
        )
    return works


def bundles(works: Iterable[Work], words: int) -> list[Work]:
    """Join an author's shorter works of one genre until they have this many words."""
    waiting: dict[tuple[int, str], list[Tokens]] = defaultdict(list)
    counts: Counter[tuple[int, str]] = Counter()
    joined = []
    for work in works:
        key = work.author, work.genre
        if work.tokens.words >= words:
            joined.append(work)
            continue
        waiting[key].append(work.tokens)
        counts[key] += work.tokens.words
        if counts[key] >= words:
            joined.append(replace(work, tokens=join(waiting.pop(key))))
            del counts[key]
    return joined


def by_genre(works: Iterable[Work]) -> dict[str, list[Work]]:
    found = defaultdict(list)
    for work in works:
        found[work.genre].append(work)
    return dict(sorted(found.items()))


def of_prolific_authors(works: Sequence[Work], most: int) -> list[Work]:
    """Keep the works of this many authors, preferring those who have several."""
    authors, counts = np.unique([work.author for work in works], return_counts=True)
    kept = set(authors[np.argsort(-np.minimum(counts, 3), kind="stable")[:most]].tolist())
    return [work for work in works if work.author in kept]


def languages_of(works: Sequence[Work]) -> list[str]:
    """List the languages that a fifth of the works or more are in."""
    sample = works[:: len(works) // 200 + 1]
    counts = Counter(found.code for work in sample if (found := language_of(work.tokens)).clear)
    return sorted(code for code, count in counts.items() if code and 5 * count >= len(sample))


def passages(tokens: Tokens, words: int, limit: int) -> list[Tokens]:
    """Cut at most `limit` passages of `words` words, spread evenly over the text."""
    edges = np.append(np.flatnonzero(tokens.is_word), len(tokens))
    spare = len(edges) - 1 - words
    count = min(limit, (len(edges) - 1) // words)
    # A single passage comes from the middle, away from prefaces and tables of contents.
    starts = np.linspace(0, spare, count).astype(np.int64) if count != 1 else [spare // 2]
    return [tokens.cut(edges[first], edges[first + words]) for first in starts]


def sample_passages(
    works: Sequence[Work], words: int, total: int, whole_if_short: bool = False
) -> tuple[list[Tokens], list[Work]]:
    """Take about `total` passages at most, shared evenly by the authors and then their works."""
    by_author = defaultdict(list)
    for work in works:
        if whole_if_short or work.tokens.words >= words:
            by_author[work.author].append(work)
    found, owners = [], []
    # An author of one work tells less than an author of several.
    shares = {author: min(len(own_works), 3) for author, own_works in by_author.items()}
    all_shares = sum(shares.values())
    for author, own_works in by_author.items():
        quota = max(shares[author], total * shares[author] // all_shares)
        for work in own_works[:: -(-len(own_works) // quota)]:
            cut = passages(work.tokens, words, -(-quota // len(own_works))) or [work.tokens]
            found += cut
            owners += [work] * len(cut)
    return found, owners
