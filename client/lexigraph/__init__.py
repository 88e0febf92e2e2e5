"""The client of the Lexigraph service: `from lexigraph import Client`."""

from typing import TYPE_CHECKING

from lexigraph.errors import ApiError, JobError, LexigraphError, UnreachableError
from lexigraph.frames import records

if TYPE_CHECKING:
    from lexigraph.client import Client

__all__ = ["ApiError", "Client", "JobError", "LexigraphError", "UnreachableError", "records"]


def __getattr__(name: str) -> object:
    # `lexigraph --help` has no use for an HTTP library.
    if name == "Client":
        from lexigraph.client import Client

        return Client
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
