from pathlib import Path

import pytest

from models.patterns.task import BatchOptions
from models.patterns.training import train
from models.training.run import Run


@pytest.fixture(scope="session")
def story():
    text = (Path(__file__).parents[2] / "examples/story.txt").read_text("utf-8")
    return [{"text": line} for line in text.splitlines() if line]


@pytest.fixture(scope="session")
def model(story):
    return train(story, BatchOptions(), Run())
