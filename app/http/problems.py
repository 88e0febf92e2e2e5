"""Every failure as an RFC 9457 problem."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

import orjson
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from app.errors import UnavailableError, is_disk_full
from app.logs import log
from app.store.database import OUTAGES
from models.errors import InputError, LexigraphError, TooLargeError

MEDIA_TYPE = "application/problem+json"
_FAULTS_NAMED = 5
_KEY_CHARACTERS = 60
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    408: {"Connection": "close"},
    415: {"Accept-Encoding": "identity"},
}


class Problem(BaseModel):
    type: str
    title: str
    status: int
    detail: str
    message: str


def problem(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        cause = error.__cause__
        # FastAPI turns whatever is raised while it reads a body into a 400.
        if not isinstance(cause, LexigraphError | OSError):
            return _render(error.status_code, error.detail, error.headers)
        error = cause
    known = _explain(error)
    if known is None:
        log.error("request failed", exc_info=error)
        return _render(500, "The service failed. Its log has the cause, under this X-Request-ID.")
    headers = dict(_HEADERS.get(known.status, {}))
    if isinstance(known, UnavailableError):
        headers["Retry-After"] = str(known.retry_after)
    return _render(known.status, str(known), headers)


async def handle(_request: Request, error: Exception) -> Response:
    return problem(error)


def invalid(faults: Sequence[Mapping[str, Any]], within: str = "") -> InputError:
    """Say where pydantic found fault, and never repeat the value."""
    message = " ".join(
        f"{locate([within, *fault['loc']] if within else fault['loc'])}: "
        f"{fault['msg'].removeprefix('Value error, ').rstrip('.')}."
        for fault in faults[:_FAULTS_NAMED]
    )
    batch_too_long = not within and any(
        fault["type"] == "too_long" and len(fault["loc"]) == 1 for fault in faults
    )
    return TooLargeError(message) if batch_too_long else InputError(message)


def locate(path: Sequence[str | int]) -> str:
    steps = (f"[{s}]" if isinstance(s, int) else f".{s[:_KEY_CHARACTERS]}" for s in path)
    return "".join(steps).removeprefix(".") or "body"


def _explain(error: Exception) -> LexigraphError | None:
    if isinstance(error, LexigraphError):
        return error
    if isinstance(error, RequestValidationError):
        return invalid([fault | {"loc": fault["loc"][1:]} for fault in error.errors()])
    if is_disk_full(error):
        return UnavailableError("The disk is full. Free some space, and try again.", 30)
    if isinstance(error, OUTAGES):
        return UnavailableError("The database cannot be reached. Try again shortly.", 2)
    if isinstance(error, MemoryError):
        return UnavailableError("The service is out of memory. Try again, or send less at once.")
    if isinstance(error, ClientDisconnect):
        return InputError("The connection closed before the whole body arrived.")
    return None


def _render(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    detail = detail.encode(errors="backslashreplace").decode()
    content = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "detail": detail,
        # The only member that OpenAI's clients show.
        "message": detail,
    }
    return Response(orjson.dumps(content), status, headers, MEDIA_TYPE)
