"""Refusals that concern the service rather than a method's input."""

import errno

from models.errors import LexigraphError


class UnauthorisedError(LexigraphError):
    status = 401


class ForbiddenError(LexigraphError):
    status = 403


class NotFoundError(LexigraphError):
    status = 404


class StalledError(LexigraphError):
    status = 408


class ConflictError(LexigraphError):
    status = 409


class UnsupportedEncodingError(LexigraphError):
    status = 415


class UnavailableError(LexigraphError):
    status = 503

    def __init__(self, message: str, retry_after: int = 1) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class RateLimitError(UnavailableError):
    status = 429


def is_disk_full(error: BaseException) -> bool:
    """Tell whether a file, SQLite or Postgres found no room."""
    cause = getattr(error, "orig", error)
    return (
        getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        or getattr(cause, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(cause, "sqlstate", None) == "53100"
    )
