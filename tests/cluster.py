"""Replicas and workers that share Postgres and Redis, and no disk."""

import signal
from contextlib import ExitStack
from itertools import count

import psutil

from app.settings import Settings
from app.store.store import Store
from app.store.tables import Job
from tests.servers import Api, Postgres, Process, Redis, eventually


class Cluster(ExitStack):
    def __init__(self, folder, replicas=2, **settings):
        super().__init__()
        self.folder, self.workers, self._numbers = folder, [], count()
        with ExitStack() as started:
            self.postgres = Postgres()
            started.callback(self.postgres.close)
            self.redis = Redis()
            started.callback(self.redis.close)
            self.settings = settings | {
                "database_url": self.postgres.new_database(),
                "broker_url": self.redis.url,
            }
            migrations = [self.run("migrate") for _ in range(2)]
            for migration in migrations:
                assert migration.popen.wait() == 0, migration.log
            self.replicas = [
                started.enter_context(Api(self._home(), **self.settings)) for _ in range(replicas)
            ]
            self.store = Store(Settings(home=self._home(), **self.settings))
            started.callback(self.keep_workers, 0)
            self.push(started.pop_all())
        self.api = self.replicas[0]

    def run(self, *arguments):
        return Process(self._home(), *arguments, **self.settings)

    def keep_workers(self, wanted):
        self.workers = [worker for worker in self.workers if worker.popen.poll() is None]
        while len(self.workers) > wanted:
            self.workers.pop().stop(signal.SIGKILL)
        while len(self.workers) < wanted:
            self.workers.append(self.run("worker"))

    def await_workers(self):
        eventually(lambda: all("worker started" in worker.log for worker in self.workers))

    def row(self, job_id):
        with self.store.database.read() as session:
            return session.get(Job, job_id)

    def holder(self, job_id, attempt=1):
        """Wait for the worker that makes this attempt at a job."""
        line = f'"job":"{job_id}","kind":"training","attempt":{attempt},'
        return eventually(lambda: next((w for w in self.workers if line in w.log), None))

    def _home(self):
        return self.folder / f"home-{next(self._numbers)}"


def children(process):
    return psutil.Process(process.popen.pid).children(recursive=True)


def gone(processes):
    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(is_gone, processes))
