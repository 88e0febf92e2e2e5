"""Measure how well a text is divided by hand, mostly in genres that nothing was fitted to."""

from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np

from benchmarks.quality.authorship_peers import CosineDelta
from models.authorship.backgrounds import BackgroundTexts
from models.authorship.stylometric.model import Stylometric
from models.authorship.verifier import OTHER_LANGUAGES
from models.collection.blocks import Blocks
from models.collection.changes import changes
from models.starters.catalogue import load_starter
from models.starters.recipes.authorship import LANGUAGES
from models.starters.recipes.common import data_parser
from models.starters.recipes.shelves import Shelves, shelves_of, shuffled, take

CORPORA = (
    "en-blogs",
    "en-fanfic",
    "en-git-commits",
    "en-newswire",
    "es-fanfic",
    "fr-eltec",
    "pt-eltec",
    # The starters were trained on these, but one novelist's works differ more than any others.
    "en-novels",
    "ru-prose",
)
PART_WORDS = (1000, 2001)
TOLERANCE_WORDS = 100
BACKGROUND_TEXTS = 60
# The rolling Delta compares this many words on each side of every 50th word.
WINDOW_WORDS = 1000
STEP_WORDS = 50
FALSE_ALARMS = 0.1
PROBABILITY_BANDS = (0, 0.8, 0.9, 1)
# A text, and the word at which its author changes, if they do.
Case = tuple[str, int | None]


def cases(shelves: Shelves, count: int, random: np.random.Generator) -> Iterator[Case]:
    """Give splices of two authors, and as many texts joined from one author's works."""
    long = [works for works in shelves if sum(map(len, works)) >= 2 * PART_WORDS[0]]
    for _ in range(count):
        one, other = (long[at] for at in random.choice(len(long), 2, replace=False))
        sizes = random.integers(*PART_WORDS, 2)
        first, second = (
            " ".join(take(shuffled(works, random), size, random))
            for works, size in zip((one, other), sizes, strict=True)
        )
        yield f"{first} {second}", len(first.split())
        yield " ".join(take(shuffled(one, random), sizes.sum(), random, sizes.max())), None


def ours(model: Stylometric, background: BackgroundTexts | None, text: str) -> dict[int, float]:
    """Give the word at which each change is found, and its probability."""
    statistics = background.statistics(model, None) if background else None
    assert not isinstance(statistics, str)
    segments = changes(Blocks.of(text), model, statistics)["segments"]
    ends = accumulate(len(text[part["start"] : part["end"]].split()) for part in segments)
    return {end: part["change"] for end, part in zip(ends, segments[1:], strict=False)}


def rolling_delta(delta: CosineDelta, text: str) -> tuple[int, float]:
    """Give the place where the windows before and after are least alike, and their likeness."""
    words = text.split()
    places = range(WINDOW_WORDS * 4 // 5, len(words) - WINDOW_WORDS * 4 // 5, STEP_WORDS)
    scores = [
        delta.score(
            " ".join(words[max(at - WINDOW_WORDS, 0) : at]), " ".join(words[at : at + WINDOW_WORDS])
        )
        for at in places
    ]
    return places[int(np.argmin(scores))], min(scores)


def cells(found: Sequence[Collection[int]], tried: list[Case]) -> str:
    paired = list(zip(found, (truth for _, truth in tried), strict=True))
    right = [
        len(at) == 1 and abs(min(at) - truth) <= TOLERANCE_WORDS for at, truth in paired if truth
    ]
    false = [bool(at) for at, truth in paired if truth is None]
    return f"{np.mean(right):.0%} | {np.mean(false):.0%}"


def peer_cells(delta: CosineDelta, tried: list[Case]) -> str:
    """The peer is told that there is one change at most, and is tuned on these texts."""
    found = [rolling_delta(delta, text) for text, _ in tried]
    alone = [score for (_, score), (_, truth) in zip(found, tried, strict=True) if truth is None]
    threshold = np.quantile(alone, FALSE_ALARMS)
    return cells([[at] if score < threshold else [] for at, score in found], tried)


def print_calibration(changes_found: list[tuple[float, bool, bool]]) -> None:
    """Take each change's probability, and whether it is in a splice, and at its seam."""
    rows = np.array(changes_found)
    print("\n| `change` | Changes | Mean | In a splice | At its seam |")
    for low, high in pairwise(PROBABILITY_BANDS):
        band = rows[(rows[:, 0] > low) & (rows[:, 0] <= high)]
        shares = " | ".join(f"{share:.0%}" for share in band.mean(axis=0))
        print(f"| {low} to {high} | {len(band)} | {shares} |")


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--splices", type=int, default=200)
    parser.add_argument("--peer", action="store_true", help="run the rolling Cosine Delta too")
    arguments = parser.parse_args()
    print(
        "| Set | Found | False | With `background`: found | False | Rolling Delta: found | False |"
    )
    changes_found = []
    for corpus in CORPORA:
        random, shelves = np.random.default_rng(0), shelves_of(arguments.data, corpus)
        others, held = shelves[::3], [works for at, works in enumerate(shelves) if at % 3]
        drawn = (others[at % len(others)] for at in range(BACKGROUND_TEXTS))
        reference = [" ".join(take(shuffled(works, random), 1000, random)) for works in drawn]
        language = corpus[:2] if corpus[:2] in LANGUAGES else OTHER_LANGUAGES
        model, tried = (
            load_starter(f"authorship-{language}"),
            list(cases(held, arguments.splices, random)),
        )
        row = []
        for background in (None, BackgroundTexts(reference)):
            found = [ours(model, background, text) for text, _ in tried]
            row.append(cells(found, tried))
            changes_found += [
                (chance, bool(truth), truth is not None and abs(at - truth) <= TOLERANCE_WORDS)
                for own, (_, truth) in zip(found, tried, strict=True)
                for at, chance in own.items()
            ]
        if arguments.peer:
            row.append(peer_cells(CosineDelta(reference), tried))
        print(f"| {corpus} | {' | '.join(row)} |", flush=True)
    print_calibration(changes_found)


if __name__ == "__main__":
    main()
