"""All that one API process holds, and the periodic tasks that keep it current."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from joblib import cpu_count

from app.broker import Broker
from app.logs import log
from app.serving.batcher import DynamicBatcher
from app.serving.keyring import Keyring
from app.serving.model_cache import ModelCache
from app.serving.scheduler import Scheduler
from app.settings import Settings
from app.store.database import OUTAGES
from app.store.store import CLEANINGS_PER_PERIOD, Store

_REFRESH_SECONDS = 0.5


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store(settings)
        self.broker = Broker(settings)
        self.keyring = Keyring(self.store.keys, settings)
        self.models = ModelCache(self.store.versions, settings.model_cache_bytes)
        # joblib's count respects a container's CPU quota.
        self.scheduler = Scheduler(settings, cpu_count())
        self.batcher = DynamicBatcher()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self.models.load_starters()
        between_cleanings = self.settings.cleanup_seconds / CLEANINGS_PER_PERIOD
        periodic = [
            asyncio.create_task(_repeat(self.store.database.probe, _REFRESH_SECONDS)),
            asyncio.create_task(_repeat(self.models.refresh, _REFRESH_SECONDS)),
            asyncio.create_task(_repeat(self.keyring.refresh, _REFRESH_SECONDS)),
            asyncio.create_task(_repeat(self.store.clean, between_cleanings)),
        ]
        yield
        for task in periodic:
            task.cancel()
        self.broker.close()


async def _repeat(function: Callable[[], None], seconds: float) -> None:
    failing = False
    while True:
        try:
            await asyncio.to_thread(function)
            failing = False
        except Exception as error:
            if not failing:
                event = (
                    "database unreachable" if isinstance(error, OUTAGES) else "periodic task failed"
                )
                log.error(event, exc_info=error)
            failing = True
        await asyncio.sleep(seconds)
