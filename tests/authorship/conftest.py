import pytest

from models.authorship.stylometric import storage, training
from models.authorship.task import StylometricOptions
from models.choice import Choice
from models.starters.catalogue import task_starters
from models.training.run import Run
from tests.authorship.writers import library, named


@pytest.fixture(scope="session")
def trained():
    """A stored and reloaded model of writers 0 to 13; those from 100 on are unseen."""
    model = training.train(library(14), StylometricOptions(), Run())
    return named(storage.load(model.save()))


@pytest.fixture(scope="session")
def starters():
    return Choice(None, task_starters("authorship"))
