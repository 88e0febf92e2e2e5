"""The `authorship` task."""

from pydantic import Field

from models.errors import InputError
from models.task import Evaluation, Method, Options, Rows, Task

_COLUMNS = (("text", "author"),)
_OPTIONAL_COLUMNS = ("work", "genre")


class StylometricOptions(Options):
    passages: int = Field(
        default=2400,
        ge=100,
        le=6000,
        description="About how many passages of 2,000 words to learn from, at most.",
    )
    other_genres: bool = Field(
        default=False,
        description="Give verdicts on genres that the dataset lacks, calibrated by leaving out "
        "each of its own. It takes two genres or more.",
    )


class A2dOptions(Options):
    steps: int = Field(
        default=3000, ge=1, le=1_000_000, description="Training steps of the Agree network."
    )
    calibration_pairs: int = Field(
        default=60,
        ge=2,
        le=2000,
        description="Pairs of each length on which the Disagree network is calibrated.",
    )


def check(rows: Rows, _: Options) -> None:
    authors = set()
    for row in rows:
        if row["author"] and row["text"].strip():
            authors.add(row["author"])
        if len(authors) > 1:
            return
    found = f'one value, "{authors.pop()}",' if authors else "no value"
    raise InputError(
        f'Column "author" has {found} in the rows that have a text. Training needs at least two '
        "authors, and verdicts need four with two works each."
    )


TASK = Task(
    name="authorship",
    summary="Tell whether texts have one author, who wrote a text, and which belong together.",
    methods={
        "stylometric": Method(
            StylometricOptions,
            train="models.authorship.stylometric.training:train",
            load="models.authorship.stylometric.storage:load",
            columns=_COLUMNS,
            optional_columns=_OPTIONAL_COLUMNS,
            check=check,
        ),
        "a2d": Method(
            A2dOptions,
            train="models.authorship.a2d.training:train",
            load="models.authorship.a2d.model:load",
            columns=_COLUMNS,
            optional_columns=_OPTIONAL_COLUMNS,
            check=check,
            gains_from_gpu=True,
        ),
    },
    evaluation=Evaluation("models.authorship.evaluation:evaluate", _COLUMNS, _OPTIONAL_COLUMNS),
)
