"""Run every torch training through the API on a GPU and on the CPU, and serve each result."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from models.arrays import unpack_strings
from models.starters.catalogue import load_starter
from models.starters.recipes.common import data_parser, read_corpus
from models.training.run import Run
from models.vectors.hub import fetch_encoder
from models.vectors.task import DEFAULT_ENCODER
from models.weights import Weights
from models.words.published.model import PublishedModel
from models.words.published.networks import DESIGNS
from models.words.published.training import train_unicode
from models.words.task import TiledOptions
from tests.servers import Api

PROBES = {
    "words": lambda words, _: ("/v1/words/encode", {"words": words}),
    "vectors": lambda words, _: ("/v1/embeddings", {"input": words}),
    "patterns": lambda words, _: ("/v1/patterns/segment", {"words": words}),
    "informativeness": lambda words, _: ("/v1/informativeness/classify", {"texts": words}),
    "authorship": lambda _, texts: (
        "/v1/authorship/verify",
        {"pairs": [{"known": texts[:1], "questioned": texts[1]}]},
    ),
}


def cases(api, data, source):
    """Give each job's task, method, dataset, options, and the path to its chief metric."""
    novels = read_corpus(data, "authorship/en-novels")[:30]
    words = api.upload({"word": word} for word in load_starter("vocabulary-ru").words)
    prose = api.upload({"text": novel["text"][:100_000]} for novel in novels[:4])
    teasers = api.upload(read_corpus(data, "informativeness/es-teasers"))
    for method in ("robust", "dense", "pooled", "conv2d", "conv1d", "unicode"):
        yield "words", method, words, {"steps": 1000}, ["word_error"]
    yield "vectors", "next-word", prose, {}, ["perplexity"]
    yield "vectors", "distill", None, {"source": source}, ["variance_kept"]
    yield "patterns", "batch", prose, {}, ["quantisation_error"]
    tuning = {"source": source, "epochs": 1}
    yield "informativeness", "finetune", teasers, tuning, ["encoder_alone_balanced_accuracy"]
    options = {"steps": 1000, "calibration_pairs": 6}
    yield "authorship", "a2d", api.upload(novels), options, ["held_out", "2000", "auc"]


def differences(words, source):
    """Give the largest gaps between vectors computed on the GPU and those served from the CPU."""
    rows = [{"word": word} for word in words]
    trained = train_unicode(rows, TiledOptions(), Run(device="cuda"))
    served = PublishedModel(Weights.from_bytes(trained.save().to_bytes())).encode(words)
    alphabet = unpack_strings(trained.save().arrays["alphabet"])[0]
    matrices = torch.tensor(DESIGNS["unicode"].layout.write(words, alphabet), device="cuda")
    yield "words `unicode`", trained.network.cuda().encode(matrices).detach().cpu().numpy() - served
    encoder = fetch_encoder(source)
    served = encoder.embed(words)
    encoder.network.module.cuda()
    yield "encoder", encoder.embed(words) - served


def main():
    parser = data_parser(__doc__)
    parser.add_argument("--source", default=DEFAULT_ENCODER)
    parser.add_argument("--devices", nargs="+", default=["cuda", "cpu"])
    parser.add_argument("--only", nargs="+", help="methods")
    arguments = parser.parse_args()
    print(torch.cuda.get_device_name(), "with torch", torch.__version__)
    texts = [row["text"][:12_000] for row in read_corpus(arguments.data, "authorship/en-novels")]
    words = load_starter("vocabulary-ru").words[1000:1100]
    with TemporaryDirectory() as folder, Api(Path(folder, "home")) as api:
        for task, method, rows, options, path in cases(api, arguments.data, arguments.source):
            if arguments.only and method not in arguments.only:
                continue
            cells = []
            for device in arguments.devices:
                job = api.train(task, rows, method, device=device, **options)
                if job["status"] != "succeeded":
                    cells.append(job["error"])
                    continue
                route, body = PROBES[task](words, texts)
                api.ask("POST", route, json=body | {"model": job["model"]})
                figure = job["metrics"]
                for key in path:
                    figure = figure[key]
                cells += f"{job['metrics']['seconds']:.1f} s", f"{figure:.3g}"
            print(f"| {task} `{method}` | `{path[-1]}` | {' | '.join(cells)} |", flush=True)
    for name, gaps in differences(words, arguments.source):
        print(f"{name}: the GPU's and the CPU's vectors differ by at most {np.abs(gaps).max():.1e}")


if __name__ == "__main__":
    main()
