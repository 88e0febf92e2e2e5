"""Serve scikit-learn's TF-IDF pipeline behind LitServe, with batching: DATA PORT."""

import sys
from pathlib import Path

import litserve

from benchmarks.quality.informativeness import peer
from models.starters.recipes.common import read_corpus


class Headlines(litserve.LitAPI):
    def setup(self, device):
        self.score = peer(read_corpus(Path(sys.argv[1]), "informativeness/en-headlines"))

    def decode_request(self, request):
        return request["texts"][0]

    def predict(self, texts):
        return self.score(list(texts)).tolist()

    def encode_response(self, output):
        return {"probabilities": output}


if __name__ == "__main__":
    server = litserve.LitServer(
        Headlines(max_batch_size=32, batch_timeout=0.002), accelerator="cpu"
    )
    server.run(host="127.0.0.1", port=sys.argv[2], log_level="error", generate_client_file=False)
