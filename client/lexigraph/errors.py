"""What the client raises."""

from collections.abc import Mapping
from typing import Any


class LexigraphError(Exception):
    """The base of the client's errors."""


class UnreachableError(LexigraphError):
    """No reply came from the server."""


class ApiError(LexigraphError):
    """The server refused a request. `problem` is its whole RFC 9457 reply."""

    def __init__(self, status: int, problem: Mapping[str, Any]) -> None:
        super().__init__(status, problem)
        self.status = status
        self.problem = problem
        self.detail = str(problem.get("detail") or f"The server answered {status}.")

    def __str__(self) -> str:
        return self.detail


class JobError(LexigraphError):
    """A job failed or was cancelled."""

    def __init__(self, job: Mapping[str, Any]) -> None:
        super().__init__(job)
        self.job = job

    def __str__(self) -> str:
        if self.job["status"] == "cancelled":
            return f"Job {self.job['id']} was cancelled."
        return f"Job {self.job['id']} failed: {self.job['error']}"
