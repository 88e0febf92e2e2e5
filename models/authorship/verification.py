"""Say whether a questioned text is by the author of some known texts."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypedDict

from models.authorship.backgrounds import BackgroundSource
from models.authorship.odds import log_likelihood_ratio, probability
from models.authorship.quotations import without_shared
from models.authorship.stylometric.habits import Habit, habits
from models.authorship.stylometric.model import Stylometric
from models.authorship.tokens import join, tokenise_bounded
from models.authorship.verifier import common_language, language_of, pick_model, too_short
from models.choice import Choice


class Verification(TypedDict):
    verdict: Literal["same", "different", "undecided"]
    probability: Annotated[float | None, Field(description="Of one author, at even prior odds.")]
    log_likelihood_ratio: Annotated[
        float | None, Field(description="For one author against two, in base 10.")
    ]
    evidence: Annotated[
        list[Habit] | None, Field(description="With `explain`; empty from an `a2d` model.")
    ]
    reason: Annotated[str | None, Field(description="Why the verdict is `undecided`.")]
    model: str | None
    known_words: Annotated[int, Field(description="Words compared, without the shared passages.")]
    questioned_words: int
    shared_words: Annotated[
        int, Field(description="Words of the questioned text that a known text has too.")
    ]


def verify(
    choice: Choice[Any],
    known: Sequence[str],
    questioned: str,
    explain: bool = False,
    background: BackgroundSource | None = None,
) -> Verification:
    whole = join(tokenise_bounded(known)), join(tokenise_bounded([questioned]))
    first, second = without_shared(*whole)
    result: Verification = {
        "verdict": "undecided",
        "probability": None,
        "log_likelihood_ratio": None,
        "evidence": None,
        "reason": None,
        "model": choice.named.reference if choice.named else None,
        "known_words": first.words,
        "questioned_words": second.words,
        "shared_words": whole[1].words - second.words,
    }
    if reason := too_short(whole[0], "The known text") or too_short(
        whole[1], "The questioned text"
    ):
        return result | {"reason": reason}
    remainder = "Without the passages that both texts share, the {} text"
    if reason := too_short(first, remainder.format("known")) or too_short(
        second, remainder.format("questioned")
    ):
        return result | {"reason": reason}
    found = [language_of(first), language_of(second)]
    picked = pick_model(choice, found, background is not None)
    if isinstance(picked, str):
        return result | {"reason": picked}

    if background:
        language = common_language(choice, picked.model, found)
        if isinstance(statistics := background.statistics(picked.model, language), str):
            return result | {"reason": statistics}
        comparison = picked.model.compare(first, second, statistics)
    else:
        comparison = picked.model.compare(first, second)
    chance = float(probability(comparison.log_odds))
    ratio = log_likelihood_ratio(comparison.log_odds)
    result |= {"model": picked.reference, "probability": chance, "log_likelihood_ratio": ratio}
    if explain:
        explains = isinstance(picked.model, Stylometric)
        result["evidence"] = habits(picked.model, first, second) if explains else []
    confident = picked.model.confident
    if comparison.caution or max(chance, 1 - chance) < confident:
        weak = f"The evidence is weak: a verdict needs a probability of {confident} either way."
        return result | {"reason": comparison.caution or weak}
    return result | {"verdict": "same" if chance > 0.5 else "different"}
