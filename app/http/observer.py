"""Around each request: its id, its log line, its metrics, and its failure as a problem."""

import random
import re
import time
from http import HTTPMethod

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.contextvars import bound_contextvars

from app.http.problems import problem
from app.logs import log
from app.monitoring import count_request

_REQUEST_ID = re.compile(rb"[\w.-]{1,64}")
_METHODS = frozenset(map(str, HTTPMethod))


class Observer:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 0
        given = dict(scope["headers"]).get(b"x-request-id", b"")
        request_id = given.decode() if _REQUEST_ID.fullmatch(given) else random.randbytes(8).hex()
        scope["state"]["request_id"] = request_id

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [
                    *message["headers"],
                    (b"x-request-id", request_id.encode()),
                    (b"x-content-type-options", b"nosniff"),
                ]
            await send(message)

        try:
            await self._app(scope, receive, sending)
        except Exception as error:
            if status:
                raise
            with bound_contextvars(request_id=request_id):
                response = problem(error)
            await response(scope, receive, sending)
        finally:
            seconds = time.perf_counter() - started
            # The route's template: the path and the method as sent are the caller's own text.
            route = getattr(scope.get("route"), "path", "none")
            method = scope["method"] if scope["method"] in _METHODS else "other"
            count_request(method, route, status, seconds)
            caller = scope["state"].get("caller")
            log.info(
                "request",
                request_id=request_id,
                method=method,
                route=route,
                status=status,
                milliseconds=round(seconds * 1000, 2),
                key=caller and caller.id,
            )
        return None
