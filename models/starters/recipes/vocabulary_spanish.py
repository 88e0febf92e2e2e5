"""Spanish word forms, made by rule from a list of lemmas.

The list does not say which verbs are irregular. So each group of endings takes, of the stems that
the language's alternations allow, the one whose forms are commonest in a frequency list.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

# From Debian's package wspanish.
_LEMMAS = Path("/usr/share/dict/spanish")
_VERB = re.compile("(.+)([aeií])r(?:se)?")
_LAST_VOWEL = "(?=[^aeiouáéíóú]*$|[gq]u$)"
# A pattern in the stem, and what it may become.
_ALTERNATIONS = [
    *((old + _LAST_VOWEL, new) for old, new in ("ei", "ou", "ií", "uú")),
    *((old + _LAST_VOWEL, new) for old, new in (("[ei]", "ie"), ("[ou]", "ue"))),
    *(("$", new) for new in ("g", "ig", "y")),
    *(("c$", new) for new in ("zc", "g")),
    ("ec$", "ig"),
]
_STRONG_PASTS = {
    "tener": "tuv", "poner": "pus", "hacer": "hic", "decir": "dij", "traer": "traj",
    "ducir": "duj", "venir": "vin", "poder": "pud", "saber": "sup", "querer": "quis",
    "haber": "hub", "caber": "cup", "estar": "estuv", "andar": "anduv",
}  # fmt: skip
_PAST_SUBJUNCTIVE = "{0}ra {0}ras {1}ramos {0}rais {0}ran {0}se {0}ses {1}semos {0}seis {0}sen"
_SECOND_AND_THIRD = (
    "ía ías íamos íais ían",
    "í iste imos isteis",
    "ido ida idos idas",
    "es e en",
    "o a as an",
    "amos áis",
    "iendo",
    "ió ieron " + _PAST_SUBJUNCTIVE.format("ie", "ié"),
)
# Endings that share a stem. Those of the first group never change it.
_GROUPS = {
    "a": (
        "amos áis ad aba abas ábamos abais aban é aste ó asteis aron ando ado ada ados adas "
        "emos éis " + _PAST_SUBJUNCTIVE.format("a", "á"),
        "o as a an e es en",
    ),
    "e": ("emos éis ed", *_SECOND_AND_THIRD),
    "i": ("imos ís id", *_SECOND_AND_THIRD),
}
# What neither the list nor the rules give.
_IRREGULAR = (
    "hay estoy estás está están esté estés estén soy sois voy vas va vamos vais van iba ibas "
    "íbamos ibais iban vaya vayas vayamos vayáis vayan fui fuiste fue fuimos fuisteis fueron fuera "
    "fueras fueran fuese fuesen iré irás irá iremos irán iría irían ido yendo irme irte irse irnos "
    "doy di dio dieron diera dieran vi vio sé sepa sepas sepan haya hayas hayamos hayáis hayan "
    "cómo cuál cuáles cuándo cuánto cuánta cuántos cuántas dónde qué quién quiénes aún según "
    "periodo periodos adónde veis "
    "sólo éste ésta éstos éstas ése ésa ésos ésas aquél aquélla"
)
_FALSELY_REGULAR = "estan esten estes ví dí dió vió"
_FUTURE = "é ás á emos éis án ía ías íamos íais ían"
# The spelling that keeps a stem's last sound before another vowel.
_BEFORE_E = (("gu", "gü"), ("c", "qu"), ("g", "gu"), ("z", "c"))
_BEFORE_A = (("gu", "g"), ("qu", "c"), ("g", "j"), ("c", "z"))
_MAX_OVER_LEMMA = 3
_PERSONS = ("me", "te", "se", "nos", "os", "le", "les")
_THINGS = ("lo", "la", "los", "las")
_STRESSED = str.maketrans("aeiou", "áéíóú")
_UNSTRESSED = str.maketrans("áéíóú", "aeiou")


def spanish_forms(frequencies: Mapping[str, float], misspelt: set[str]) -> set[str]:
    """`misspelt` has the listed words that are commoner with other accents."""
    lemmas = set(_LEMMAS.read_text("utf-8").lower().split())
    # Newer verbs, which the list lacks, show in their forms.
    lemmas |= {word for word in frequencies if _is_new_verb(word, frequencies)}
    forms = set(lemmas)
    for lemma in lemmas:
        made = [max(_plurals(lemma), key=lambda form: frequencies.get(form, 0))]
        stem = lemma.rstrip("aeo")
        graded = (stem + grade + end for grade in ("ísim", "it") for end in ("o", "a", "os", "as"))
        made += (form for form in graded if form in frequencies and form not in misspelt)
        # "Pelicular" is no verb, and would make a word of "pelicula".
        if (verb := _VERB.fullmatch(lemma)) and _is_used(verb[1], frequencies):
            conjugated = list(_conjugated(verb[1], verb[2], frequencies))
            made += [*conjugated, *_with_pronouns(conjugated)]
        # The "numero" of "numerar" is nearly always "número" without its accent.
        most = _MAX_OVER_LEMMA * frequencies.get(lemma, 0)
        forms.update(form for form in made if form not in misspelt or frequencies[form] <= most)
    return forms.difference(_FALSELY_REGULAR.split()).union(_IRREGULAR.split())


def _is_new_verb(word: str, frequencies: Mapping[str, float]) -> bool:
    forms = (word[:-2] + end for end in ("ar", "ado", "ando", "aron", "ó"))
    return len(word) > 5 and word.endswith("ar") and all(form in frequencies for form in forms)


def _is_used(stem: str, frequencies: Mapping[str, float]) -> bool:
    endings = "ado ido ído ando iendo yendo aba ía aron ieron".split()  # noqa: SIM905
    return sum(stem + ending in frequencies for ending in endings) >= 2


def _plurals(word: str) -> list[str]:
    if word[-1] in "aeiouáéó":
        return [word + "s"]
    if word[-1] == "z":
        return [word[:-1] + "ces"]
    # "Canción" loses its accent, "país" keeps it, and "joven" gains one.
    plural = re.sub("[áéóú][ns]$|(?<![aeo])í[ns]$", _unstressed, word) + "es"
    return [
        plural,
        re.sub("[aeiou](?=[^aeiou]+enes$)", lambda v: v[0].translate(_STRESSED), plural),
    ]


def _unstressed(found: re.Match[str]) -> str:
    return found[0].translate(_UNSTRESSED)


def _conjugated(stem: str, vowel: str, frequencies: Mapping[str, float]) -> Iterator[str]:
    def commonest(paradigms: list[list[str]]) -> list[str]:
        # Damped, since one common form may be some other word. The regular paradigm wins ties.
        return max(paradigms, key=lambda forms: sum(frequencies.get(f, 0) ** 0.1 for f in forms))

    infinitive, vowel = stem + vowel + "r", vowel.translate(_UNSTRESSED)
    changed = (re.sub(old, new, stem, count=1) for old, new in _ALTERNATIONS)
    stems = list(dict.fromkeys([stem, *changed]))
    yield infinitive
    for number, group in enumerate(_GROUPS[vowel]):
        options = stems if number else [stem]
        yield from commonest(
            [[_join(s, end, vowel, stem) for end in group.split()] for s in options]
        )
    futures = [stem + end for end in (vowel + "r", "r", "dr")]
    futures += stem.replace("hac", "har"), stem.replace("dec", "dir")
    yield from commonest([[s + end for end in _FUTURE.split()] for s in futures if s != stem])
    for ending, strong in _STRONG_PASTS.items():
        past, glide = infinitive.removesuffix(ending) + strong, "" if strong[-1] == "j" else "i"
        if infinitive.endswith(ending) and f"{past}{glide}eron" in frequencies:
            ends = f"e iste imos isteis {glide}eron " + _PAST_SUBJUNCTIVE.format(
                glide + "e", glide + "é"
            )
            yield from (past + end for end in ends.split())
            yield re.sub("c$", "z", past) + "o"


def _join(stem: str, ending: str, vowel: str, regular: str) -> str:
    if vowel != "a" and re.search("[aeo]$|[^gq]u$", stem):
        # "Leyó" and "leído".
        ending = re.sub("^i(?=[eéó])", "y", ending)
        ending = ending if stem[-1] == "u" else re.sub("^i", "í", ending)
    if stem[-1] == regular[-1] and not stem.endswith("zc"):
        vowels, spellings = ("eé", _BEFORE_E) if vowel == "a" else ("aáo", _BEFORE_A)
        for old, new in spellings if ending[0] in vowels else ():
            if stem.endswith(old):
                return stem.removesuffix(old) + new + ending
    return stem + ending


def _with_pronouns(forms: list[str]) -> Iterator[str]:
    """Attach pronouns to an infinitive and its gerund: "saberlo", "diciéndoselo"."""
    infinitive = forms[0]
    both = [person + thing for person in _PERSONS[:5] for thing in _THINGS]
    yield from (infinitive + pronoun for pronoun in (*_PERSONS, *_THINGS))
    yield from (infinitive[:-2] + infinitive[-2:].translate(_STRESSED) + pair for pair in both)
    for form in forms:
        if form.endswith(("ando", "iendo", "yendo")) and len(form) > len(infinitive):
            stressed = form[:-4] + form[-4].translate(_STRESSED) + "ndo"
            yield from (stressed + pronoun for pronoun in (*_PERSONS, *_THINGS, *both))
