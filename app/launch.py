"""What `serve`, `worker` and `migrate` all do first."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from joblib import cpu_count
from pydantic import ValidationError
from sqlalchemy.exc import ArgumentError, DBAPIError

import models
from app.logs import configure_logs
from app.settings import settings
from app.store.store import Store
from app.store.upgrade import check_upgraded, upgrade
from models.errors import LexigraphError


@contextmanager
def open_store(migrating: bool) -> Iterator[Store]:
    """Give a store that is ready, or exit with a message that says what to put right."""
    try:
        configure_logs(settings().log_level)
        # torch and BLAS count the machine's cores, not a container's quota.
        os.environ.setdefault("OMP_NUM_THREADS", str(cpu_count()))
        if not _is_writable(Path(models.__file__).with_name("__pycache__")):
            os.environ.setdefault("NUMBA_CACHE_DIR", str(settings().home / "kernels"))
        store = Store(settings())
        if migrating or not settings().database_url:
            upgrade(store)
        else:
            check_upgraded(store)
        yield store
    except ValidationError as error:
        sys.exit(
            "\n".join(f"LEXIGRAPH_{e['loc'][0]}".upper() + f": {e['msg']}" for e in error.errors())
        )
    except ArgumentError:
        sys.exit(
            "LEXIGRAPH_DATABASE_URL is not a URL such as postgresql://user:password@host/name."
        )
    except DBAPIError as error:
        sys.exit(f"The database cannot be used: {error.orig}")
    except (LexigraphError, OSError) as error:
        sys.exit(str(error))


def _is_writable(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(exist_ok=True)
        return os.access(folder, os.W_OK)
    return False
