"""Known segmentations for the Kazakh starter, from a treebank that marks only stems."""

from collections.abc import Iterable, Mapping
from itertools import product

from models.task import Row

# Inflections, each in its spellings. Model-labelled.
_PLURAL = "лар лер дар дер тар тер"
_POSSESSIVE = "м ым ім ң ың ің ңыз ңіз ыңыз іңіз мыз міз ымыз іміз"
_THIRD_POSSESSIVE = "ы і сы сі"
_CASE = (
    "ның нің дың дің тың тің ға ге қа ке ны ні ды ді ты ті да де та те дан ден тан тен нан нен "
    "мен бен пен дай дей тай тей дағы дегі тағы тегі"
)
_CASE_AFTER_THIRD = "н на не нда нде нан нен ның нің мен ндағы ндегі"
_VOICE = "л ыл іл н ын ін с ыс іс дыр дір тыр тір"
_NEGATIVE = "ма ме ба бе па пе"
_PARTICIPLE = "у ған ген қан кен атын етін йтын йтін"
_TENSE = "п ып іп й а е ды ді ты ті са се ар ер мақ мек"
_PERSON = "ды ді ты ті м ң қ к мын мін мыз міз сың сің сыз сіз сын сін ңыз ңіз ыңыз іңіз"


def _chains(*slots: str) -> dict[str, tuple[str, ...]]:
    """Spell every ending that fills some of the slots in order, in the fewest parts."""
    filled = product(*(["", *slot.split()] for slot in slots))
    chains = sorted((tuple(filter(None, chain)) for chain in filled), key=len, reverse=True)
    return {"".join(chain): chain for chain in chains}


_NOUN = _chains(_PLURAL, _POSSESSIVE, f"{_CASE} а е") | _chains(
    _PLURAL, _THIRD_POSSESSIVE, _CASE_AFTER_THIRD
)
_VERB_FORMS = f"{_VOICE} {_NEGATIVE} {_PARTICIPLE}".split()
_VERB_BASES = _chains(_VOICE, _NEGATIVE, _PARTICIPLE)
_FINITE = _chains(_VOICE, _NEGATIVE, _TENSE, _PERSON)


def _split_verb(ending: str) -> tuple[str, ...] | None:
    for end in range(len(ending), 0, -1):
        base = _VERB_BASES.get(ending[:end])
        if base and base[-1] in _PARTICIPLE.split() and ending[end:] in _NOUN:
            return base + _NOUN[ending[end:]]
    return _FINITE.get(ending)


def segmented_rows(treebank: Iterable[Mapping[str, str]], text: Mapping[str, int]) -> list[Row]:
    """Give the treebank's stems and words, and the text's words that rules can cut."""
    given = {row["word"]: row["stem"] for row in treebank}
    stems = _plain_stems(text) | {stem: stem for stem in given.values()} | given
    rows = []
    for word, stem in stems.items():
        ending = word.removeprefix(stem)
        parts = [stem, *(_NOUN.get(ending) or _split_verb(ending) or filter(None, [ending]))]
        rows.append({"word": word, "parts": "/".join(parts)})
    return rows


def _plain_stems(text: Mapping[str, int]) -> dict[str, str]:
    """Give the words that are a noun or a verb of the text and inflections, each with its stem."""
    beginnings = {word[:end] for word in text for end in range(2, len(word) + 1)}

    def takes(stem: str, endings: str) -> bool:
        return any(stem + ending in beginnings for ending in endings.split())

    def is_verb(stem: str) -> bool:
        infinitive = takes(stem, "у") or (stem[-1] in "аеыі" and takes(stem[:-1], "у"))
        return infinitive and takes(stem, "ған ген қан кен") and takes(stem, "ды ді ты ті")

    def is_derived(stem: str) -> bool:
        """The treebank counts a voice, a participle and an infinitive as forms of their verb."""
        roots = [stem.removesuffix(form) for form in _VERB_FORMS if stem.endswith(form)]
        return any(len(root) > 1 and is_verb(root) for root in roots)

    def fits(stem: str, ending: str) -> bool:
        if stem in text and takes(stem, _PLURAL) and ending in _NOUN:
            # These follow only a possessive, and alone are mostly the end of another stem.
            return ending not in ("а", "е", "м", "ң", "н", "на", "не")
        # A last voice, or a last person of one letter, is as often the end of a noun.
        chain = _split_verb(ending)
        is_whole = chain is not None and not set(chain[-1:]) & {*f"{_VOICE} м ң қ к".split()}
        return is_whole and is_verb(stem)

    found = {}
    for word in text:
        for end in range(len(word), 1, -1):
            if fits(word[:end], word[end:]) and not is_derived(word[:end]):
                found[word] = word[:end]
                break
    return found
