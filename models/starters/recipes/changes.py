"""Fit the rules that divide a text by hand, on splices of the authorship starters' corpora."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from models.authorship.stylometric.background import Background
from models.authorship.stylometric.model import Stylometric
from models.authorship.tokens import tokenise
from models.authorship.verifier import OTHER_LANGUAGES
from models.collection.blocks import Blocks
from models.collection.division import FILE, MODES, Divider, Rules, mode_of
from models.starters.catalogue import load_starter
from models.starters.recipes.authorship import CREDIT
from models.starters.recipes.collection import (
    Shelves,
    shelves_of,
    shuffled,
    take,
    unseen_readers,
)
from models.starters.recipes.common import data_parser
from models.weights import Weights

_UNFITTED = Rules(
    slopes=np.zeros(0),
    threshold=0,
    usual_words=3000,
    variance_floor=0.02,
    undivided_words=2300,
    subdividing_margin=1,
    hopeless_log_odds=-1,
)
# The share of one author's joined works in which a change may be found.
# These corpora's texts are divided more often than others', since many were edited or co-written.
_FALSE_ALARMS = {"background": 0.12, "model": 0.12, "text": 0.05}
# Staff draft these, so one name is not one hand.
_DRAFTED = ("en-congress", "en-scotus", "ru-duma", "de-bundestag")
# An author with less cannot fill both sides of a pair.
_MIN_AUTHOR_WORDS = 2000
# For each reader of each corpus, with a background and without.
_PAIRS = 60
_UNSEEN_TURNS = 5
_JOINED_TEXTS = 20
_SIDE_WORDS = (600, 3000)
_JOINED_WORDS = (2000, 4000)
_BACKGROUND_TEXTS = 60


@dataclass(frozen=True)
class Setting:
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
        corpus: [any_language, *([unseen[corpus]] * _UNSEEN_TURNS if corpus in unseen else [])]
        for corpus in CREDIT
        if corpus not in _DRAFTED
    }


def settings_by_mode(
    corpora: Mapping[str, tuple[Shelves, list[Stylometric]]], random: np.random.Generator
) -> dict[str, list[Setting]]:
    found = defaultdict(list)
    for every, readers in corpora.values():
        shelves = [works for works in every if sum(map(len, works)) >= _MIN_AUTHOR_WORDS]
        others, tried = shelves[::3], [works for at, works in enumerate(shelves) if at % 3]
        drawn = (others[at % len(others)] for at in range(_BACKGROUND_TEXTS))
        texts = [tokenise(" ".join(take(shuffled(works, random), 700, random))) for works in drawn]
        for model in readers:
            found[mode_of(model, None)].append(Setting(shelves, model, None))
        for model in filter(lambda model: model.background_odds, readers[:2]):
            found["background"].append(Setting(tried, model, model.background(model.styles(texts))))
    return found


def _pairs(setting: Setting, random: np.random.Generator) -> Iterator[tuple[np.ndarray, bool]]:
    """Score the likeliest boundary of two authors' texts, and of one author's different works."""
    for turn in range(2 * _PAIRS):
        first, second = setting.works(random, 2)
        # Each side has half an author's works either way, or length would give the answer away.
        differ = bool(turn % 2)
        first, second = first[::2], (second if differ else first)[1::2]
        low, high = np.log(_SIDE_WORDS)
        sizes = np.exp(random.uniform(low, high, 2)).astype(np.int64)
        parts = take(first, sizes[0], random) + take(second, sizes[1], random)
        divider, blocks = setting.divider(parts, _UNFITTED)
        if middle := divider.locate(0, len(blocks)):
            yield divider.scores((0, middle), (middle, len(blocks))), differ


def _strongest_false_changes(
    setting: Setting, rules: Rules, random: np.random.Generator
) -> Iterator[float]:
    """Give, for texts of one author, the highest threshold at which each would be divided."""
    for _ in range(_JOINED_TEXTS):
        [works], words = setting.works(random, 1), int(random.integers(*_JOINED_WORDS))
        divider, _ = setting.divider(take(works, words, random, words // 2), rules)
        yield max((min(odds) for _, odds in divider.eliminations() if odds), default=-np.inf)


def fit(settings: Sequence[Setting], false_alarms: float, random: np.random.Generator) -> Rules:
    drawn = [list(zip(*_pairs(one, random), strict=True)) for one in settings]
    scores, differ = (np.concatenate(column) for column in zip(*drawn, strict=True))
    # A refitted reader's odds are off by an amount of its own, which would flatten their slope.
    offsets = np.concatenate([np.tile(np.mean(own, axis=0), (len(own), 1)) for own, _ in drawn])
    scores += scores.mean(axis=0) - offsets
    # A score that never varies is the intercept, or is absent in this mode.
    scale = np.where(np.ptp(scores, axis=0) > 1e-9, np.std(scores, axis=0), 0.1)
    fitted = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    slopes = fitted.fit(scores / scale, differ).coef_[0] / scale
    rules = replace(_UNFITTED, slopes=slopes)
    false = [odds for one in settings for odds in _strongest_false_changes(one, rules, random)]
    return replace(rules, threshold=float(np.quantile(false, 1 - false_alarms, method="higher")))


def write(corpora: Mapping[str, tuple[Shelves, list[Stylometric]]]) -> None:
    random = np.random.default_rng(0)
    settings = settings_by_mode(corpora, random)
    config = {mode: asdict(fit(settings[mode], _FALSE_ALARMS[mode], random)) for mode in MODES}
    arrays = {mode: rules.pop("slopes") for mode, rules in config.items()}
    FILE.write_bytes(Weights(arrays, config).to_bytes())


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
