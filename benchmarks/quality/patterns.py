"""Print the tables of docs/patterns.md.

The dictionaries' even rows chose the segmenter's constants; the figures are of the odd rows.
"""

import random
import resource
from itertools import compress, cycle, pairwise

import morfessor
import numpy as np
import tokenizers

from models.kernels.code_points import to_code_points
from models.patterns.evaluation import boundary_scores
from models.patterns.letters import Alphabet
from models.patterns.morphs import learn_morphs
from models.patterns.segmenter import VOTES, Segmenter, learn_segmenter
from models.patterns.task import BatchOptions, OnlineOptions
from models.patterns.training import train, vocabulary
from models.starters.catalogue import load_starter
from models.starters.recipes.common import data_parser, read_corpus
from models.starters.recipes.patterns import read_text
from models.text import fold
from models.training.run import Run
from models.weights import Weights

WORDS = {"en": 900_000, "ru": 390_000}
PAPER_PATTERNS = {"en": "was with and had his ing ent", "kk": "бар бол дық дер"}


def english_400_kb(data):
    return [{"text": " ".join(row["text"] for row in read_text(data, "en", 80_000))[:400_000]}]


def train_morfessor(words):
    """Morfessor Baseline on distinct words, each counted once."""
    random.seed(0)
    morfessor.utils.show_progress_bar = False
    model = morfessor.BaselineModel()
    model.load_data([(1, word) for word in words])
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
        counts = vocabulary(rows)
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
        words = vocabulary(read_text(data, language, size))
        for kind in ("BPE", "Unigram"):
            show(language, kind, train_subwords(kind, words), halves(data, language)[1])


def baseline(data):
    for language, size in WORDS.items():
        segment = train_morfessor(vocabulary(read_text(data, language, size)))
        show(language, "Morfessor Baseline", segment, halves(data, language)[1])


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
    listed = memory, morphemes, subwords, baseline, batch, online
    parts = {part.__name__: part for part in listed}
    parser = data_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments.data)
