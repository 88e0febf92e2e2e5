"""Make a collection of a dataset's rows."""

from collections import defaultdict

from models.authorship.stylometric.model import Stylometric
from models.collection.building import MIN_KNOWN_WORDS, build, survey
from models.collection.calibration import shipped_calibration
from models.collection.model import Collection
from models.collection.task import CollectionOptions, author_of
from models.errors import TrainingError
from models.task import Rows
from models.training.run import Run

_BACKGROUND_AUTHORS = 160


def train(rows: Rows, options: CollectionOptions, run: Run) -> Collection:
    model = run.vectors
    if not isinstance(model, Stylometric):
        raise TrainingError(
            f'options.model: "{options.model}" is an a2d model, which only verifies. Use a '
            "stylometric one."
        )
    known = _works_by_author(rows)
    found = survey(known)
    known = {name: works for name, works in known.items() if name not in found.unusable}
    if len(known) < 2:
        raise TrainingError(
            f"A collection needs two authors with {MIN_KNOWN_WORDS} words or more each. This "
            f"dataset has {len(known)}."
        )
    if found.fault:
        raise TrainingError(found.fault)
    languages = found.languages
    if languages and model.languages and not {*languages} & {*model.languages}:
        raise TrainingError(
            f"options.model: the texts' language is {', '.join(languages)}, but {options.model} "
            f"was trained on {', '.join(model.languages)}. Leave it out, or name another."
        )
    collection = build(model, known, found, shipped_calibration(), _BACKGROUND_AUTHORS, run.report)
    run.metrics.update(
        authors=len(known),
        works=sum(map(len, known.values())),
        words=int(collection.words.sum()),
        languages=languages,
        background=collection.background is not None,
        skipped_authors=len(found.unusable),
        warning=_warning(list(found.unusable)),
    )
    return collection


def _works_by_author(rows: Rows) -> dict[str, list[str]]:
    parts: dict[str, dict[str | int, list[str]]] = defaultdict(dict)
    for number, row in enumerate(rows, 1):
        if row["text"].strip():
            work = row.get("work") or number
            parts[author_of(row, number)].setdefault(work, []).append(row["text"])
    return {name: list(map("\n\n".join, parts.pop(name).values())) for name in list(parts)}


def _warning(skipped: list[str]) -> str | None:
    if not skipped:
        return None
    return (
        f"Authors with under {MIN_KNOWN_WORDS} words, or with a few words repeated, were left out: "
        f"{len(skipped):,}."
    )
