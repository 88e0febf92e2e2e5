from pathlib import Path

import httpx
import pytest

FOLDER = Path(__file__).parents[2] / "app" / "console"
TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg"}


def test_every_file_is_served_without_a_key_and_under_the_policy(api):
    files = {f"/console/{path.relative_to(FOLDER)}": path for path in FOLDER.rglob("*.*")}
    with httpx.Client(base_url=api.url, headers={"Via": "a proxy"}, trust_env=False) as stranger:
        for address, path in (files | {"/": FOLDER / "index.html"}).items():
            response = stranger.get(address)
            assert response.content == path.read_bytes()
            assert response.headers["Content-Type"].startswith(TYPES[path.suffix])
            policy = response.headers["Content-Security-Policy"]
            assert "default-src 'none'" in policy
            assert "unsafe" not in policy


def test_an_unchanged_file_is_not_sent_again(api):
    tag = api.get("/console/main.js").headers["ETag"]
    assert api.get("/console/main.js", headers={"If-None-Match": tag}).status_code == 304


@pytest.mark.parametrize(
    "path",
    [
        "",
        "parts",
        "none.js",
        "%2e%2e/settings.py",
        "%2Fmain.js",
        "%00",
        pytest.param("x" * 5000, id="long"),
    ],
)
def test_nothing_else_is_served(api, path):
    response = api.get(f"/console/{path}")
    assert response.status_code == 404
    assert response.headers["Content-Type"] == "application/problem+json"
