"""The way around FastAPI's routing, which costs more than most answers do."""

from fastapi import APIRouter, Request
from starlette.types import ASGIApp, Receive, Scope, Send

from app.http.prefix import route_path
from app.routes.operations import FastRoute


class FastPath:
    def __init__(self, app: ASGIApp, router: APIRouter) -> None:
        self._app = app
        # Only FastAPI can run a dependency, which may be what guards its route.
        self._routes = {
            (method, route.path): route
            for route in router.routes
            if isinstance(route, FastRoute) and not route.dependencies
            for method in route.methods or ()
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route = self._routes.get((scope.get("method", ""), route_path(scope)))
        if route is None:
            return await self._app(scope, receive, send)
        scope["route"] = route
        response = await route.endpoint(Request(scope, receive))
        return await response(scope, receive, send)
