"""The loaded models. Asking for one that is here touches neither the database nor a lock."""

import asyncio
import threading
import time
from collections import defaultdict
from contextvars import Context
from dataclasses import dataclass, field
from typing import Any

from app.logs import log
from app.monitoring import MODEL_LOADS
from app.serving.memory import deep_size
from app.store.starters import by_language
from app.store.tables import Version
from app.store.versions import Versions
from models.cancellation import Overrun
from models.choice import ANY_LANGUAGE, NO_STARTERS, LazyStarters, Versioned
from models.errors import LexigraphError
from models.names import split_reference
from models.registry import TASKS


@dataclass(eq=False)
class _Entry:
    versioned: Versioned[Any]
    # Bytes of memory. Starters stay loaded and count as 0.
    size: int
    # The model that it was built on.
    base: "_Entry | None"
    used: float = field(default_factory=time.monotonic)


class ModelCache:
    def __init__(self, versions: Versions, max_bytes: int) -> None:
        self._versions, self._max_bytes = versions, max_bytes
        # By "name@3".
        self._loaded: dict[str, _Entry] = {}
        # By the reference as callers write it, such as "name" or "name@alias".
        self._requested: dict[str, _Entry] = {}
        # By name. With these at hand, a starter can be loaded while the database is down.
        self._starter_defaults: dict[str, Version] = {}
        self._starters: dict[str, LazyStarters] = {}
        self._finding: dict[str, asyncio.Future[_Entry]] = {}
        self._loading: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._changing, self._refreshing = threading.Lock(), threading.Lock()

    def load_starters(self) -> None:
        """Load the starters that serve any language. The others wait for their first use."""
        self.refresh()
        for task in TASKS:
            if name := by_language(task, self._starter_defaults).get(ANY_LANGUAGE):
                self._find(name)

    def starters(self, task: str) -> LazyStarters:
        """Give a task's starters by language.

        On the event loop, looking up one that is not loaded raises Overrun: repeat it in a thread.
        """
        return self._starters.get(task, NO_STARTERS)

    def is_starter(self, name: str) -> bool:
        return name in self._starter_defaults

    async def get(self, reference: str) -> Versioned[Any]:
        entry = self._requested.get(reference) or self._loaded.get(reference)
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
            self._starter_defaults = self._versions.starter_defaults()
            requested, loaded = self._requested.copy(), self._loaded.copy()
            current = self._versions.current({split_reference(known)[0] for known in loaded})
            for reference, entry in requested.items():
                target = current.get(split_reference(reference))
                if target is None:
                    self._requested.pop(reference, None)
                elif target != entry.versioned.reference:
                    self._follow(reference)
            with self._changing:
                for reference, entry in loaded.items():
                    if split_reference(reference) not in current:
                        self._drop(entry)
            self._starters = {task: self._lazy_starters(task) for task in TASKS}

    def _lazy_starters(self, task: str) -> LazyStarters:
        defaults = self._starter_defaults
        names = by_language(task, defaults)
        references = {language: defaults[name].reference for language, name in names.items()}
        return LazyStarters(references, self._starter)

    def _starter(self, reference: str) -> Versioned[Any]:
        name, _ = split_reference(reference)
        entry = self._requested.get(name)
        if entry is None and _on_event_loop():
            raise Overrun
        return (entry or self._find(name)).versioned

    def _follow(self, reference: str) -> None:
        try:
            self._find(reference)
        except LexigraphError as error:
            log.error("the old version goes on answering", model=reference, exc_info=error)

    def _find(self, reference: str) -> _Entry:
        version = self._starter_defaults.get(reference) or self._versions.resolve(reference)
        with self._loading[version.reference]:
            # In an empty context, so that cancelling one request stops no load that others await.
            entry = self._loaded.get(version.reference) or Context().run(self._load, version)
            with self._changing:
                self._loaded[version.reference] = self._requested[reference] = entry
                self._evict(keeping=entry)
        return entry

    def _load(self, version: Version) -> _Entry:
        base = None
        if version.vectors:
            base = self._loaded.get(version.vectors) or self._find(version.vectors)
        pinned = base.versioned if base else None
        shared = pinned.model if pinned else None
        model = self._versions.load(version, shared)
        MODEL_LOADS.inc()
        # The stored size is the floor, since memory that a Rust or C library holds is not seen.
        size = 0 if self.is_starter(version.name) else max(deep_size(model, shared), version.size)
        return _Entry(Versioned(version.reference, version.task, model, pinned), size, base)

    def _evict(self, keeping: _Entry) -> None:
        """Drop users' models, least recently used first, until the rest fit."""
        while True:
            counted = [entry for entry in self._loaded.values() if entry.size]
            # Dropping a model's base would free nothing.
            kept = {keeping, *(entry.base for entry in counted)}
            spare = [entry for entry in counted if entry not in kept]
            if not spare or sum(entry.size for entry in counted) <= self._max_bytes:
                return
            self._drop(min(spare, key=lambda entry: entry.used))

    def _drop(self, entry: _Entry) -> None:
        self._loaded.pop(entry.versioned.reference, None)
        for reference, known in self._requested.copy().items():
            if known is entry:
                self._requested.pop(reference, None)


def _on_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
