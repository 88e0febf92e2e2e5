"""Errors whose message is written for the user. Each class carries its HTTP status."""


class LexigraphError(Exception):
    status = 500


class InputError(LexigraphError):
    """The message says what was found, where, and what would work."""

    status = 422


class TooLargeError(InputError):
    status = 413


class TrainingError(LexigraphError):
    """A training cannot go on; the message becomes the job's error."""
