"""The loaded models. Asking for one that is here touches neither the database nor a lock."""

import asyncio
import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from app.logs import log
from app.monitoring import MODEL_LOADS
from app.store.versions import Versions
from models.choice import ANY_LANGUAGE, Versioned
from models.errors import LexigraphError
from models.names import split_reference
from models.starters.catalogue import cards


@dataclass(eq=False)
class _Entry:
    versioned: Versioned[Any]
    size: int
    base: "_Entry | None"
    used: float = field(default_factory=time.monotonic)


class ModelCache:
    def __init__(self, versions: Versions, max_bytes: int) -> None:
        self._versions, self._max_bytes = versions, max_bytes
        self._loaded: dict[str, _Entry] = {}
        # By the reference as callers write it.
        self._asked: dict[str, _Entry] = {}
        self._starters: dict[str, dict[str, Versioned[Any]]] = {}
        self._finding: dict[str, asyncio.Future[_Entry]] = {}
        self._loading: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._changing, self._refreshing = threading.Lock(), threading.Lock()

    def load_starters(self) -> None:
        starters: dict[str, dict[str, Versioned[Any]]] = {}
        for card in cards().values():
            entry = self._asked.get(card.name) or self._find(card.name)
            starters.setdefault(card.task, {})[card.language or ANY_LANGUAGE] = entry.versioned
        self._starters = starters

    def starters(self, task: str) -> dict[str, Versioned[Any]]:
        """Give a task's starters by language."""
        return self._starters.get(task, {})

    def is_starter(self, name: str) -> bool:
        return name in cards()

    async def get(self, reference: str) -> Versioned[Any]:
        entry = self._asked.get(reference) or self._loaded.get(reference)
        if entry is None:
            if reference not in self._finding:
                finding = asyncio.ensure_future(asyncio.to_thread(self._find, reference))
                finding.add_done_callback(lambda _: self._finding.pop(reference))
                self._finding[reference] = finding
            entry = await asyncio.shield(self._finding[reference])
        entry.used = time.monotonic()
        return entry.versioned

    def refresh(self) -> None:
        """Follow moved aliases, loading the new version first, and drop what was deleted."""
        with self._refreshing:
            asked, loaded = self._asked.copy(), self._loaded.copy()
            current = self._versions.current({split_reference(known)[0] for known in loaded})
            for reference, entry in asked.items():
                target = current.get(split_reference(reference))
                if target is None:
                    self._asked.pop(reference, None)
                elif target != entry.versioned.reference:
                    self._follow(reference)
            with self._changing:
                for reference, entry in loaded.items():
                    if split_reference(reference) not in current:
                        self._drop(entry)
            self.load_starters()

    def _follow(self, reference: str) -> None:
        try:
            self._find(reference)
        except LexigraphError as error:
            log.error("the old version goes on answering", model=reference, exc_info=error)

    def _find(self, reference: str) -> _Entry:
        version = self._versions.resolve(reference)
        with self._loading[version.reference]:
            entry = self._loaded.get(version.reference)
            if entry is None:
                base = self._find(version.vectors) if version.vectors else None
                model = self._versions.load(version, base.versioned.model if base else None)
                entry = _Entry(
                    Versioned(version.reference, version.task, model), version.size, base
                )
                MODEL_LOADS.inc()
            with self._changing:
                self._loaded[version.reference] = self._asked[reference] = entry
                self._make_room(entry)
        return entry

    def _make_room(self, newest: _Entry) -> None:
        while True:
            own = [
                entry
                for reference, entry in self._loaded.items()
                if not self.is_starter(split_reference(reference)[0])
            ]
            # Dropping a model's base would free nothing.
            kept = {newest, *(entry.base for entry in own)}
            spare = [entry for entry in own if entry not in kept]
            if not spare or sum(entry.size for entry in own) <= self._max_bytes:
                return
            self._drop(min(spare, key=lambda entry: entry.used))

    def _drop(self, entry: _Entry) -> None:
        self._loaded.pop(entry.versioned.reference, None)
        for reference, known in self._asked.copy().items():
            if known is entry:
                self._asked.pop(reference, None)
