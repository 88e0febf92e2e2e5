"""Model versions, which never change, and the aliases that point at them."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from app.errors import ConflictError, NotFoundError
from app.store.blobs import Blobs
from app.store.database import Database
from app.store.starters import by_language
from app.store.tables import LIVE, Alias, Job, Name, Score, Version
from models.errors import InputError
from models.names import DEFAULT_ALIAS, REFERENCE, split_reference
from models.registry import TASKS, find_method
from models.starters.catalogue import all_cards, cards
from models.weights import Model, Weights


@dataclass(frozen=True)
class History:
    name: Name
    versions: list[Version]
    aliases: dict[str, int]
    scores: list[Score]


class Versions:
    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database, self._blobs = database, blobs

    def resolve(self, reference: str) -> Version:
        with self._database.read() as session:
            return find_version(session, reference)

    def current(self, names: Collection[str]) -> dict[tuple[str, str], str]:
        """Give the version that each number and alias of these names stands for."""
        with self._database.read() as session:
            numbered = select(Version.name, Version.number, Version.number)
            aliased = select(Alias.name, Alias.alias, Alias.number)
            found = [
                *session.execute(numbered.where(Version.name.in_(names))),
                *session.execute(aliased.where(Alias.name.in_(names))),
            ]
        return {(name, str(selector)): f"{name}@{number}" for name, selector, number in found}

    def starters(self, task: str) -> dict[str, str]:
        """Give the names of a task's starters, by language."""
        return by_language(task, self.starter_defaults())

    def starter_defaults(self) -> dict[str, Version]:
        """Give each starter's default version, by the starter's name in this store."""
        query = select(Version).join(Name).join(Alias).where(Name.starter)
        with self._database.read() as session:
            found = session.scalars(query.where(Alias.alias == DEFAULT_ALIAS))
            return {version.name: version for version in found}

    def load(self, version: Version, vectors: Model | None) -> Any:
        # Weights that the package holds need no database.
        card = next((card for card in all_cards() if card.sha256 == version.blob), None)
        read = card.read_weights if card else self._blobs.path(version.blob).read_bytes
        weights = Weights.from_bytes(read())
        return find_method(version.task, version.method)[1].restore(weights, vectors)

    def with_weights(self, sha256: str) -> list[Version]:
        with self._database.read() as session:
            return list(session.scalars(select(Version).filter_by(blob=sha256)))

    def history(self, name: str) -> History:
        with self._database.read() as session:
            return _history(session, _find_name(session, name))

    def page(
        self, limit: int, offset: int, *, starters_only: bool, among: Collection[str] | None = None
    ) -> tuple[list[History], int]:
        query = select(Name).where(exists().where(Version.name == Name.name)).order_by(Name.name)
        if among is not None:
            query = query.where(Name.name.in_(among))
        names, total = self._database.page(
            query.where(Name.starter) if starters_only else query, limit, offset
        )
        with self._database.read() as session:
            return [_history(session, name) for name in names], total

    def check_name(self, name: str, task: str) -> None:
        """Refuse a name under which a user cannot add a version of this task."""
        with self._database.read() as session:
            known = session.get(Name, name)
            # A name that a user had before a release reserved it stays theirs.
            if known.starter if known else name.lower() in {*TASKS, *cards()}:
                raise _reserved(name)
            _check_task(session, name, task)

    def publish(self, session: Session, version: Version, alias: str | None = None) -> None:
        """Add a user's version, under its own number if that is still free, or else the next."""
        claim = self._database.insert(Name).values(name=version.name, task=version.task)
        session.execute(claim.on_conflict_do_nothing())
        name = session.get_one(Name, version.name, with_for_update=True)
        if name.starter:
            raise _reserved(version.name)
        _check_task(session, version.name, version.task)
        name.task = version.task
        version.number = name.last_number = max(name.last_number + 1, version.number or 0)
        session.add(version)
        session.flush()
        if session.get(Alias, (version.name, DEFAULT_ALIAS)) is None:
            session.add(Alias(name=version.name, alias=DEFAULT_ALIAS, number=version.number))
        if alias:
            session.merge(Alias(name=version.name, alias=alias, number=version.number))

    def set_alias(self, name: str, alias: str, number: int) -> None:
        with self._database.write() as session:
            _find_name(session, name, lock=True)
            find_version(session, f"{name}@{number}")
            session.merge(Alias(name=name, alias=alias, number=number))

    def delete_alias(self, name: str, alias: str) -> None:
        if alias == DEFAULT_ALIAS:
            raise ConflictError('The alias "default" can be moved, and goes only with its model.')
        with self._database.write() as session:
            find_version(session, f"{name}@{alias}")
            session.execute(delete(Alias).filter_by(name=name, alias=alias))

    def delete(self, name: str, number: int | None = None) -> None:
        """Delete one version, or with no number the whole model and its aliases."""
        with self._database.write() as session:
            found = _find_name(session, name, lock=True)
            if found.starter:
                raise ConflictError(f'"{name}" is a starter, and cannot be deleted.')
            if number is None:
                session.execute(delete(Alias).filter_by(name=name))
            numbers = [number] if number else [v.number for v in _history(session, found).versions]
            for each in numbers:
                version = find_version(session, f"{name}@{each}", lock=True)
                if user := _user_of(session, version):
                    raise ConflictError(f'"{version.reference}" is in use by {user}.')
                session.delete(version)


def find_version(session: Session, reference: str, *, lock: bool = False) -> Version:
    if not re.fullmatch(REFERENCE, reference):
        raise InputError("A model is given as name, name@3 or name@alias.")
    name, selector = split_reference(reference)
    aliased = select(Alias.number).filter_by(name=name, alias=selector).scalar_subquery()
    number = int(selector) if selector.isdigit() else aliased
    query = select(Version).where(Version.name == name, Version.number == number)
    version = session.scalar(query.with_for_update() if lock else query)
    if version is None:
        _find_name(session, name)
        raise NotFoundError(f'model: "{name}" has no version or alias "{selector}".')
    return version


def _find_name(session: Session, name: str, *, lock: bool = False) -> Name:
    found = session.get(Name, name, with_for_update=lock or None)
    if found is None or not session.scalar(select(exists().where(Version.name == name))):
        raise NotFoundError(f'model: there is no model "{name}".')
    return found


def _reserved(name: str) -> InputError:
    return InputError(f'name: "{name}" is reserved for a starter. Choose another.')


def _check_task(session: Session, name: str, task: str) -> None:
    other = select(Version.task).where(Version.name == name, Version.task != task).limit(1)
    if taken_by := session.scalar(other):
        raise ConflictError(f'name: "{name}" is a model of the task "{taken_by}". Choose another.')


def _history(session: Session, name: Name) -> History:
    versions = select(Version).filter_by(name=name.name).order_by(Version.number)
    aliases = session.scalars(select(Alias).filter_by(name=name.name).order_by(Alias.alias))
    return History(
        name,
        list(session.scalars(versions)),
        {alias.alias: alias.number for alias in aliases},
        list(session.scalars(select(Score).filter_by(name=name.name).order_by(Score.created))),
    )


def _user_of(session: Session, version: Version) -> str | None:
    name, number = version.name, version.number
    if alias := session.scalar(select(Alias.alias).filter_by(name=name, number=number)):
        return f'the alias "{alias}"'
    if built := session.scalar(select(Version).filter_by(vectors_name=name, vectors_number=number)):
        return f'"{built.reference}", which was built on it'
    for job, uses in session.execute(select(Job.id, Job.uses).where(LIVE, Job.batch.is_(None))):
        if version.reference in uses.values():
            return f"job {job}"
    return None
