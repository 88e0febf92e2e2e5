"""The store's parts, opened together."""

import tempfile

from app.settings import Settings
from app.store.blobs import Blobs
from app.store.database import Database
from app.store.datasets import Datasets
from app.store.jobs import Jobs
from app.store.keys import Keys
from app.store.leases import Leases
from app.store.scratch import Scratch
from app.store.versions import Versions

CLEANINGS_PER_PERIOD = 4


class Store:
    def __init__(self, settings: Settings) -> None:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.settings = settings
        self.database = Database(settings)
        self._scratch = Scratch(settings.home / "scratch")
        self.blobs = Blobs(self.database, settings.home, self._scratch)
        self.datasets = Datasets(self.database, self.blobs, settings.shard_bytes)
        self.versions = Versions(self.database, self.blobs)
        self.jobs = Jobs(self.database)
        self.leases = Leases(self.database, self.versions, settings.lease_seconds)
        self.keys = Keys(self.database)

    def hold_temporary_files(self) -> None:
        """Have this process, libraries included, keep them where `clean` finds them."""
        tempfile.tempdir = str(self._scratch.folder)

    def clean(self) -> None:
        """Remove what was deleted or abandoned, early enough that none outlasts the period."""
        self._scratch.remove_abandoned()
        self.blobs.clean(self.settings.cleanup_seconds * (1 - 1 / CLEANINGS_PER_PERIOD))
        self.database.empty_log()
