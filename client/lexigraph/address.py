"""Where the server is, and which key goes to it."""

import os
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_data_path

DEFAULT_URL = "http://127.0.0.1:8000"


def find_url(url: str | None) -> str:
    url = (url or os.environ.get("LEXIGRAPH_URL") or DEFAULT_URL).strip()
    parts = urlsplit(url if "://" in url else f"http://{url}")
    plain = not (parts.query or parts.fragment or "@" in parts.netloc or "\\" in url)
    if parts.scheme not in ("http", "https") or not parts.hostname or not plain:
        raise ValueError(
            f"The server's URL must look like {DEFAULT_URL} or https://example.org/lexigraph, "
            "with no user name or query."
        )
    # OpenAI's clients are given the URL with /v1, and it gets copied from there.
    return parts.geturl().rstrip("/").removesuffix("/v1")


def find_key(key: str | None, url: str) -> str | None:
    key = key or os.environ.get("LEXIGRAPH_KEY") or os.environ.get("LEXIGRAPH_ADMIN_KEY")
    # The home's key belongs to this machine's server, and no other may see it.
    if not key and is_loopback(url):
        home = Path(os.environ.get("LEXIGRAPH_HOME") or user_data_path("lexigraph"))
        try:
            key = (home.expanduser() / "admin.key").read_text()
        except OSError:
            return None
    key = (key or "").strip()
    # The HTTP library's own message would print the key.
    if not (key.isascii() and key.isprintable()):
        raise ValueError("The key holds a line break or a character that is not ASCII.")
    return key or None


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
