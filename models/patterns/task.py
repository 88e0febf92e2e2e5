"""The `patterns` task: a map of letter patterns, and morphemes, from raw text or known parts."""

from pydantic import Field

from models.errors import InputError
from models.patterns.letters import MIN_WORDS, read_words
from models.patterns.segmentations import segmented_runs
from models.task import Evaluation, Method, Options, Rows, Task

LARGEST_SIDE = 48
_MIN_SEGMENTED = 20


class MapOptions(Options):
    size: int | None = Field(
        default=None,
        ge=2,
        le=LARGEST_SIDE,
        description="Cells along each side of the map. By default 28, or 36 for an alphabet of "
        "more than 32 letters, and fewer where the text is too short to fill them.",
    )
    alpha: float = Field(default=3, ge=0.1, le=10, description="α, the weight of the letter.")
    beta: float = Field(default=0.7, ge=0, le=10, description="β, the weight of the context.")


class BatchOptions(MapOptions):
    epochs: int = Field(default=32, ge=5, le=1000, description="Visits to each word beginning.")


class OnlineOptions(MapOptions):
    passes: int = Field(default=10, ge=1, le=100, description="Readings of the whole text.")
    learning_rate: float = Field(default=0.1, ge=1e-4, le=1, description="γ, the winner's step.")
    sigma: float = Field(default=1.8, ge=0.1, le=50, description="σ, the neighbourhood's width.")
    radius: float = Field(default=5, ge=0, le=100, description="Cells further away do not move.")


def check_rows(rows: Rows, options: Options) -> None:
    if "parts" in next(iter(rows), {}) and (segmented := segmented_runs(rows)):
        if len(segmented) < _MIN_SEGMENTED or all(len(parts) == 1 for parts in segmented):
            raise InputError(
                f'Column "parts" has {len(segmented)} distinct words, of which '
                f"{sum(len(parts) > 1 for parts in segmented)} are cut. Training needs at least "
                f"{_MIN_SEGMENTED}, some of them cut as in un/kind/ly."
            )
        return
    distinct: set[str] = set()
    for words in read_words(rows):
        distinct.update(words)
        if len(distinct) >= MIN_WORDS:
            return
    found = f"{len(distinct)} distinct words" if distinct else "no letters, and so 0 words,"
    raise InputError(
        f'Column "text" has {found} in {len(rows)} rows. Training needs at least {MIN_WORDS} '
        'distinct words, or words with their "parts".'
    )


def _method(options: type[MapOptions], gains_from_gpu: bool) -> Method:
    return Method(
        options=options,
        train="models.patterns.training:train",
        load="models.patterns.model:PatternModel.load",
        columns=(("text", "word", "parts"), ("word", "parts"), ("text",)),
        check=check_rows,
        takes_validation=True,
        gains_from_gpu=gains_from_gpu,
    )


TASK = Task(
    name="patterns",
    summary="Learn a language's letter patterns, stems and endings, from text or from cut words.",
    methods={"batch": _method(BatchOptions, True), "online": _method(OnlineOptions, False)},
    evaluation=Evaluation("models.patterns.evaluation:score", (("word", "parts"),)),
)
