"""The shipped models in a store: the names that they have there, and adding a release's."""

from collections.abc import Iterable

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.logs import log
from app.store.blobs import Blobs
from app.store.database import Database
from app.store.tables import LIVE, Alias, Job, Name, Version
from models.choice import ANY_LANGUAGE
from models.names import DEFAULT_ALIAS
from models.starters.catalogue import Card, all_cards, cards

# Put before a new starter's name where a user's model had that name first.
_PREFIX = "starter."
# Users store these tasks' vectors, and those of another version cannot be compared with them.
_TASKS_WITH_FIXED_DEFAULT = ("words", "vectors")


def by_language(task: str, stored_names: Iterable[str]) -> dict[str, str]:
    """Give the names that a task's starters have in the store, by language."""
    stored = {name.rpartition(_PREFIX)[2]: name for name in stored_names}
    return {
        card.language or ANY_LANGUAGE: stored[card.name]
        for card in cards().values()
        if card.task == task and card.name in stored
    }


def unregistered(database: Database) -> dict[str, list[Card]]:
    """Give the shipped versions that the store lacks, by starter, oldest first."""
    missing: dict[str, list[Card]] = {}
    with database.read() as session:
        for card in all_cards():
            if not session.get(Version, (_stored_name(session, card.name), card.version)):
                missing.setdefault(card.name, []).append(card)
    return missing


def register_starters(database: Database, blobs: Blobs) -> None:
    for missing in unregistered(database).values():
        versions = [_version(card, blobs) for card in missing]
        shipped, task = missing[0].name, missing[0].task
        with database.write() as session:
            name = _claim_name(session, shipped, task)
            for card, version in zip(missing, versions, strict=True):
                version.name = name.name
                if card.vectors:
                    base, _, number = card.vectors.partition("@")
                    version.pin(f"{_stored_name(session, base)}@{number}")
                session.add(version)
            session.flush()
            _advance_default(session, name, missing[-1].version)


def _stored_name(session: Session, shipped: str) -> str:
    # A deleted model's name stays its user's, so that its callers never get a starter instead.
    name = shipped
    while (found := session.get(Name, name)) and not found.starter:
        name = _PREFIX + name
    return name


def _claim_name(session: Session, shipped: str, task: str) -> Name:
    # A training submitted before the upgrade has a right to its name, but no row for it yet.
    trainings = select(Job.name, Job.task).where(LIVE, Job.kind == "training")
    for name, its_task in session.execute(trainings.where(Job.name.endswith(shipped))).all():
        if not session.get(Name, name):
            session.add(Name(name=name, task=its_task))
    name = _stored_name(session, shipped)
    if not session.get(Name, name):
        session.add(Name(name=name, task=task, starter=True))
        session.flush()
        if name != shipped:
            log.warning("a model of yours has a new starter's name", model=shipped, starter=name)
    return session.get_one(Name, name, with_for_update=True)


def _version(card: Card, blobs: Blobs) -> Version:
    weights = card.read_weights()
    return Version(
        number=card.version,
        blob=blobs.put(weights),
        size=len(weights),
        **card.model_dump(include={"task", "method", "options", "metrics", "credit"}),
    )


def _advance_default(session: Session, name: Name, number: int) -> None:
    """Point `default` at a newer version, unless an admin has moved it off the newest."""
    default = session.get(Alias, (name.name, DEFAULT_ALIAS))
    if default is None:
        session.add(Alias(name=name.name, alias=DEFAULT_ALIAS, number=number))
    elif default.number == name.last_number < number and name.task not in _TASKS_WITH_FIXED_DEFAULT:
        log.info("default moved", model=name.name, previous=default.number, version=number)
        default.number = number
    name.last_number = max(name.last_number, number)
