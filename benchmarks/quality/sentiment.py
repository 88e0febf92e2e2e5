"""`analyze` beside VADER: the correlation of polarity with people's ratings of sentences."""

import numpy as np
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from models.lexicon.analysis import analyze
from models.starters.catalogue import load_starter
from models.starters.recipes.common import data_parser, read_corpus


def main(data):
    lexicon, vader = load_starter("lexicon"), SentimentIntensityAnalyzer()
    print("| Texts | VADER | Lexigraph |\n|---|---|---|")
    for name in ("films", "tweets"):
        rows = read_corpus(data, f"lexicon/en-rated-{name}")
        texts, ratings = [row["text"] for row in rows], [row["rating"] for row in rows]
        theirs = [vader.polarity_scores(text)["compound"] for text in texts]
        ours = [result["polarity"] or 0 for result in analyze(lexicon, texts)]
        print(
            f"| {name} |",
            *(f"{np.corrcoef(found, ratings)[0, 1]:.3f} |" for found in (theirs, ours)),
        )


if __name__ == "__main__":
    main(data_parser(__doc__).parse_args().data)
