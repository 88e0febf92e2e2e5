"""Limits that uvicorn lacks: on what comes before a body, and on a reply that is not read."""

import asyncio
import socket
from contextlib import suppress
from typing import ClassVar

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from app.settings import settings

# Well above one read from the socket, which may end one request's body and begin the next.
_MAX_HEAD_BYTES = 1 << 20
# Left to itself the kernel takes megabytes at a time, and a slow reader seems to have stopped.
_MAX_UNSENT_BYTES = 1 << 17
# A Python that was built against old headers, as conda's is, lacks the name. This is Linux's value.
_TCP_NOTSENT_LOWAT = getattr(socket, "TCP_NOTSENT_LOWAT", 25)


class BoundedProtocol(HttpToolsProtocol):
    # Of replies that wait for their readers, over all of this process's connections.
    unread_bytes: ClassVar[int] = 0

    _head_bytes = 0
    _reply_bytes = 0
    _reader_check: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._close_if_left_idle()
        with suppress(OSError):
            transport.get_extra_info("socket").setsockopt(
                socket.IPPROTO_TCP, _TCP_NOTSENT_LOWAT, _MAX_UNSENT_BYTES
            )

    def connection_lost(self, exc: Exception | None) -> None:
        self._release_reply()
        super().connection_lost(exc)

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

    def on_message_complete(self) -> None:
        self.scope["state"]["body_arrived"] = True
        super().on_message_complete()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._reply_bytes = self.transport.get_write_buffer_size()
        BoundedProtocol.unread_bytes += self._reply_bytes
        self._check_reader_later()

    def resume_writing(self) -> None:
        self._release_reply()
        super().resume_writing()

    def _release_reply(self) -> None:
        BoundedProtocol.unread_bytes -= self._reply_bytes
        self._reply_bytes = 0
        if self._reader_check:
            self._reader_check.cancel()

    def _check_reader_later(self) -> None:
        unsent = self.transport.get_write_buffer_size()
        seconds = settings().max_silence_seconds

        def check() -> None:
            sent = unsent - self.transport.get_write_buffer_size()
            if sent >= seconds * settings().min_bytes_per_second:
                self._check_reader_later()
                return
            # uvloop ignores `abort` once it is closing, as after a reply with `Connection: close`.
            with suppress(OSError), self.transport.get_extra_info("socket").dup() as connection:
                connection.shutdown(socket.SHUT_RDWR)
            self.transport.abort()

        self._reader_check = self.loop.call_later(seconds, check)

    def _close_if_left_idle(self) -> None:
        self.timeout_keep_alive_task = self.loop.call_later(
            self.timeout_keep_alive, self.timeout_keep_alive_handler
        )
