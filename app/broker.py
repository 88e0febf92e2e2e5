"""Celery, as the API and the workers both see it.

A message only says "look at the jobs". The table is the truth, so one that is lost or delivered
twice does no harm.
"""

import os
import ssl
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from celery import Celery
from filelock import FileLock
from kombu.transport import sqlalchemy as file_transport

from app.logs import log
from app.settings import Settings
from app.store.jobs import CPU, GPU

TASK_NAME = "lexigraph.look_at_job"
REDIS_TIMEOUTS: dict[str, Any] = {"socket_connect_timeout": 2, "socket_timeout": 10}


class Broker:
    def __init__(self, settings: Settings) -> None:
        # Celery puts these above its configuration, and they would be another project's.
        for name in ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND"):
            os.environ.pop(f"CELERY_{name}", None)
        path = settings.home / "broker.db"
        self.celery = Celery("lexigraph", set_as_current=False, fixups=[])
        self.celery.conf.update(
            broker_url=settings.broker_url or f"sqla+sqlite:///{path}",
            broker_connection_max_retries=None,
            task_ignore_result=True,
            task_acks_late=True,
            task_default_queue=CPU,
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            worker_cancel_long_running_tasks_on_connection_loss=False,
        )
        if settings.broker_url:
            self.celery.conf.broker_transport_options = {
                "global_keyprefix": "lexigraph:",
                "master_name": settings.broker_master,
                **REDIS_TIMEOUTS,
            }
            # Left to itself, kombu accepts any certificate.
            if settings.broker_url.startswith("rediss:") and "ssl_" not in settings.broker_url:
                self.celery.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
        else:
            # This transport hands its options to SQLAlchemy, so the interval cannot be one.
            file_transport.Transport.polling_interval = 0.1
            # It also makes its tables and queues on first use, with no guard against a race.
            with FileLock(f"{path}.lock"), self.celery.connection_for_write() as connection:
                for queue in (CPU, GPU):
                    connection.default_channel.queue_declare(queue)
        self._sender = ThreadPoolExecutor(1, "broker")

    def wake(self, job_id: str, queue: str | None, workers: int = 1) -> None:
        """Tell workers of a job, without making the caller wait for a broker that is down."""
        self._sender.submit(self._send, job_id, queue or CPU, workers)

    def forget_delivered(self) -> None:
        """The file transport only hides a delivered message, and reads past it at every poll."""
        with self.celery.connection_for_write() as connection:
            if isinstance(connection.transport, file_transport.Transport):
                channel = connection.default_channel
                with channel.session as session:
                    session.query(channel.message_cls).filter_by(visible=False).delete()
                    session.commit()

    def close(self) -> None:
        self._sender.shutdown()

    def _send(self, job_id: str, queue: str, copies: int) -> None:
        try:
            with self.celery.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
                for _ in range(copies):
                    self.celery.send_task(
                        TASK_NAME, [job_id], queue=queue, connection=connection, retry=False
                    )
        except Exception as error:
            log.warning("broker unreachable", job=job_id, cause=type(error).__name__)
