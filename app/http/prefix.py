"""Serving under a proxy's path prefix, whether or not the proxy strips it."""

from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send


class PathPrefix:
    """As ASGI has it, `path` then always begins with `root_path`."""

    def __init__(self, app: ASGIApp, prefix: str) -> None:
        self._app, self._prefix = app, prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            if scope["path"] == self._prefix:
                # The console's links are relative to the slash.
                return await RedirectResponse(f"{self._prefix}/")(scope, receive, send)
            scope["root_path"] = self._prefix
            if not scope["path"].startswith(f"{self._prefix}/"):
                scope["path"] = self._prefix + scope["path"]
        return await self._app(scope, receive, send)


def route_path(scope: Scope) -> str:
    """Give the path that routes are matched against, and so the one to guard."""
    return str(scope.get("path", "").removeprefix(scope.get("root_path", "")))
