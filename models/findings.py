"""A bound on the edits or spans of one reply, each some twenty times as long as its word."""

from typing import Any

from pydantic import PrivateAttr

from models.errors import TooLargeError
from models.schemas import ModelRequest, Texts

_FREE_FINDINGS = 300_000
# Learners misspell, and reviewers judge, about one word in fifty characters.
_CHARACTERS_PER_FINDING = 40


class FindingsRequest(ModelRequest):
    texts: Texts
    # The allowance, then what each part took. The copies that are a request's parts share it.
    _ledger: list[int] = PrivateAttr()

    def model_post_init(self, context: Any) -> None:
        self._ledger = [_FREE_FINDINGS + sum(map(len, self.texts)) // _CHARACTERS_PER_FINDING]

    def count_findings(self, count: int, name: str) -> None:
        self._ledger.append(-count)
        if sum(self._ledger) < 0:
            raise TooLargeError(
                f"texts: the reply would list more than {self._ledger[0]:,} {name}. "
                "Send fewer texts at a time."
            )
