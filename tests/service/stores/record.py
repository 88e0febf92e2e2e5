"""Record a store in today's format, with what it holds and answers.

Run it once for each release that changes a format, and keep the earlier ones:
python -m tests.service.stores.record
"""

import lzma
import sqlite3
from contextlib import closing
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from app.settings import Settings
from app.store.store import Store
from models.choice import Choice
from models.operations import OPERATIONS, batch_operations
from tests.servers import Api
from tests.tiny_encoder import write_tiny_encoder
from workers.answering import load_version

FOLDER = Path(__file__).parent
EXAMPLES = FOLDER.parents[2] / "examples"
STORY = (EXAMPLES / "story.txt").read_text()
PROBE = {"word": "harbours", "text": STORY[:600], "known": STORY[:1500], "questioned": STORY[1500:]}
OWN = {"vectors": "vectors-next-word"}
# A lexicon needs vectors that cover its words.
ENCODER = {"vectors": "vectors-encoder"}
TRAININGS = [
    ("vectors", "next-word", "story.txt", {"dimensions": 8, "epochs": 1}),
    ("vectors", "distill", None, {"dimensions": 8, "source": "encoder"}),
    ("vectors", "encoder", None, {"source": "encoder"}),
    ("words", "robust", "words.txt", {"steps": 1}),
    ("words", "dense", "words.txt", {"steps": 1}),
    ("words", "conv1d", "words.txt", {"steps": 1}),
    ("vocabulary", "index", "words.txt", {}),
    ("informativeness", "fused", "headlines.csv", OWN),
    ("informativeness", "finetune", "headlines.csv", OWN | {"source": "encoder", "epochs": 1}),
    ("informativeness", "wiener", "headlines.csv", OWN),
    ("authorship", "stylometric", "authors.jsonl", {}),
    ("collection", "styles", "authors.jsonl", {"model": "authorship-stylometric"}),
    ("patterns", "batch", "story.txt", {"size": 8}),
    ("lexicon", "discriminative", "lexicon.csv", ENCODER | {"add_starter": False}),
    ("lexicon", "quantised", "lexicon.csv", ENCODER),
]


def contents(store):
    """Everything of a user's that the store holds, and each model's answers."""
    found = {
        "datasets": {
            dataset.id: len(store.blobs.path(dataset.blob).read_bytes().splitlines())
            for dataset in store.datasets.page(100, 0)[0]
        },
        "jobs": {job.id: [job.status, job.model] for job in store.jobs.page(100, 0, None)[0]},
        "keys": [key.sha256 for key in store.keys.page(100, 0)[0]],
        "audit": store.keys.trail(1, 0)[1],
    }
    for history in store.versions.page(100, 0, starters_only=False)[0]:
        if not history.name.starter:
            choice = Choice(load_version(store, history.name.name))
            found[history.name.name] = (
                {
                    route: _probed(operation, choice, columns)
                    for route, operation in batch_operations(history.name.task).items()
                    if PROBE.keys() >= set(columns := operation.batch.columns[0])
                    and route != "authorship/attribute"
                }
                | _searched(choice)
                | {"aliases": history.aliases, "scores": [s.metrics for s in history.scores]}
            )
    return orjson.loads(orjson.dumps(found, option=orjson.OPT_SERIALIZE_NUMPY))


def _probed(operation, choice, columns):
    unnamed = dict.fromkeys(operation.other_models, Choice(None))
    row = {column: PROBE[column] for column in columns}
    return operation.answer_rows(replace(choice, others=unnamed), [row], {})


def _searched(collection):
    if collection.only.task != "collection":
        return {}
    choice = Choice(None, others={"collection": collection})
    options = {"collection": collection.only.reference}
    attribute = OPERATIONS["authorship/attribute"]
    return {attribute.route: attribute.answer_rows(choice, [{"text": STORY}], options)}


def _fill(api):
    datasets = {None: None}
    for task, method, example, options in TRAININGS:
        if example not in datasets:
            files = {"file": (example, (EXAMPLES / example).read_bytes())}
            datasets[example] = api.ask("POST", "/v1/admin/datasets", 201, files=files)["id"]
        job = api.train(task, datasets[example], method, f"{task}-{method}", "kept", **options)
        assert job["status"] == "succeeded", job
    rows = {"model": "informativeness-fused", "dataset": datasets["headlines.csv"]}
    batch = rows | {"operation": "informativeness/classify"}
    for route, body in {"evaluations": rows, "batches": batch}.items():
        api.wait(api.ask("POST", f"/v1/admin/{route}", 202, json=body)["id"])
    api.ask("POST", "/v1/admin/keys", 201, json={"name": "kept", "scope": "inference"})


def _without_starters(store):
    """They are large, and opening the store registers them again."""
    with closing(sqlite3.connect(store.settings.home / "lexigraph.db", isolation_level=None)) as db:
        for table in ("aliases", "versions", "names"):
            db.execute(f"DELETE FROM {table} WHERE name IN (SELECT name FROM names WHERE starter)")
        store.blobs.clean(spare_seconds=0)
        store.database.engine.dispose()
        db.execute("VACUUM")
        return db.serialize()


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        home = Path(folder, "home")
        write_tiny_encoder(Path(folder, "encoder"))
        with Api(home, cwd=folder) as api:
            _fill(api)
        store, name = Store(Settings(home=home)), version("lexigraph")
        (FOLDER / f"{name}.json").write_bytes(orjson.dumps(contents(store)))
        (FOLDER / f"{name}.db.xz").write_bytes(lzma.compress(_without_starters(store)))
