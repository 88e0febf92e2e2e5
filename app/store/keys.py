"""API keys, stored hashed, and the trail of what admins did with theirs."""

import hashlib
import secrets

from sqlalchemy import select

from app.errors import NotFoundError
from app.store.database import Database
from app.store.tables import AuditEntry, Key

KEY_PREFIX = "lg_"


def new_secret() -> str:
    return KEY_PREFIX + secrets.token_urlsafe(32)


def hash_secret(secret: bytes) -> str:
    # A key has 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret).hexdigest()


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self,
        name: str,
        scope: str,
        requests_per_minute: int | None,
        models: list[str] | None = None,
    ) -> tuple[Key, str]:
        secret = new_secret()
        key = Key(
            name=name,
            scope=scope,
            sha256=hash_secret(secret.encode()),
            requests_per_minute=requests_per_minute,
            models=models,
        )
        with self._database.write() as session:
            session.add(key)
        return key, secret

    def find(self, hashes: list[str]) -> list[Key]:
        with self._database.read() as session:
            return list(session.scalars(select(Key).where(Key.sha256.in_(hashes))))

    def page(self, limit: int, offset: int) -> tuple[list[Key], int]:
        return self._database.page(select(Key).order_by(Key.created.desc()), limit, offset)

    def delete(self, key_id: str) -> None:
        with self._database.write() as session:
            key = session.get(Key, key_id, with_for_update=True)
            if key is None:
                raise NotFoundError(f'There is no key "{key_id}".')
            session.delete(key)

    def record(self, entry: AuditEntry) -> None:
        with self._database.write() as session:
            session.add(entry)

    def trail(self, limit: int, offset: int) -> tuple[list[AuditEntry], int]:
        newest_first = select(AuditEntry).order_by(AuditEntry.created.desc())
        return self._database.page(newest_first, limit, offset)
