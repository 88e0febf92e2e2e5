"""Retry a call to the store until the database is back, so that an outage fails no job."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from app.errors import is_disk_full
from app.store.database import OUTAGES

T = TypeVar("T")


def with_retries(function: Callable[..., T], *arguments: Any) -> T:
    while True:
        try:
            return function(*arguments)
        except OUTAGES as error:
            if is_disk_full(error):
                raise
            time.sleep(1)
