"""Keys, rates and sizes, checked before a body is read."""

import asyncio
import re
import time
from contextlib import nullcontext

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.errors import (
    ForbiddenError,
    StalledError,
    UnauthorisedError,
    UnavailableError,
    UnsupportedEncodingError,
)
from app.http.connections import BoundedProtocol
from app.http.prefix import route_path
from app.service import Service
from app.serving.keyring import Caller
from app.settings import Settings
from models.errors import TooLargeError

UPLOAD_PATHS = ("/v1/admin/datasets", "/v1/admin/models/import")
_MULTIPART_SLACK = 1 << 16
# Bodies and replies this small are let in even while large ones fill the budget.
_SMALL_BYTES = 1 << 16
_LOOPBACK_HOST = re.compile(rb"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)
_FORWARDING = re.compile(rb"x-forwarded|forwarded|via$|x-original-|.*-(real|client|connecting)-ip$")


class Gate:
    def __init__(self, app: ASGIApp, service: Service, on_loopback: bool) -> None:
        self._app, self._service, self._on_loopback = app, service, on_loopback
        self._pending_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        path, headers = route_path(scope), dict(scope["headers"])
        if path.startswith(("/v1", "/metrics")):
            scope["state"]["caller"] = await self._admit(path, headers)
        _check_encoding(headers.get(b"content-encoding", b""))

        settings, streamed = self._service.settings, path in UPLOAD_PATHS
        limit = settings.max_dataset_bytes if streamed else settings.max_request_bytes
        received = held = 0
        # To wait for the body. Waiting spends them, and bytes earn them back.
        seconds_left = settings.max_silence_seconds
        more_body = True

        def check_room(size: int) -> None:
            others = self._pending_bytes - held + BoundedProtocol.unread_bytes
            if size > _SMALL_BYTES and others and others + size > settings.max_pending_bytes:
                raise UnavailableError("The service is busy with other large requests. Try again.")

        def check_body(size: int) -> None:
            if size > limit + streamed * _MULTIPART_SLACK:
                raise TooLargeError(f"body: it is larger than the limit of {limit:,} bytes.")
            if not streamed:
                check_room(size)

        async def receiving() -> Message:
            nonlocal received, held, seconds_left, more_body
            if not more_body:
                return await receive()
            # Most bodies come with their headers, and need no timer.
            started, arrived = time.monotonic(), "body_arrived" in scope["state"]
            try:
                async with nullcontext() if arrived else asyncio.timeout(seconds_left):
                    message = await receive()
            except TimeoutError:
                raise _stalled(settings, streamed) from None
            size, more_body = len(message.get("body", b"")), message.get("more_body", False)
            received += size
            check_body(received)
            # An upload goes to disk and holds no memory, so it may be as slow as it likes.
            if not streamed:
                seconds_left += size / settings.min_bytes_per_second - (time.monotonic() - started)
                seconds_left = min(seconds_left, settings.max_silence_seconds)
                self._pending_bytes += size
                held = received
            return message

        async def sending(message: Message) -> None:
            nonlocal held
            if message["type"] == "http.response.start":
                size = int(dict(message["headers"]).get(b"content-length", 0))
                check_room(size)
                # Of a reply that is sent in pieces, the connection counts only the latest.
                self._pending_bytes += size
                held += size
            await send(message)

        check_body(int(headers.get(b"content-length", 0)))
        # Only an answer can be withheld: downloads are streamed, and an admin's change is made.
        infers = scope.get("method") == "POST" and not path.startswith("/v1/admin")
        try:
            return await self._app(scope, receiving, sending if infers else send)
        finally:
            self._pending_bytes -= held

    async def _admit(self, path: str, headers: dict[bytes, bytes]) -> Caller | None:
        administers = path.startswith("/v1/admin")
        scheme, _, secret = headers.get(b"authorization", b"").partition(b" ")
        if scheme.lower() != b"bearer":
            if administers or scheme or not self._is_local(headers):
                raise UnauthorisedError(
                    'Authorization: this request needs a key, sent as "Authorization: Bearer KEY".'
                )
            return None
        caller = await self._service.keyring.identify(secret.strip())
        if administers and not caller.is_admin:
            raise ForbiddenError('Authorization: this route needs a key of the scope "admin".')
        caller.spend()
        return caller

    def _is_local(self, headers: dict[bytes, bytes]) -> bool:
        return (
            self._on_loopback
            and _LOOPBACK_HOST.fullmatch(headers.get(b"host", b"")) is not None
            and not any(map(_FORWARDING.match, headers))
        )


def _check_encoding(header: bytes) -> None:
    if header and {name.strip() for name in header.lower().split(b",")} - {b"identity", b""}:
        raise UnsupportedEncodingError(
            f'Content-Encoding: "{header[:60].decode("latin-1")}" is not supported. '
            "Send the body uncompressed."
        )


def _stalled(settings: Settings, streamed: bool) -> StalledError:
    slow = "" if streamed else f", or under {settings.min_bytes_per_second:,} bytes a second,"
    return StalledError(
        f"body: none of it came{slow} for {settings.max_silence_seconds:g} seconds."
    )
