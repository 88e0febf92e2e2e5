"""Keys, rates and sizes, checked before a body is read."""

import asyncio
import re

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.errors import ForbiddenError, StalledError, UnauthorisedError, UnavailableError
from app.service import Service
from app.serving.keyring import Caller
from models.errors import TooLargeError

UPLOAD_PATHS = ("/v1/admin/datasets", "/v1/admin/models/import")
_MULTIPART_SLACK = 1 << 16
# Requests this small are let in even while large ones fill the budget.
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
        path, headers = scope["path"], dict(scope["headers"])
        if path.startswith(("/v1", "/metrics")):
            scope["state"]["caller"] = await self._admit(path, headers)

        settings, streamed = self._service.settings, path in UPLOAD_PATHS
        limit = settings.max_dataset_bytes if streamed else settings.max_request_bytes
        received = held = 0
        patience: float | None = settings.max_silence_seconds

        def check(size: int) -> None:
            if size > limit + streamed * _MULTIPART_SLACK:
                raise TooLargeError(f"body: it is larger than the limit of {limit:,} bytes.")
            others = self._pending_bytes - held
            crowded = others and others + size > settings.max_pending_bytes
            if crowded and size > _SMALL_BYTES and not streamed:
                raise UnavailableError("The service is busy with other large requests. Try again.")

        async def counting() -> Message:
            nonlocal received, held, patience
            try:
                async with asyncio.timeout(patience):
                    message = await receive()
            except TimeoutError:
                raise StalledError(f"body: none of it came for {patience:g} seconds.") from None
            # A body that has stopped halfway would keep its share of the budget for good.
            patience = settings.max_silence_seconds if message.get("more_body") else None
            received += len(message.get("body", b""))
            check(received)
            if not streamed:
                self._pending_bytes += received - held
                held = received
            return message

        check(int(headers.get(b"content-length", 0)))
        try:
            return await self._app(scope, counting, send)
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
        if administers and caller.scope != "admin":
            raise ForbiddenError('Authorization: this route needs a key of the scope "admin".')
        caller.spend()
        return caller

    def _is_local(self, headers: dict[bytes, bytes]) -> bool:
        return (
            self._on_loopback
            and _LOOPBACK_HOST.fullmatch(headers.get(b"host", b"")) is not None
            and not any(map(_FORWARDING.match, headers))
        )
