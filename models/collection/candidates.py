"""Make a collection of a request's candidates, and remember it by hash, never their texts."""

import hashlib
from dataclasses import dataclass, replace
from functools import lru_cache

from models.authorship.stylometric.model import Stylometric
from models.authorship.verifier import OTHER_LANGUAGES
from models.cancellation import cancellation_point
from models.choice import Choice, Versioned
from models.collection.building import Known, Survey, build, survey
from models.collection.calibration import shipped_calibration
from models.collection.model import Collection

MOST_CANDIDATES = 500
# Each takes up to 30 MB.
_REMEMBERED = 3
# More would take more memory than a request may.
_BACKGROUND_AUTHORS = 64


def of_candidates(
    choice: Choice[Stylometric], candidates: Known, with_background: bool = False
) -> tuple[str | None, Collection | str]:
    """Give the model that reads the candidates, and their collection or why there is none."""
    memory = _memory(_digest(candidates))
    found = memory.survey = memory.survey or survey(candidates)
    if reason := next(iter(found.unusable.values()), found.fault):
        return None, reason
    languages = [choice.language] if choice.language else found.languages
    picked = pick_reader(choice, languages)
    if isinstance(picked, str):
        return None, picked
    settings, built = (picked.model, languages, with_background), memory.built
    if built is None or built[0] != settings:
        members = _BACKGROUND_AUTHORS * with_background
        found = replace(found, languages=languages)
        collection = build(picked.model, candidates, found, shipped_calibration(), members)
        built = memory.built = settings, collection
    return picked.reference, built[1]


def pick_reader(choice: Choice[Stylometric], languages: list[str]) -> Versioned[Stylometric] | str:
    """Where texts are compared among themselves, the starter of no language can read any."""
    if not choice.named:
        is_covered = len(languages) == 1 and languages[0] in choice.starters
        return choice.starters[languages[0] if is_covered else OTHER_LANGUAGES]
    trained_on = choice.named.model.languages
    if languages and trained_on and not {*languages} & {*trained_on}:
        return (
            f"The text's language is {', '.join(languages)}, but {choice.named.reference} was "
            f"trained on {', '.join(trained_on)}."
        )
    return choice.named


@dataclass
class _Memory:
    survey: Survey | None = None
    built: tuple[object, Collection] | None = None


@lru_cache(_REMEMBERED)
def _memory(digest: bytes) -> _Memory:
    return _Memory()


def _digest(candidates: Known) -> bytes:
    digest = hashlib.sha256()
    for name, texts in candidates.items():
        cancellation_point()
        # No UTF-8 holds these two bytes, so neither texts nor candidates can run together.
        for text in (name, *texts):
            digest.update(text.encode(errors="surrogatepass") + b"\xff")
        digest.update(b"\xfe")
    return digest.digest()
