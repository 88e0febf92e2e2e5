"""Print the tables of docs/patterns.md.

The dictionaries' even rows chose the segmenter's constants; the figures are of the odd rows.
"""

import random
import resource
import zlib
from dataclasses import replace
from itertools import accumulate, compress, cycle, pairwise

import morfessor
import numpy as np
import tokenizers
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from models.kernels.code_points import to_code_points
from models.patterns.crf_training import learn_crf
from models.patterns.evaluation import boundary_scores
from models.patterns.letters import Alphabet
from models.patterns.morphs import learn_morphs
from models.patterns.segmentations import segmented_runs
from models.patterns.segmenter import VOTES, Segmenter, learn_segmenter
from models.patterns.supervised import SupervisedSegmenter
from models.patterns.task import BatchOptions, OnlineOptions
from models.patterns.training import train, vocabulary
from models.starters.catalogue import load_starter
from models.starters.recipes.common import data_parser, read_corpus
from models.starters.recipes.kazakh import segmented_rows
from models.starters.recipes.patterns import read_text
from models.text import fold
from models.training.run import Run
from models.weights import Weights

WORDS = {"en": 900_000, "ru": 390_000}
PAPER_PATTERNS = {"en": "was with and had his ing ent", "kk": "бар бол дық дер"}


def english_400_kb(data):
    return [{"text": " ".join(row["text"] for row in read_text(data, "en", 80_000))[:400_000]}]


def train_morfessor(words, segmented=()):
    """Morfessor Baseline on distinct words, each counted once, and any known segmentations."""
    random.seed(0)
    morfessor.utils.show_progress_bar = False
    model = morfessor.BaselineModel()
    model.load_data([(1, word) for word in words])
    if segmented:
        model.set_annotations({"".join(parts): [parts] for parts in segmented})
    model.train_batch()
    return lambda words: [model.viterbi_segment(fold(word))[0] for word in words]


def train_subwords(kind, words):
    tokenizer = tokenizers.Tokenizer(getattr(tokenizers.models, kind)())
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    shared = {"vocab_size": 4000, "show_progress": False, "special_tokens": ["?"]}
    if kind == "BPE":
        trainer = tokenizers.trainers.BpeTrainer(**shared)
    else:
        trainer = tokenizers.trainers.UnigramTrainer(unk_token="?", **shared)
    tokenizer.train_from_iterator(words, trainer)
    return lambda words: [tokenizer.encode(fold(word)).tokens for word in words]


def halves(data, language):
    parts = [row["parts"] for row in read_corpus(data, f"patterns/{language}-morphemes")]
    return parts[0::2], parts[1::2]


def show(language, name, segment, right):
    scores = boundary_scores(segment(["".join(parts) for parts in right]), right)
    print(f"| {language} | {name} |", *(f"{100 * x:.1f} |" for x in scores.values()), flush=True)


def voting(segmenter, votes, bias):
    def segment(words):
        runs = [fold(word)[:32] for word in words]
        cuts = np.split(segmenter.evidence(runs) @ votes + bias > 0, to_code_points(runs)[1][1:-1])
        edges = [[0, *compress(range(1, 32), cut[1:]), None] for cut in cuts]
        return [[w[a:b] for a, b in pairwise(at)] for w, at in zip(words, edges, strict=True)]

    return segment


def ablate(name, segmenters, votes, dictionaries):
    """Each variant gets the one bias that suits both languages' tuning halves best."""

    def tuning_f1(bias):
        return sum(
            boundary_scores(
                voting(segmenters[language], votes, bias)(list(map("".join, tuning))), tuning
            )["f1"]
            for language, (tuning, _) in dictionaries.items()
        )

    bias = max(np.arange(-0.5, 2.6, 0.25), key=tuning_f1)
    for language, (_, held_out) in dictionaries.items():
        show(language, name, voting(segmenters[language], votes, bias), held_out)


def morphemes(data):
    print("| Language | Method | F1 | Precision | Recall |")
    dictionaries = {language: halves(data, language) for language in WORDS}
    with_map, with_letters = {}, {}
    for language, (_, held_out) in dictionaries.items():
        rows = read_text(data, language, WORDS[language])
        model = train(rows, BatchOptions(), Run())
        show(language, "Lexigraph", model.segment, held_out)
        show(language, "starter", load_starter(f"patterns-{language}").segment, held_out)
        counts = vocabulary(rows, Run())
        words = sorted(counts)
        letters = Alphabet.of(counts).places(to_code_points(words)[0]) + 1
        arrays = learn_segmenter(words, *learn_morphs(words, Run()), letters)
        with_map[language], with_letters[language] = (
            model.segmenter,
            Segmenter.load(Weights(arrays)),
        )
    ablate("branching entropy alone", with_map, VOTES * [0, 0, 1], dictionaries)
    ablate("morphs alone", with_map, VOTES * [1, 0, 0], dictionaries)
    ablate("morphs and entropy", with_map, VOTES * [1, 0, 1], dictionaries)
    ablate("and the last letter in place of the map", with_letters, VOTES, dictionaries)
    ablate("and the map", with_map, VOTES, dictionaries)


def subwords(data):
    for language, size in WORDS.items():
        words = vocabulary(read_text(data, language, size), Run())
        for kind in ("BPE", "Unigram"):
            show(language, kind, train_subwords(kind, words), halves(data, language)[1])


