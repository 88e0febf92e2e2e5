"""Counting a dataset's words into a vocabulary, and measuring one on misspellings."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import itemgetter

from models.arrays import Array
from models.errors import InputError
from models.kernels.code_points import to_code_points
from models.task import Metrics, Row, Rows
from models.text import detect_language
from models.training.run import Run
from models.vocabulary.forms import Forms
from models.vocabulary.index import Vocabulary, list_arrays
from models.vocabulary.pairs import count_pairs, pair_arrays, rival_arrays
from models.vocabulary.ranker import general_ranker
from models.vocabulary.task import IndexOptions, counted_words
from models.vocabulary.word_list import WordList, lookup_keys, match_key
from models.weights import Weights
from models.words.typos import known_edits

_WORDS_WITH_RIVALS = 30_000
_ROWS_AT_ONCE = 200
# A starter's dictionary is taken over if it has this share of the commonest words.
_SAMPLED_WORDS = 1000
_MIN_SHARE_IN_DICTIONARY = 0.4


def train(rows: Rows, options: IndexOptions, run: Run) -> Vocabulary:
    learned = learn(rows, options, run)
    vocabulary = Vocabulary(Weights(learned.arrays | general_ranker(), learned.config))
    run.metrics["words"] = len(vocabulary.words)
    if run.validation is not None:
        keys = set(map(match_key, vocabulary.words))
        known = [match_key(word) in keys for word, _ in counted_words(run.validation)]
        run.metrics["coverage"] = sum(known) / len(known) if known else None
    return vocabulary


def learn(rows: Rows, options: IndexOptions, run: Run) -> Weights:
    """Give all of a vocabulary's weights but its ranker's."""
    arrays = list_arrays(_merge_cases(_count(rows, options, run), options), known_edits())
    language, forms = _dictionary(Weights(arrays).strings("words")[:_SAMPLED_WORDS], run)
    if "word" not in next(iter(rows)) and options.max_pairs:
        arrays |= _context(WordList(Weights(arrays)), rows, options, run)
    return Weights(arrays | forms, {"language": language})


def _count(rows: Rows, options: IndexOptions, run: Run) -> dict[str, float]:
    counts: dict[str, float] = {}
    for word, count in counted_words(_with_progress(rows, run, 0)):
        counts[word] = counts.get(word, 0) + count
        # Past twice the size asked for, the rarest are forgotten, which bounds memory.
        if len(counts) > 2 * max(options.max_words, 1_000_000):
            counts = dict(Counter(counts).most_common(len(counts) // 2))
    return counts


def _dictionary(words: list[str], run: Run) -> tuple[str | None, dict[str, Array]]:
    """Give the words' language, and its starter's forms, which tell real words from slips."""
    keys = lookup_keys([word for entry in words for word in entry.split() if word.isalpha()])
    found = []
    for language, weights in run.starter_weights("vocabulary") if keys else ():
        share = Forms(weights).contain(*to_code_points(keys)).mean()
        found.append((share, language, weights.arrays_under("form")))
    share, language, arrays = max(found, key=itemgetter(0), default=(0, None, {}))
    if share < _MIN_SHARE_IN_DICTIONARY:
        return detect_language(" ".join(keys)), {}
    return language, {f"form{name}": array for name, array in arrays.items()}


def _context(listed: WordList, rows: Rows, options: IndexOptions, run: Run) -> dict[str, Array]:
    texts = (row["text"] for row in _with_progress(rows, run, 0.4))
    blocks = iter(lambda: list(islice(texts, _ROWS_AT_ONCE)), [])
    keys, counts, totals = count_pairs(listed, map("\n".join, blocks), options.max_pairs)
    run.metrics["pairs"] = len(keys)
    if not len(keys):
        return {}
    return pair_arrays(keys, counts, totals) | rival_arrays(listed, _WORDS_WITH_RIVALS)


def _with_progress(rows: Rows, run: Run, done: float) -> Iterator[Row]:
    total = len(rows)
    for number, row in enumerate(rows, 1):
        yield row
        if number % 1000 == 0:
            run.report(done + 0.4 * number / total)
            if run.expired:
                return


def _merge_cases(counts: dict[str, float], options: IndexOptions) -> dict[str, float]:
    """Keep one entry for "Paris" and "paris", in the more frequent spelling."""
    spellings: dict[str, str] = {}
    merged: dict[str, float] = {}
    for word in sorted(counts, key=counts.__getitem__, reverse=True):
        spelling = spellings.setdefault(match_key(word), word)
        merged[spelling] = merged.get(spelling, 0) + counts[word]
    kept = [entry for entry in Counter(merged).most_common() if entry[1] >= options.min_count]
    if not kept:
        raise InputError(
            f"options.min_count: no word has a count of {options.min_count:g} or more. "
            f"The highest is {max(merged.values(), default=0):g}."
        )
    # A word counted zero times is listed all the same, as the rarest.
    floor = min((count for _, count in kept if count), default=2) / 2
    return {word: count or floor for word, count in kept[: options.max_words]}


def evaluate(vocabulary: Vocabulary, rows: Iterable[Row]) -> Metrics:
    """Give how often the meant word comes first, and among the first ten."""
    stream = iter(rows)
    ranks: Counter[float] = Counter()
    while block := list(islice(stream, 2000)):
        results = vocabulary.similar([row["typed"] for row in block])
        for row, result in zip(block, results, strict=True):
            found, meant = (
                [match_key(each["word"]) for each in result],
                match_key(row["meant"]),
            )
            ranks[found.index(meant) if meant in found else math.inf] += 1
    total = ranks.total()
    return {
        "misspellings": total,
        "first": ranks[0] / total if total else None,
        "in_first_ten": 1 - ranks[math.inf] / total if total else None,
    }
