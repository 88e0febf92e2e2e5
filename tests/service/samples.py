"""The quickest and the longest of trainings, for tests that are about jobs and not methods."""

from itertools import product

WORDS = [{"word": "".join(letters)} for letters in product("abcdef", repeat=3)]


def table(first=1):
    """Two word vectors; "up" points along `first`."""
    return [{"text": "2 3"}, {"text": f"up {first} 1 0"}, {"text": "down 0 0 1"}]


def submit_quick(api, first=1, **job):
    return api.submit("vectors", table(first), "import", **job)


def train_quick(api, first=1, **job):
    finished = api.wait(submit_quick(api, first, **job))
    assert finished["status"] == "succeeded", finished["error"]
    return finished


def submit_long(api, steps=1_000_000):
    return api.submit("words", WORDS, "dense", steps=steps, batch_size=8)


def submit_brief(api):
    """A few seconds of training: long enough to interrupt, and short enough to wait for."""
    return submit_long(api, steps=3000)


def embed(api, model, **request):
    return api.post("/v1/embeddings", json={"model": model, "input": "up"}, **request)


def answering(api, model):
    return embed(api, model).json().get("model")
