import csv
from pathlib import Path

import pytest

from models.starters.catalogue import load_starter


@pytest.fixture(scope="session")
def rows():
    with (Path(__file__).parents[2] / "examples" / "headlines.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="session")
def vectors():
    return load_starter("vectors")
