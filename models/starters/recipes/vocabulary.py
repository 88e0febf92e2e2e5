"""Build the `vocabulary` starters, and the ranker that trained vocabularies get."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, cycle, islice
from pathlib import Path
from random import Random

import numpy as np
import torch

from models.arrays import Array
from models.starters import catalogue
from models.starters.recipes.common import data_parser, read_corpus, write_starter
from models.starters.recipes.vocabulary_edits import language_edits, write_counted_edits
from models.starters.recipes.vocabulary_ranker import Batch, batches, fit
from models.starters.recipes.vocabulary_sifting import are_misspelt, word_list
from models.starters.recipes.vocabulary_slips import Slips
from models.starters.recipes.vocabulary_words import (
    are_names,
    are_ordinary,
    dictionary,
    frequent_words,
    german_spellings,
    hyphenated,
    known_misspellings,
    loans,
    missing_words,
    spelt_out_umlauts,
)
from models.training.run import Run
from models.vocabulary.forms import build_forms
from models.vocabulary.index import Vocabulary, list_arrays
from models.vocabulary.pairs import Pairs, add_pairs, count_pairs, pair_arrays, rival_arrays
from models.vocabulary.ranker import GENERAL_RANKER
from models.vocabulary.task import IndexOptions
from models.vocabulary.training import learn
from models.vocabulary.word_list import WordList, lookup_keys
from models.weights import Weights


@dataclass(frozen=True)
class Plan:
    version: int
    words: int
    pairs: int
    # Pairs are counted in these corpora.
    counted: str
    # The ranker is fitted on every other text of these, and on a held-out part of the others.
    held_out: str
    credit: tuple[str, ...]
    # So many lines with slips fit the ranker.
    slipped_lines: int = 40_000


PLANS = {
    "en": Plan(
        version=2,
        words=70_000,
        pairs=400_000,
        counted="authorship/en-novels authorship/en-opensource-com authorship/en-stackexchange "
        "authorship/en-carpentries authorship/en-scotus informativeness/en-googlenews2025 "
        "informativeness/en-headlines authorship/en-peps",
        held_out="authorship/en-18f authorship/en-congress",
        credit=(
            "Word forms from SCOWL (Kevin Atkinson), under its own permissive terms",
            "More forms, and pairs, from novels (public domain; ELTeC, CC BY 4.0), opensource.com "
            "and Stack Exchange (CC BY-SA), The Carpentries' blog (CC BY 4.0), US court opinions, "
            "Python's PEPs (public domain), and headlines (Chakraborty et al. 2016 and "
            "wklnd/news-archive, MIT)",
            "Ranker also fitted on 18F's blog (CC0) and the Congressional Record",
        ),
    ),
    "ru": Plan(
        version=2,
        words=110_000,
        pairs=250_000,
        counted="authorship/ru-prose authorship/ru-duma",
        held_out="informativeness/ru-telegram-news",
        credit=(
            "Word forms from OpenCorpora's dictionary, through pymorphy3, CC BY-SA 3.0",
            "Pairs counted in RusLit (public domain) and State Duma transcripts (CC0)",
            "Ranker also fitted on NKTKLN/telegram-news-classifier, CC BY 4.0",
        ),
        slipped_lines=16_000,
    ),
    "de": Plan(
        version=1,
        words=60_000,
        pairs=90_000,
        counted="authorship/de-bundestag",
        held_out="authorship/de-eltec",
        credit=(
            "Word forms from LanguageTool's german-pos-dict, through RosaeNLG, and from the German "
            "Wiktionary, through german-nouns (Gregor Weichbrodt), CC BY-SA 4.0",
            "More forms, and pairs, from Bundestag speeches, an official work",
            "Ranker also fitted on ELTeC novels, public domain",
        ),
    ),
    "es": Plan(
        version=1,
        words=50_000,
        pairs=80_000,
        counted="authorship/es-film-reviews authorship/es-eltec",
        held_out="informativeness/es-teasers",
        credit=(
            "Word forms made by rule from the list in Debian's wspanish, public domain",
            "More forms, and pairs, from MuchoCine reviews (CC BY 2.1 ES) and ELTeC novels "
            "(public domain)",
            "Ranker also fitted on gmordecki/TA1C, MIT",
        ),
    ),
}
CREDIT = (
    "wordfreq word lists (Robyn Speer), CC BY-SA 4.0",
    "Edit costs and misspellings from codespell's dictionary, CC BY-SA 3.0",
)
# A word that no dictionary has counts as real if it is this frequent, and seems no misspelling.
_MIN_ATTESTED = 1e-7
# Only these words are in pairs, so that a word's number takes two bytes.
_PAIRED_WORDS = 1 << 16
_LONGEST_WORK = 200_000
_HELD_OUT_EVERY = 12
_LINES_OF_A_SOURCE = 8000
_OLD_ACCENT = re.compile("sólo|ést[aeo]s?|és[aeo]s?|aquél(l[ao]s?)?")
_LINE = re.compile(r"\S.{0,240}(?=\s|$)")


@dataclass(frozen=True)
class Material:
    weights: Weights
    # Lines of right text that the pairs were not counted in.
    lines: list[str]
    slips: Slips


def _lines(texts: list[str]) -> list[str]:
    lines = [line for text in texts for line in _LINE.findall(text)]
    return Random(0).sample(lines, min(len(lines), _LINES_OF_A_SOURCE))


def _texts(data: Path, names: str) -> list[str]:
    return [
        row["text"][:_LONGEST_WORK] for name in names.split() for row in read_corpus(data, name)
    ]


def _pairs(listed: WordList, texts: list[str], language: str) -> dict[str, Array]:
    """symspellpy's pairs are not added: they are Web 1T's counts, which are for research only."""
    limit = PLANS[language].pairs
    keys, counts, totals = count_pairs(listed, ["\n".join(texts)], 5 * limit)
    kept = (counts > 1) & (keys >> 32 < _PAIRED_WORDS) & (keys & 0xFFFFFFFF < _PAIRED_WORDS)
    keys, counts = add_pairs(keys[kept], counts[kept], keys[:0], counts[:0], limit)
    return pair_arrays(keys, counts, totals[:_PAIRED_WORDS])


def gather(language: str, data: Path) -> Material:
    plan, texts = PLANS[language], _texts(data, PLANS[language].counted)
    lines = _lines(texts[::_HELD_OUT_EVERY]) + _lines(_texts(data, plan.held_out)[::2])
    del texts[::_HELD_OUT_EVERY]
    forms, frequencies = dictionary(language), frequent_words(language, None)
    if language != "ru":
        forms = forms | missing_words(texts, language)
    if language == "es":
        # Since 2010 these are written without their accent, and so are never offered.
        frequencies = {w: r for w, r in frequencies.items() if not _OLD_ACCENT.fullmatch(w)}
    if language == "de":
        spelt_out = spelt_out_umlauts(frequencies)
        forms = {form for form in forms if form.lower() not in spelt_out}
        frequencies = {word: rate for word, rate in frequencies.items() if word not in spelt_out}
        frequencies = german_spellings(frequencies, forms, texts)
    real = set(lookup_keys(list(forms)))
    frequencies |= hyphenated(texts, language, real)
    words = sorted(frequencies, key=frequencies.__getitem__, reverse=True)
    is_real = [key in real for key in lookup_keys(words)]

    def top(chosen: list[bool]) -> dict[str, float]:
        return {word: frequencies[word] for word in islice(compress(words, chosen), plan.words)}

    sure = word_list(top(is_real))
    pairs = Pairs(Weights(_pairs(sure, texts, language)), len(sure))
    wrong = known_misspellings(language)
    unsure = [w for w, known in zip(words, is_real, strict=True) if not known and w not in wrong]
    common = [word for word in unsure if frequencies[word] >= _MIN_ATTESTED]
    doubtful = {word: frequencies[word] for word in common + unsure[len(common) :: 20]}
    right = list(compress(doubtful, ~are_misspelt(sure, pairs, doubtful, language == "de")))
    attested = {word for word in right if frequencies[word] >= _MIN_ATTESTED}

    chosen = top([known or word in attested for word, known in zip(words, is_real, strict=True)])
    arrays = list_arrays(chosen, language_edits(language))
    # For each million words, which half precision holds.
    arrays["counts"] = (1e6 * arrays["counts"]).astype(np.float16)
    listed = WordList(Weights(arrays))
    arrays |= _pairs(listed, texts, language) | rival_arrays(listed, len(listed))
    if language != "de":
        arrays["names"] = np.packbits(are_names(listed.words, texts))
    if language != "ru":
        arrays["unusual"] = np.packbits(np.logical_not(are_ordinary(listed.words, language)))
    # Left alone, but not offered.
    real |= loans(language) if language in ("de", "es") else set()
    arrays |= build_forms(real.union(lookup_keys(list(attested))))
    weights = Weights(arrays, {"language": language, "offers_forms": True})
    rare = [word for word in right if word not in attested]
    Random(0).shuffle(lines)
    return Material(weights, lines, Slips(language, real, rare))


def write(language: str, material: Material) -> None:
    weights, plan = material.weights, PLANS[language]
    # A line that is used again gets other slips.
    lines = list(islice(cycle(material.lines), plan.slipped_lines))
    ranker = fit(list(batches(weights, material.slips, lines)))
    vocabulary = Vocabulary(Weights(weights.arrays | ranker, weights.config))
    write_starter(
        vocabulary,
        task="vocabulary",
        method="index",
        options=IndexOptions(max_words=plan.words, max_pairs=plan.pairs),
        metrics={"words": len(vocabulary.words), "pairs": len(weights.arrays["pairs"])},
        credit=[*CREDIT, *plan.credit],
        language=language,
        version=plan.version,
    )


def _trained(material: Material) -> Iterator[Batch]:
    """Yield examples for vocabularies such as users train: small and large, of text and lists."""
    lines, slips = material.lines, material.slips
    words, counts = material.weights.strings("words"), material.weights.arrays["counts"].tolist()
    listed = [
        {"word": word, "count": str(count)} for word, count in zip(words, counts, strict=True)
    ]
    datasets = [
        # Half of the lines to correct were trained on, as queries repeat a catalogue.
        ([{"text": line} for line in lines[:size]], lines[size - seen : size + seen] * repeats)
        for size, seen, repeats in ((5, 5, 20), (40, 40, 4), (400, 300, 1), (4000, 400, 1))
    ]
    datasets += [(listed[:size], lines[-400:]) for size in (3000, 50_000)]
    datasets += [([{"word": word} for word in words[:20_000]], lines[-800:-400])]
    for rows, spoilt in datasets:
        weights = learn(rows, IndexOptions(), Run(starter_weights=catalogue.starter_weights))
        yield from batches(weights, slips, spoilt)
        # As in a language that has no starter.
        bare = {name: array for name, array in weights.arrays.items() if name != "forms"}
        yield from batches(Weights(bare, weights.config), slips, spoilt[::2])


def write_general_ranker(materials: list[Material]) -> None:
    catalogue.all_cards.cache_clear()
    examples = [batch for material in materials for batch in _trained(material)]
    GENERAL_RANKER.write_bytes(Weights(fit(examples)).to_bytes())


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    torch.set_num_threads(1)
    write_counted_edits()
    materials = {language: gather(language, data) for language in PLANS}
    for language, material in materials.items():
        write(language, material)
    write_general_ranker(list(materials.values()))


if __name__ == "__main__":
    main()
