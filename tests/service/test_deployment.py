"""docker-compose.yml, as the Compose client reads it, run as plain processes."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import orjson
import pytest

from tests.servers import Process, Redis, eventually, free_port
from tests.service.samples import table

ROOT = Path(__file__).parents[2]
SECRETS = {"POSTGRES_PASSWORD": "one", "REDIS_PASSWORD": "two", "LEXIGRAPH_ADMIN_KEY": "three"}


def configuration(secrets, folder):
    client = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    command = [*client, "--profile", "gpu", "config", "--format", "json"]
    environment = {name: os.environ[name] for name in ("PATH", "HOME")} | secrets
    shutil.copy(ROOT / "docker-compose.yml", folder)
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compose")
    return orjson.loads(configuration(SECRETS, folder).stdout)["services"]


@pytest.mark.parametrize("left_out", SECRETS)
def test_no_secret_has_a_default(left_out, tmp_path):
    refused = configuration({name: SECRETS[name] for name in SECRETS if name != left_out}, tmp_path)
    assert refused.returncode
    assert left_out in refused.stderr


def test_only_the_api_is_published_and_all_that_stays_up_is_checked(services):
    assert [name for name in services if "ports" in services[name]] == ["api"]
    assert [name for name in services if "healthcheck" not in services[name]] == ["migrate"]
    assert services["gpu-worker"]["profiles"] == ["gpu"]
    assert services["api"]["ports"][0]["host_ip"] == "127.0.0.1"


def test_settings_in_the_env_file_reach_the_containers_which_share_their_caches(tmp_path):
    given = {"HF_TOKEN": "hf", "LEXIGRAPH_MAX_BATCH_TEXTS": "5", "LEXIGRAPH_BIND": "0.0.0.0"}
    (tmp_path / ".env").write_text("".join(f"{k}={v}\n" for k, v in (SECRETS | given).items()))
    services = orjson.loads(configuration({}, tmp_path).stdout)["services"]
    caches = re.findall(r"(?:NUMBA_CACHE_DIR|HF_HOME)=(\S+)/", (ROOT / "Dockerfile").read_text())
    for name in ("api", "worker", "gpu-worker", "migrate"):
        assert given.items() <= services[name]["environment"].items()
        assert bool(services[name]["environment"]["LEXIGRAPH_ADMIN_KEY"]) == (name == "api")
        assert caches == [services[name]["volumes"][0]["target"]] * 2
    assert services["api"]["ports"][0]["host_ip"] == "0.0.0.0"


def test_its_commands_and_health_checks_work(services, postgres, tmp_path):
    port, redis = str(free_port()), Redis()
    redis.client.config_set("requirepass", SECRETS["REDIS_PASSWORD"])
    database = postgres.new_database()

    def local(word):
        """Loopback stands in for the containers' network."""
        if word.startswith("postgresql://"):
            return urlsplit(database)._replace(scheme=urlsplit(word).scheme).geturl()
        return word.replace("redis:6379", f"127.0.0.1:{redis.port}").replace("8000", port)

    def start(name):
        program, *arguments = map(local, services[name]["command"])
        assert program == "lexigraph"
        settings = {
            variable.removeprefix("LEXIGRAPH_").lower(): local(value)
            for variable, value in services[name]["environment"].items()
        }
        process = Process(tmp_path / name, *arguments, **settings)
        stack.callback(process.stop, signal.SIGKILL)
        return process

    def healthy(name, process):
        assert process.popen.poll() is None, process.log
        kind, *command = (
            local(w).replace("$$", "$") for w in services[name]["healthcheck"]["test"]
        )
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        environment = process.environment | {"PATH": path, "no_proxy": "*"}
        ran = subprocess.run(
            command, shell=kind == "CMD-SHELL", env=environment, capture_output=True
        )
        return ran.returncode == 0

    with ExitStack() as stack:
        stack.callback(redis.close)
        assert start("migrate").popen.wait() == 0
        running = {name: start(name) for name in ("api", "worker")}
        eventually(lambda: all(healthy(*pair) for pair in running.items()), 600)
        api = stack.enter_context(
            httpx.Client(base_url=f"http://localhost:{port}", trust_env=False)
        )
        assert api.post("/v1/words/encode", json={"words": []}).status_code == 401
        api.headers["Authorization"] = f"Bearer {SECRETS['LEXIGRAPH_ADMIN_KEY']}"
        files = {"file": ("up.jsonl", b"\n".join(map(orjson.dumps, table())))}
        dataset = api.post("/v1/admin/datasets", files=files).json()["id"]
        body = {"task": "vectors", "method": "import", "name": "up", "dataset": dataset}
        job = api.post("/v1/admin/jobs", json=body).headers["Location"]
        eventually(lambda: api.get(job).json()["status"] == "succeeded")
