"""What the commands that open the store all do first."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from joblib import cpu_count
from pydantic import ValidationError
from sqlalchemy.exc import ArgumentError, DBAPIError

from app.logs import configure_logs
from app.settings import settings
from app.store.store import Store
from app.store.upgrade import check_upgraded, upgrade
from models.errors import LexigraphError


@contextmanager
def open_store() -> Iterator[Store]:
    """Give the store as it is. On a fault, exit with a message that says what to put right."""
    try:
        configure_logs(settings().log_level)
        # torch and BLAS count the machine's cores, not a container's quota.
        os.environ.setdefault("OMP_NUM_THREADS", str(cpu_count()))
        yield Store(settings())
    except ValidationError as error:
        sys.exit(
            "\n".join(
                f"LEXIGRAPH_{e['loc'][0]}".upper() + f": {e['msg'].removeprefix('Value error, ')}"
                for e in error.errors()
            )
        )
    except ArgumentError:
        sys.exit(
            "LEXIGRAPH_DATABASE_URL is not a URL such as postgresql://user:password@host/name."
        )
    except DBAPIError as error:
        sys.exit(f"The database cannot be used: {error.orig}")
    except (LexigraphError, OSError) as error:
        sys.exit(str(error))


def prepare(store: Store) -> None:
    """Make the store and the broker ready to serve. Only the embedded store upgrades unasked."""
    if store.settings.database_url:
        check_upgraded(store)
    else:
        upgrade(store)
    if store.settings.broker_url:
        # The embedded service starts sooner without Redis's client.
        from app.broker import Broker
        from app.broker_check import check_broker

        check_broker(Broker(store.settings), store.settings)
