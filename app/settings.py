"""Every setting. docs/settings.md is generated from this class."""

from functools import cache
from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import Field, PositiveFloat, PositiveInt, SecretStr

from models.limits import MIB, Limits


class Settings(Limits):
    home: Path = Field(default_factory=lambda: user_data_path("lexigraph"))
    """Holds the embedded store and the caches. By default, the platform's user data folder."""
    database_url: str | None = None
    """`postgresql://…`. Unset, the store is SQLite in the home."""
    broker_url: str | None = None
    """`redis://…`, or `rediss://…` for TLS, its certificate checked. Unset, a file in the home."""
    admin_key: SecretStr | None = None
    """Unset, one is made on first start and kept in `admin.key` in the home, with mode 600."""
    lease_seconds: PositiveFloat = 30
    """How long a silent worker keeps its job; also the time between checkpoints."""
    cleanup_seconds: PositiveFloat = 3600
    """How long a blob that nothing refers to is kept."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """At `info`, every request is logged."""

    max_nesting: PositiveInt = 64
    """The deepest JSON body."""
    max_dataset_bytes: PositiveInt = 2048 * MIB
    """The largest dataset or model archive, packed or unpacked."""

    max_queued_requests: PositiveInt = 64
    """Heavy requests that may wait for a thread; the next gets a 503."""
    max_wait_seconds: PositiveFloat = 2
    """While a heavy request has waited this long, new ones get a 503."""
    max_pending_bytes: PositiveInt = 256 * MIB
    """JSON bodies and unread replies that one process holds; past it, large ones get a 503."""
    max_silence_seconds: PositiveFloat = 30
    """A client that pauses this long in the middle of a body gets a 408."""
    min_bytes_per_second: PositiveInt = 8192
    """A client that sends JSON or reads a reply more slowly, for the time above, is dropped."""
    model_cache_bytes: PositiveInt = 2048 * MIB
    """Weights of users' models that one process keeps loaded; the least recently used go first."""
    shard_bytes: PositiveInt = 2 * MIB
    """The share of a dataset that one worker takes in a batch. It is fixed at upload."""


@cache
def settings() -> Settings:
    return Settings()
