"""The API, assembled."""

import gc
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.metadata import version
from pkgutil import walk_packages

from fastapi import APIRouter, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from threadpoolctl import threadpool_limits

from app import routes
from app.http import document, problems
from app.http.fast_path import FastPath
from app.http.gate import Gate
from app.http.observer import Observer
from app.http.prefix import PathPrefix
from app.logs import configure_logs, log
from app.routes.operations import add_operation, warm_up
from app.server import on_stop_signal, stop_with_supervisor
from app.service import Service
from app.settings import settings
from models.operations import OPERATIONS

_EXPOSED_HEADERS = (
    "Content-Disposition",
    "Lexigraph-Model",
    "Location",
    "Retry-After",
    "X-Request-ID",
)


def create_app(on_loopback: bool = False) -> FastAPI:
    configure_logs(settings().log_level)
    stop_with_supervisor()
    service = Service(settings())
    service.store.hold_temporary_files()

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        async with service.running():
            await warm_up(service)
            on_stop_signal(service.scheduler.stop)
            _tune_process()
            log.info("ready")
            yield

    app = FastAPIOffline(
        title="Lexigraph",
        version=version("lexigraph"),
        redoc_url=None,
        lifespan=lifespan,
        redirect_slashes=False,
        strict_content_type=False,
        # Its records hold exceptions' messages, which may quote a user's text.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers=dict.fromkeys((HTTPException, RequestValidationError), problems.handle),
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
    )
    app.state.service = service
    for operation in OPERATIONS.values():
        add_operation(app, operation)
    for router in _routers():
        app.include_router(router)
    document.complete(app.openapi())
    # The last added is the outermost, so the fast path lies within all the others.
    app.add_middleware(FastPath, router=app.router)
    app.add_middleware(Gate, service=service, on_loopback=on_loopback)
    app.add_middleware(Observer)
    if settings().cors_origins:
        # Outside the gate, since a preflight has no key, and a page must be able to read a refusal.
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings().cors_origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=_EXPOSED_HEADERS,
        )
    if settings().root_path:
        app.add_middleware(PathPrefix, prefix=settings().root_path)
    return app


def create_loopback_app() -> FastAPI:
    """The API where only this machine can reach it, so that starters need no key."""
    return create_app(on_loopback=True)


def _routers() -> list[APIRouter]:
    found = walk_packages(routes.__path__, f"{routes.__name__}.")
    modules = [import_module(module.name) for module in found]
    modules.sort(key=lambda module: ".admin." in module.__name__)
    return [module.router for module in modules if hasattr(module, "router")]


def _tune_process() -> None:
    # Requests are what runs side by side; BLAS's own threads would only spin against them.
    threadpool_limits(1, "blas")
    # The event loop gives up the GIL several times a request, and waits this long to get it back.
    sys.setswitchinterval(0.0005)
    # Spares full collections a walk over everything that start-up made.
    gc.freeze()
    gc.set_threshold(100_000)
