"""How much running text the starter table covers, and what `next-word` learns from novels."""

import numpy as np

from models.arrays import unit_rows
from models.starters.catalogue import load_starter
from models.starters.recipes.common import data_parser, read_corpus
from models.text import fold, normalise, words
from models.training.run import Run
from models.vectors import next_word
from models.vectors.task import NextWordOptions

CORPORA = {"English": "en-articles", "Russian": "ru-articles", "Spanish": "es-teasers"}
CORPORA |= {"Turkish": "tr-teasers"}


def main(data):
    starter = load_starter("vectors")
    known = set(starter.frequent_words(len(starter)))
    texts = {
        language: " ".join(row["text"] for row in read_corpus(data, f"informativeness/{name}"))
        for language, name in CORPORA.items()
    }
    for language, text in texts.items():
        running = [word for word in words(fold(normalise(text[:500_000]))) if word.isalpha()]
        print(f"{language}: {np.mean([word in known for word in running]):.0%} have their own row")

    novels = [{"text": row["text"][:60_000]} for row in read_corpus(data, "authorship/en-novels")]
    run = Run()
    table = next_word.train(novels[:8], NextWordOptions(epochs=3), run)
    print("next-word:", run.metrics)
    common = table.frequent_words(2000)
    vectors = unit_rows(table.word_vectors(common))
    for word in ("father", "said", "three"):
        nearest = np.argsort(-vectors @ vectors[common.index(word)])[1:6]
        print(word, [common[row] for row in nearest])


if __name__ == "__main__":
    main(data_parser(__doc__).parse_args().data)
