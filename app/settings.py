"""Every setting. docs/settings.md is generated from this class."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt, SecretStr, field_validator
from pydantic_settings import NoDecode

from models.home import home_folder
from models.limits import MIB, Limits


class Settings(Limits):
    home: Path = Field(default_factory=home_folder)
    """Holds the embedded store and the caches. By default, the platform's user data folder."""
    database_url: str | None = None
    """`postgresql://…`. Unset, the store is SQLite in the home."""
    broker_url: str | None = None
    """`redis://…`, or `rediss://…` for TLS, its certificate checked. Unset, a file in the home."""
    broker_master: str | None = None
    """The master's name, for a broker given as `sentinel://one:26379;sentinel://two:26379`."""
    admin_key: SecretStr | None = None
    """Unset, one is made on first start and kept in `admin.key` in the home, with mode 600."""
    root_path: str = ""
    """The path under which a proxy serves the API, such as `/lexigraph`."""
    cors_origins: Annotated[list[str], NoDecode] = Field(default_factory=list)
    """The origins, with commas between, whose pages may call the API. Unset, none may."""
    lease_seconds: PositiveFloat = 30
    """How long a silent worker keeps its job; also the time between checkpoints."""
    cleanup_seconds: PositiveFloat = 3600
    """Within this time, what was deleted or half uploaded leaves the store and the caches."""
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

    @field_validator("root_path")
    @classmethod
    def _one_leading_slash(cls, given: str) -> str:
        path = f"/{given.strip('/ ')}".rstrip("/")
        if not re.fullmatch(r"(/[\w.~-]+)*", path, re.ASCII):
            raise ValueError("it must be a path, such as /lexigraph")
        if path in ("/v1", "/console", "/docs", "/health", "/metrics"):
            raise ValueError("that path is one of the service's own")
        return path

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _as_browsers_send_them(cls, given: str | list[str]) -> list[str]:
        listed = given.replace(",", " ").split() if isinstance(given, str) else given
        origins = [origin.lower().rstrip("/") for origin in listed]
        if not all(re.fullmatch(r"\*|[a-z][\w+.-]*://[\w.:\[\]-]+", each) for each in origins):
            raise ValueError("each must be like https://app.example.org, with no path, or be *")
        return origins


@cache
def settings() -> Settings:
    return Settings()
