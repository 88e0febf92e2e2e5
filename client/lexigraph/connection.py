"""HTTP to one server: kept-alive connections, retries, and problems raised as errors."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import orjson
import urllib3

from lexigraph.address import find_key, find_url, is_loopback
from lexigraph.errors import ApiError, UnreachableError
from lexigraph.files import Form, replacing

_CONNECT_SECONDS = 10
_POOL_SIZE = 32


class Connection:
    def __init__(self, url: str | None, key: str | None, timeout: float, retries: int) -> None:
        self.url = find_url(url)
        key = find_key(key, self.url)
        self._headers = {"Content-Type": "application/json"}
        if key:
            self._headers["Authorization"] = f"Bearer {key}"
        self._pool = _pool(self.url, urllib3.Timeout(connect=_CONNECT_SECONDS, read=timeout))
        self._retry = urllib3.Retry(
            total=retries,
            connect=0,
            read=1,
            other=0,
            allowed_methods=None,
            status_forcelist=(429, 503),
            backoff_factor=0.25,
            backoff_jitter=0.25,
            retry_after_max=60,
            raise_on_status=False,
        )
        # After a lost reply the server may have done the work, so only refusals are retried.
        self._retry_refusals = self._retry.new(read=0)

    def close(self) -> None:
        self._pool.clear()

    def call(
        self,
        method: str,
        route: str,
        body: Mapping[str, Any] | None = None,
        *,
        headers: Mapping[str, str] | None = None,
        idempotent: bool = True,
    ) -> Any:
        """Send JSON, less the fields that are None, and return the reply's JSON."""
        with self._send(method, route, _to_json(body), headers, idempotent) as reply:
            return self._from_json(reply)

    def get(self, route: str, **query: Any) -> Any:
        return self.call("GET", _with_query(route, query))

    def read(self, route: str, body: Mapping[str, Any] | None = None, **query: Any) -> bytes:
        """A reply that is not JSON."""
        method = "GET" if body is None else "POST"
        with self._send(method, _with_query(route, query), _to_json(body)) as reply:
            return reply.data

    def upload(self, route: str, path: Path, **fields: str | None) -> Any:
        form = Form(path, _given(fields))
        with self._send("POST", route, form, form.headers, idempotent=False) as reply:
            return self._from_json(reply)

    def download(self, route: str, path: Path, **query: Any) -> Path:
        with replacing(path) as file, self._send("GET", _with_query(route, query)) as reply:
            shutil.copyfileobj(reply, file)
        return path

    @contextmanager
    def _send(
        self,
        method: str,
        route: str,
        content: bytes | Iterable[bytes] | None = None,
        headers: Mapping[str, str] | None = None,
        idempotent: bool = True,
    ) -> Iterator[urllib3.BaseHTTPResponse]:
        try:
            with self._pool.urlopen(
                method,
                self.url + route,
                body=content,
                headers={**self._headers, **(headers or {})},
                retries=self._retry if idempotent else self._retry_refusals,
                redirect=False,
                preload_content=False,
            ) as reply:
                if reply.status >= 300:
                    raise ApiError(reply.status, self._problem(reply))
                yield reply
        except urllib3.exceptions.HTTPError as error:
            raise self._unreachable(getattr(error, "reason", None) or error) from error

    def _from_json(self, reply: urllib3.BaseHTTPResponse) -> Any:
        try:
            return orjson.loads(reply.data or b"null")
        except orjson.JSONDecodeError:
            raise UnreachableError(
                f"What answers at {self.url} is not Lexigraph: its reply is not JSON."
            ) from None

    def _problem(self, reply: urllib3.BaseHTTPResponse) -> dict[str, Any]:
        if "json" in reply.headers.get("Content-Type", ""):
            problem = self._from_json(reply)
            if isinstance(problem, dict):
                return problem
        # A proxy's page, or a redirect, which the key must not follow.
        target = f", pointing to {where}" if (where := reply.get_redirect_location()) else ""
        return {"detail": f"{self.url} answered {reply.status} {reply.reason}{target}."}

    def _unreachable(self, cause: Exception) -> UnreachableError:
        if isinstance(cause, urllib3.exceptions.NewConnectionError):
            return UnreachableError(
                f"No server answers at {self.url}. Start one with `lexigraph serve`, or give "
                "another's address with --url or LEXIGRAPH_URL."
            )
        return UnreachableError(f"No whole reply came from {self.url}: {cause}")


def _pool(url: str, timeout: urllib3.Timeout) -> urllib3.PoolManager:
    options: dict[str, Any] = {"timeout": timeout, "maxsize": _POOL_SIZE}
    if not is_loopback(url):
        from urllib.request import getproxies, proxy_bypass

        parts = urlsplit(url)
        if (proxy := getproxies().get(parts.scheme)) and not proxy_bypass(parts.netloc):
            login = urllib3.util.parse_url(proxy).auth_decoded_joined
            headers = urllib3.make_headers(proxy_basic_auth=login)
            return urllib3.ProxyManager(proxy, proxy_headers=headers, **options)
    return urllib3.PoolManager(**options)


def _given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _with_query(route: str, query: Mapping[str, Any]) -> str:
    return f"{route}?{urlencode(given)}" if (given := _given(query)) else route


def _to_json(body: Mapping[str, Any] | None) -> bytes | None:
    if body is None:
        return None
    try:
        # What orjson does not know is a sequence of some kind: a Series, a slice of an array.
        return orjson.dumps(_given(body), default=list, option=orjson.OPT_SERIALIZE_NUMPY)
    except orjson.JSONEncodeError as error:
        raise ValueError(f"The request cannot be written as JSON: {error}") from None
