"""The store's parts, opened together."""

from app.settings import Settings
from app.store.blobs import Blobs
from app.store.database import Database
from app.store.datasets import Datasets
from app.store.jobs import Jobs
from app.store.keys import Keys
from app.store.leases import Leases
from app.store.versions import Versions


class Store:
    def __init__(self, settings: Settings) -> None:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.settings = settings
        self.database = Database(settings)
        self.blobs = Blobs(self.database, settings.home)
        self.datasets = Datasets(self.database, self.blobs, settings.shard_bytes)
        self.versions = Versions(self.database, self.blobs)
        self.jobs = Jobs(self.database)
        self.leases = Leases(self.database, self.versions, settings.lease_seconds)
        self.keys = Keys(self.database)
