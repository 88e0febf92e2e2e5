import random
from pkgutil import resolve_name

from models.choice import Choice, Versioned
from models.informativeness.answers import classify
from models.informativeness.task import TASK
from models.starters.catalogue import load_starter
from models.training.run import Run
from models.weights import Weights

SOBER = "Regulator approves merger of two regional banks"
BAIT = "You won't believe what this baby panda did next"
TOPICS = {
    "farm": "wheat barley tractor harvest cattle meadow plough orchard",
    "sea": "anchor harbour sailor vessel tide compass island captain",
    "music": "violin melody chorus trumpet rhythm concert ballad piano",
}


def topic_rows(counts, seed=0):
    chance = random.Random(seed)
    return [
        {"text": " ".join(chance.choices(TOPICS[label].split(), k=6)), "label": label}
        for label, count in counts.items()
        for _ in range(count)
    ]


def train(rows, method="fused", run=None, **options):
    """Train as a worker does, and give the model as it is restored, with its metrics."""
    declared, run = TASK.methods[method], run or Run()
    run.vectors = load_starter("vectors")
    model = resolve_name(declared.train)(rows, declared.options(**options), run)
    return declared.restore(Weights.from_bytes(model.save().to_bytes()), run.vectors), run.metrics


def answers(model, texts, explain=False, language=None, **fields):
    choice = Choice(Versioned("m@1", "informativeness", model), language=language)
    return classify(choice, texts, explain, **fields)


def labels(model, texts, language=None):
    return [result["label"] for result in answers(model, texts, language=language)]
