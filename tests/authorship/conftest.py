import pytest

from models.authorship.stylometric import model as stylometric
from models.authorship.stylometric import training
from models.authorship.task import StylometricOptions
from models.choice import Choice, Versioned
from models.starters.catalogue import cards, load_starter
from models.training.run import Run
from tests.authorship.writers import library, named


@pytest.fixture(scope="session")
def trained():
    """A stored and reloaded model of writers 0 to 13; those from 100 on are unseen."""
    model = training.train(library(14), StylometricOptions(), Run())
    return named(stylometric.load(model.save()))


@pytest.fixture(scope="session")
def starters():
    shipped = [card for card in cards().values() if card.task == "authorship"]
    return Choice(
        None,
        {
            card.language: Versioned(card.reference, "authorship", load_starter(card.name))
            for card in shipped
        },
    )
