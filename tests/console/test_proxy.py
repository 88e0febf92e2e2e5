"""The API, /docs and the console behind nginx, and a browser app on another origin."""

from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from lexigraph import Client
from tests.servers import Api, free_port, listening, program
from tests.service.samples import table

pytestmark = pytest.mark.xdist_group("proxy")

SAMPLE = Path(__file__).parents[2] / "examples/nginx.conf"
NGINX = """
daemon off; master_process off; pid pid; error_log stderr; events {}
http {
    access_log off;
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t;
    scgi_temp_path t;
    server {
        listen 127.0.0.1:%d;
        location = /app { default_type text/html; return 200 "<p>Another app"; }
        %s
    }
}
"""
CALL = """async ([url, key]) => {
  const headers = { Authorization: `Bearer ${key}`, "Content-Type": "application/json" };
  const reply = await fetch(url, { method: "POST", headers, body: '{"words": ["a"]}' });
  return [reply.status, reply.headers.has("X-Request-ID")];
}"""


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("proxy"), free_port()
    origin = f"http://127.0.0.1:{port}"
    settings = {"root_path": "lexigraph/", "cors_origins": f"https://a.example, {origin}/"}
    with Api(folder / "home", **settings) as api:
        sample = SAMPLE.read_text().replace(":8000", f":{api.port}")
        (folder / "nginx.conf").write_text(NGINX % (port, sample))
        with listening([program("nginx"), "-e", "stderr", "-p", folder, "-c", "nginx.conf"], port):
            yield SimpleNamespace(api=api, origin=origin, url=f"{origin}/lexigraph")


def test_the_api_works_under_a_prefix(proxy):
    with Client(proxy.url, proxy.api.key) as client:
        assert client.upload(["a line of text"] * 100_000)["rows"] == 100_000
        dataset = client.upload(table())["id"]
    body = {"task": "vectors", "method": "import", "name": "up", "dataset": dataset}
    with httpx.Client(base_url=proxy.origin, headers=proxy.api.headers, trust_env=False) as outside:
        job = outside.post("/lexigraph/v1/admin/jobs", json=body).headers["Location"]
        assert '"succeeded"' in outside.get(f"{job}/events", timeout=120).text


def test_keys_are_checked_whether_or_not_the_proxy_strips_the_prefix(proxy):
    with httpx.Client(trust_env=False) as keyless:
        assert keyless.get(f"{proxy.url}/v1/models").status_code == 401
        for base in (proxy.url, proxy.api.url, f"{proxy.api.url}/lexigraph"):
            for path in ("/v1/admin/keys", "/lexigraph/v1/admin/keys"):
                assert keyless.get(base + path).status_code in (401, 404)
            assert keyless.get(f"{base}/v1/admin/keys", headers=proxy.api.headers).is_success
        assert keyless.get(f"{proxy.api.url}/lexigraph").headers["Location"] == "/lexigraph/"


def test_the_console_and_the_docs_ask_only_under_the_prefix(browser, proxy):
    page, asked = browser.new_page(), []
    page.set_default_timeout(120_000)
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{proxy.url}/#/models")
    page.get_by_role("main").get_by_label("Key", exact=True).fill(proxy.api.key)
    page.keyboard.press("Enter")
    expect(page.get_by_role("main")).to_contain_text("vocabulary-en")
    page.goto(f"{proxy.url}/docs")
    page.get_by_text("/health/live", exact=True).click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"live"')
    page.close()
    assert all(url.startswith((f"{proxy.url}/", "data:", "blob:")) for url in asked)


def test_only_a_listed_origin_may_call_from_a_page(browser, proxy, api):
    page, encode = browser.new_page(), f"{proxy.api.url}/v1/words/encode"
    page.goto(f"{proxy.origin}/app")
    assert page.evaluate(CALL, [encode, proxy.api.key]) == [200, True]
    assert page.evaluate(CALL, [encode, "wrong"]) == [401, True]
    with pytest.raises(Exception, match="Failed to fetch"):
        page.evaluate(CALL, [f"{api.url}/v1/words/encode", api.key])
    page.close()
    preflight = {"Origin": "https://b.example", "Access-Control-Request-Method": "POST"}
    assert "Access-Control-Allow-Origin" not in proxy.api.options(encode, headers=preflight).headers
