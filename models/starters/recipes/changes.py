"""Fit the rules that divide a text by hand, on splices of the authorship starters' corpora."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from models.arrays import FloatArray
from models.authorship.stylometric.background import Background
from models.authorship.stylometric.model import Stylometric
from models.authorship.tokens import tokenise
from models.authorship.verifier import OTHER_LANGUAGES
from models.collection.blocks import Blocks
from models.collection.division import FILE, MODES, Divider, Rules, mode_of
from models.collection.likeness import Weighting
from models.starters.catalogue import load_starter
from models.starters.recipes.authorship import CREDIT
from models.starters.recipes.common import data_parser
from models.starters.recipes.shelves import (
    Shelves,
    shelves_of,
    shuffled,
    take,
    unseen_readers,
)
from models.weights import Weights

_UNFITTED = Rules(
    slopes=np.zeros(0),
    threshold=0,
    usual_words=3000,
    uneven_balance=-0.3,
    weighting=Weighting(),
    undivided_words=1900,
    subdividing_margin=2,
    hopeless_log_odds=-1,
)
# The share of one author's joined works in which a change may be found.
# It is a mean over the corpora: novels, and texts that were edited or co-written, have more.
_FALSE_ALARMS = {"text": 0.06, "model": 0.12, "background": 0.04, "both": 0.08}
# Staff draft these, so a change within one name's texts may be no false alarm.
_DRAFTED = ("en-congress", "en-scotus", "ru-duma", "de-bundestag")
# An author with less cannot fill both sides of a pair.
_MIN_AUTHOR_WORDS = 2000
# For each reader of each corpus.
_PAIRS = {"text": 400, "model": 200, "background": 100, "both": 150}
_JOINED_TEXTS = 200
# The prior on a pair's sides: this often any two lengths, and else one is at most twice the other.
_UNEVEN_SHARE = 0.15
_UNEVEN_WORDS = (250, 4000)
_SHORTER_WORDS = (350, 600, 1000, 1000, 1000, 1500)
# The most taken from one work, if the author has enough works; 0 is no limit.
_WORK_WORDS = (0, 0, 900, 300)
# A boundary that is further from a splice's seam is no example of a change.
_TOLERANCE_WORDS = 100
_INVERSE_PENALTY = 0.05
_JOINED_WORDS = (2000, 4000)
_BACKGROUND_TEXTS = 60


@dataclass(frozen=True)
class Setting:
    corpus: str
    shelves: Shelves
    model: Stylometric
    background: Background | None

    def divider(self, parts: Sequence[str], rules: Rules) -> tuple[Divider, Blocks]:
        blocks = Blocks.of(" ".join(parts))
        return Divider(blocks, self.model, self.background, rules), blocks

    def works(self, random: np.random.Generator, authors: int) -> list[list[list[str]]]:
        drawn = random.choice(len(self.shelves), authors, replace=False)
        return [shuffled(self.shelves[author], random) for author in drawn]


def readers_by_corpus(data: Path) -> dict[str, list[Stylometric]]:
    """No corpus is read by a model that was trained on it."""
    unseen, any_language = unseen_readers(data), load_starter(f"authorship-{OTHER_LANGUAGES}")
    return {
        corpus: [any_language, *([unseen[corpus]] if corpus in unseen else [])] for corpus in CREDIT
    }


def settings_by_mode(
    corpora: Mapping[str, tuple[Shelves, list[Stylometric]]], random: np.random.Generator
) -> dict[str, list[Setting]]:
    found = defaultdict(list)
    for corpus, (every, readers) in corpora.items():
        shelves = [works for works in every if sum(map(len, works)) >= _MIN_AUTHOR_WORDS]
        others, tried = shelves[::3], [works for at, works in enumerate(shelves) if at % 3]
        drawn = (others[at % len(others)] for at in range(_BACKGROUND_TEXTS))
        texts = [tokenise(" ".join(take(shuffled(works, random), 700, random))) for works in drawn]
        for model in readers:
            found[mode_of(model, None)].append(Setting(corpus, shelves, model, None))
            background = model.background(model.styles(texts))
            found[mode_of(model, background)].append(Setting(corpus, tried, model, background))
    return found


def _pairs(
    setting: Setting, count: int, random: np.random.Generator
) -> Iterator[tuple[FloatArray, bool]]:
    """Score the likeliest boundary of two authors' texts, and of one author's different works."""
    for differ in [False, True] * count:
        first, second = setting.works(random, 2)
        # Each side has half an author's works either way, or length would give the answer away.
        halves = first[::2], (second if differ else first)[1::2]
        sizes = random.choice(_SHORTER_WORDS) * random.uniform(1, 2, 2)
        if random.random() < _UNEVEN_SHARE:
            low, high = np.log(_UNEVEN_WORDS)
            sizes = np.exp(random.uniform(low, high, 2))
        most = random.choice(_WORK_WORDS)
        parts = [
            " ".join(take(works, size, random, most and max(most, size // len(works))))
            for works, size in zip(halves, sizes.astype(np.int64), strict=True)
        ]
        divider, blocks = setting.divider(parts, _UNFITTED)
        middle, seam = divider.locate(0, len(blocks)), tokenise(parts[0]).words
        if middle and not (differ and abs(blocks.words(0, middle) - seam) > _TOLERANCE_WORDS):
            yield divider.scores((0, middle), (middle, len(blocks))), differ


def _strongest_false_changes(
    setting: Setting, rules: Rules, random: np.random.Generator
) -> Iterator[float]:
    """Give, for texts of one author, the highest threshold at which each would be divided."""
    for _ in range(_JOINED_TEXTS):
        [works], words = setting.works(random, 1), int(random.integers(*_JOINED_WORDS))
        divider, _ = setting.divider(take(works, words, random, words // 2), rules)
        yield max(
            (divider.strength(odds) for _, odds in divider.eliminations() if odds), default=-np.inf
        )


def _slopes(scores: FloatArray, differ: FloatArray, inverse_penalty: float) -> FloatArray:
    """Give the intercept at even prior odds, and then a slope for each score."""
    mean, scale = scores.mean(axis=0), scores.std(axis=0) + 1e-9
    regression = LogisticRegression(C=inverse_penalty, class_weight="balanced")
    slopes = regression.fit((scores - mean) / scale, differ).coef_[0] / scale
    return np.append(regression.intercept_ - mean @ slopes, slopes)


def fit_slopes(
    settings: Mapping[str, Sequence[Setting]], random: np.random.Generator
) -> dict[str, FloatArray]:
    """What a text alone shows is weighed once, on every corpus. A mode then adds its verifier."""
    drawn = {}
    for mode in MODES:
        each = [
            list(zip(*_pairs(one, _PAIRS[mode], random), strict=True)) for one in settings[mode]
        ]
        scores, differ = (np.concatenate(column) for column in zip(*each, strict=True))
        if mode == "model":
            # A refitted reader's odds are off by an amount of its own, which flattens their slope.
            offsets = np.concatenate([np.full(len(own), np.mean(own, 0)[0]) for own, _ in each])
            scores[:, 0] += offsets.mean() - offsets
        drawn[mode] = scores, differ
    scores, differ = drawn.pop("text")
    alone = np.append(0, _slopes(scores[:, 2:], differ, _INVERSE_PENALTY))
    slopes = {"text": alone}
    for mode, (scores, differ) in drawn.items():
        intercept, verifier, text = _slopes(np.c_[scores[:, 0], scores @ alone], differ, 1)
        slopes[mode] = text * alone
        slopes[mode][:2] += verifier, intercept
    return slopes


def fit_threshold(
    settings: Sequence[Setting], rules: Rules, false_alarms: float, random: np.random.Generator
) -> Rules:
    own = [one for one in settings if one.corpus not in _DRAFTED]
    false = [odds for one in own for odds in _strongest_false_changes(one, rules, random)]
    return replace(rules, threshold=float(np.quantile(false, 1 - false_alarms, method="higher")))


def write(corpora: Mapping[str, tuple[Shelves, list[Stylometric]]]) -> None:
    random = np.random.default_rng(0)
    settings = settings_by_mode(corpora, random)
    slopes, config = fit_slopes(settings, random), {}
    for mode in MODES:
        rules = replace(_UNFITTED, slopes=slopes[mode])
        config[mode] = asdict(fit_threshold(settings[mode], rules, _FALSE_ALARMS[mode], random))
        del config[mode]["slopes"]
        print(mode, config[mode]["threshold"])
    FILE.write_bytes(Weights(slopes, config).to_bytes())


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    write(
        {
            name: (shelves_of(data, name), readers)
            for name, readers in readers_by_corpus(data).items()
        }
    )


if __name__ == "__main__":
    main()