def baseline(data):
    for language, size in WORDS.items():
        segment = train_morfessor(vocabulary(read_text(data, language, size), Run()))
        show(language, "Morfessor Baseline", segment, halves(data, language)[1])


def train_logistic(segmented):
    """Each gap is judged by the substrings of up to five letters that touch it."""

    def gaps(word):
        padded = f"^{fold(word)}$"
        return [
            [
                f"{padded[max(0, at - back) : at]}|{padded[at : at + ahead]}"
                for back in range(6)
                for ahead in range(6 - back)
            ]
            for at in range(2, len(padded) - 1)
        ]

    def cuts(parts):
        return np.isin(range(1, len("".join(parts))), list(accumulate(map(len, parts))))

    model = make_pipeline(
        CountVectorizer(analyzer=list, binary=True), LogisticRegression(C=3, solver="liblinear")
    )
    features = [gap for parts in segmented for gap in gaps("".join(parts))]
    model.fit(features, np.concatenate(list(map(cuts, segmented))))

    def segment(words):
        found = iter(model.predict_proba([gap for w in words for gap in gaps(w)])[:, 1] > 0.35)
        edges = [[0, *(at for at in range(1, len(w)) if next(found)), None] for w in words]
        return [[w[a:b] for a, b in pairwise(at)] for w, at in zip(words, edges, strict=True)]

    return segment


def train_supervised(segmented):
    # The map plays no part without raw text, so it is small.
    rows = [{"word": "".join(parts), "parts": "/".join(parts)} for parts in segmented]
    return train(rows, BatchOptions(size=4), Run()).segment


def supervised(data):
    """Five folds; of the larger Russian set, one."""
    learners = {
        "Lexigraph": train_supervised,
        "logistic regression": train_logistic,
        "Morfessor": lambda known: train_morfessor(list(map("".join, known)), known),
    }
    for language, folds in (("fi", range(5)), ("en", range(5)), ("ru", [0])):
        parts = [row["parts"] for row in read_corpus(data, f"patterns/{language}-morphemes")]
        for name, learn in learners.items():
            found, right = [], []
            for fold_ in folds:
                segment = learn([word for at, word in enumerate(parts) if at % 5 != fold_])
                found += segment(list(map("".join, parts[fold_::5])))
                right += parts[fold_::5]
            show(language, name, lambda _, found=found: found, right)


def kazakh(data):
    """Five folds of stems, each with all its forms. The starter's unsupervised half is kept."""
    treebank, starter = read_corpus(data, "patterns/kk-stems"), load_starter("patterns-kk")
    text, raw = vocabulary(read_text(data, "kk"), Run()), starter.segmenter.reading.unsupervised
    folds = [zlib.crc32(row["stem"].encode()) % 5 for row in treebank]
    treebank, folds = zip(*sorted(zip(treebank, folds), key=lambda pair: pair[1]))  # noqa: B905
    found = []
    for held in range(5):
        inside = np.equal(folds, held)
        rows = segmented_rows(compress(treebank, ~inside), text)
        arrays = learn_crf(segmented_runs(rows), text, raw, 0, Run())
        model = replace(starter, segmenter=SupervisedSegmenter.load(Weights(arrays), raw))
        found += model.segment([row["word"] for row in compress(treebank, inside)])
    words = [row["word"] for row in treebank]
    unsupervised = replace(starter, segmenter=raw).segment(words)
    morfessor_parts = train_morfessor(text)(words)
    print("| Method | Stem boundaries found | As the first cut | Bare stems cut |")
    for name, cut in (("starter", found), ("raw", unsupervised), ("Morfessor", morfessor_parts)):
        pairs = [(row["stem"], parts) for row, parts in zip(treebank, cut, strict=True)]
        inflected = [(stem, parts) for stem, parts in pairs if stem != "".join(parts)]
        shares = (
            [stem in accumulate(parts) for stem, parts in inflected],
            [stem == parts[0] for stem, parts in inflected],
            [len(parts) > 1 for stem, parts in pairs if stem == "".join(parts)],
        )
        print(f"| {name} |", *(f"{np.mean(share):.1%} |" for share in shares), flush=True)


def show_map(language, rows, options):
    run = Run()
    patterns = train(rows, options, run).graph.patterns
    missing = [pattern for pattern in PAPER_PATTERNS[language].split() if pattern not in patterns]
    print(language, type(options).__name__, run.metrics, "missing:", missing, flush=True)


def batch(data):
    show_map("en", english_400_kb(data), BatchOptions(size=28))
    show_map("kk", read_text(data, "kk"), BatchOptions())


def online(data):
    """Ten passes, which take minutes."""
    show_map("en", english_400_kb(data), OnlineOptions(size=28))


def memory(data):
    """Train on 100 MB: the English and Russian prose together, repeated to make up the size."""
    rows, size = [], 0
    for row in cycle(read_text(data, "en", 10**8) + read_text(data, "ru", 10**8)):
        rows.append(row)
        size += len(row["text"].encode())
        if size >= 10**8:
            break
    run = Run()
    train(rows, BatchOptions(), run)
    print(run.metrics, f"peak: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    listed = memory, morphemes, subwords, baseline, supervised, kazakh, batch, online
    parts = {part.__name__: part for part in listed}
    parser = data_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments.data)
