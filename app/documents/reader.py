"""Read documents in a child process, where a hang, a crash or a blow-up harms no request."""

import os
import selectors
import signal
import sys
from contextlib import ExitStack
from functools import cached_property
from subprocess import DEVNULL, PIPE, Popen

import orjson

from app.documents.formats import Document, identify
from app.uploads.decoding import read_text
from app.uploads.source import Source
from models.cancellation import cancellation_point
from models.errors import InputError, TooLargeError

MAX_CPU_SECONDS = 30
MAX_MEMORY_BYTES = 1 << 30
_POLL_SECONDS = 0.1


class DocumentReader(ExitStack):
    """One child, started by the first document that needs it, reads them all."""

    def read(self, source: Source) -> Document:
        format = identify(source)
        if format == "text":
            return Document(read_text(source), None, format)
        if source.content is not None:
            source.path.write_bytes(source.content)
        child = self._child
        assert child.stdin and child.stdout
        request = [format, str(source.path), source.name, source.encoding, source.max_bytes]
        os.write(child.stdin.fileno(), orjson.dumps(request, option=orjson.OPT_APPEND_NEWLINE))
        with selectors.DefaultSelector() as selector:
            selector.register(child.stdout, selectors.EVENT_READ)
            while not selector.select(_POLL_SECONDS):
                cancellation_point()
        line = child.stdout.readline()
        if not line.endswith(b"\n"):
            raise _ended(source.name, child.wait())
        status, content = orjson.loads(line)
        if status:
            raise (TooLargeError if status == TooLargeError.status else InputError)(content)
        return Document(*content)

    @cached_property
    def _child(self) -> Popen[bytes]:
        # -P keeps the current folder, which may have an `app` of its own, off the path.
        command = [sys.executable, "-P", "-m", "app.documents.child"]
        limits = [str(MAX_CPU_SECONDS), str(MAX_MEMORY_BYTES)]
        # The settings hold the admin key and the database's password.
        environment = {k: v for k, v in os.environ.items() if not k.startswith("LEXIGRAPH_")}
        child = self.enter_context(
            Popen(command + limits, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment)
        )
        self.callback(child.kill)
        return child


def _ended(name: str, code: int) -> InputError:
    if code == -signal.SIGPROF:
        return TooLargeError(
            f'"{name}" takes more than {MAX_CPU_SECONDS} seconds to read, which is the limit for '
            "a document. Split it into several."
        )
    return InputError(
        f'"{name}" is damaged, or takes more than {MAX_MEMORY_BYTES >> 20:,} MiB of memory to '
        "read, which is the limit for a document."
    )
