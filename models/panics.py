"""A panic in a Rust dependency arrives as a `BaseException` whose class cannot be imported."""

from collections.abc import Iterator
from contextlib import contextmanager


class RustPanicError(Exception):
    pass


@contextmanager
def panics_as_errors() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        if type(error).__name__ != "PanicException":
            raise
        raise RustPanicError(error) from error
