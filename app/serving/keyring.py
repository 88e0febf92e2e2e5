"""Who a key belongs to, and how much of its rate is left. Known keys need no database."""

import asyncio
import math
import os
import time
from dataclasses import dataclass, field

from filelock import FileLock

from app.errors import RateLimitError, UnauthorisedError
from app.settings import Settings
from app.store.keys import KEY_PREFIX, Keys, hash_secret, new_secret


@dataclass
class Caller:
    id: str
    name: str
    scope: str
    requests_per_minute: int | None = None
    # The names that it may use, or None for all.
    models: frozenset[str] | None = None
    # For a reply that outlasts the check of its key.
    revoked: bool = False
    _tokens: float = math.inf
    _filled: float = field(default_factory=time.monotonic)

    @property
    def is_admin(self) -> bool:
        return self.scope == "admin"

    def spend(self) -> None:
        """Count one request against a token bucket that holds a minute's requests."""
        limit = self.requests_per_minute
        if limit is None:
            return
        now = time.monotonic()
        self._tokens = min(limit, self._tokens + (now - self._filled) * limit / 60)
        self._filled = now
        if self._tokens < 1:
            raise RateLimitError(
                f"This key is limited to {limit} requests a minute.",
                retry_after=math.ceil((1 - self._tokens) * 60 / limit),
            )
        self._tokens -= 1


class Keyring:
    def __init__(self, keys: Keys, settings: Settings) -> None:
        self._keys = keys
        self._root_hash = hash_secret(root_key(settings).encode())
        self._root = Caller("root", "LEXIGRAPH_ADMIN_KEY", "admin")
        self._known: dict[str, Caller] = {}

    async def identify(self, secret: bytes) -> Caller:
        sha256 = hash_secret(secret)
        if sha256 == self._root_hash:
            return self._root
        if sha256 not in self._known and secret.startswith(KEY_PREFIX.encode()):
            for key in await asyncio.to_thread(self._keys.find, [sha256]):
                models = None if key.models is None else frozenset(key.models)
                caller = Caller(key.id, key.name, key.scope, key.requests_per_minute, models)
                self._known.setdefault(sha256, caller)
        if found := self._known.get(sha256):
            return found
        raise UnauthorisedError("Authorization: this key is unknown, or was revoked.")

    def refresh(self) -> None:
        if known := list(self._known):
            for revoked in set(known) - {key.sha256 for key in self._keys.find(known)}:
                if caller := self._known.pop(revoked, None):
                    caller.revoked = True


def root_key(settings: Settings) -> str:
    if settings.admin_key:
        return settings.admin_key.get_secret_value()
    path = settings.home / "admin.key"
    with FileLock(f"{path}.lock"):
        if not path.exists() or not path.read_text().strip():
            with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "w") as file:
                file.write(new_secret() + "\n")
        return path.read_text().strip()
