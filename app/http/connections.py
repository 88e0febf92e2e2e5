"""Limits on what comes before a body, where uvicorn's fast parser has none."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

# Well above one read from the socket, which may end one request's body and begin the next.
_MAX_HEAD_BYTES = 1 << 20


class BoundedProtocol(HttpToolsProtocol):
    _head_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._close_if_left_idle()

    def data_received(self, data: bytes) -> None:
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > _MAX_HEAD_BYTES:
            self.send_400_response(f"The headers are larger than {_MAX_HEAD_BYTES:,} bytes.")
        elif self.cycle is None or self.cycle.response_complete:
            self._close_if_left_idle()

    def on_headers_complete(self) -> None:
        self._head_bytes = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def _close_if_left_idle(self) -> None:
        self.timeout_keep_alive_task = self.loop.call_later(
            self.timeout_keep_alive, self.timeout_keep_alive_handler
        )
