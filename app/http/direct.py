"""The short way to an inference route.

FastAPI's routing and dependency solving cost more than most answers do. An endpoint that takes
just `(body, context)` is therefore called from here; FastAPI still documents it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import get_type_hints

from fastapi import APIRouter, Request
from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.types import ASGIApp, Receive, Scope, Send

from app.http.bodies import read_body
from app.logs import log
from app.routes.context import Call
from app.service import Service


@dataclass(frozen=True)
class DirectRoute:
    route: APIRoute
    schema: type[BaseModel]

    async def warm_up(self, service: Service) -> None:
        """Answer the documented examples, so that no caller waits for a kernel to compile."""
        extra = self.schema.model_config.get("json_schema_extra")
        examples = extra.get("examples") if isinstance(extra, dict) else None
        for example in examples if isinstance(examples, list) else ():
            try:
                body = self.schema.model_validate(example)
                await self.route.endpoint(body=body, context=Call(service, keyed=False))
            except Exception as error:
                # A limit set below an example's size is no reason not to start.
                log.warning("example refused", route=self.route.path, exc_info=error)


def direct_routes(routers: Iterable[APIRouter]) -> Iterator[DirectRoute]:
    for router in routers:
        for route in router.routes:
            if isinstance(route, APIRoute) and route.methods == {"POST"}:
                parameters = get_type_hints(route.endpoint)
                if parameters.keys() == {"body", "context", "return"}:
                    yield DirectRoute(route, parameters["body"])


class Direct:
    def __init__(self, app: ASGIApp, service: Service, routes: Iterable[DirectRoute]) -> None:
        self._app, self._service = app, service
        self._routes = {("POST", direct.route.path): direct for direct in routes}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        direct = self._routes.get((scope.get("method", ""), scope.get("path", "")))
        if direct is None:
            return await self._app(scope, receive, send)
        scope["route"] = direct.route
        body = read_body(await Request(scope, receive).body(), direct.schema)
        context = Call(self._service, scope["state"]["caller"] is not None)
        response = await direct.route.endpoint(body=body, context=context)
        return await response(scope, receive, send)
