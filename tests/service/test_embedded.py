"""`lexigraph serve` with nothing else set up."""

import re
import signal
import stat
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.cluster import children, gone
from tests.servers import Api, Process, eventually
from tests.service.samples import submit_brief, train_quick


def test_a_killed_service_resumes_its_jobs_and_a_second_start_is_safe(tmp_path):
    home = tmp_path / "home"
    with Api(home, lease_seconds=2, admin_key="") as first:
        key = (home / "admin.key").read_text().strip()
        first.headers["Authorization"] = f"Bearer {key}"
        job_id = submit_brief(first)
        eventually(lambda: first.job(job_id)["live"])
        orphans = children(first.process)
        first.process.stop(signal.SIGKILL)
        eventually(lambda: gone(orphans))
    for private in ("admin.key", "lexigraph.db"):
        assert stat.S_IMODE((home / private).stat().st_mode) == 0o600

    twins = [Api(home, *arguments, lease_seconds=3) for arguments in ((), ("--workers", 2))]
    with twins[0] as second, twins[1] as third:
        job = second.wait(job_id)
        assert (job["status"], job["attempts"], job["model"][-2:]) == ("succeeded", 2, "@1")
        assert train_quick(third)["attempts"] == 1

        # Each request has a connection of its own, so both of its processes answer some.
        with ThreadPoolExecutor(8) as pool:
            url = f"{third.url}/health/live"
            list(pool.map(lambda _: httpx.get(url, trust_env=False, verify=False), range(40)))
        counted = r'lexigraph_requests_total{method="GET",route="/health/live",status="200"} 40.0'
        eventually(lambda: re.search(counted, third.get("/metrics").text))
        started = children(second.process) + children(third.process)
        third.process.stop(signal.SIGKILL)
    assert second.process.popen.returncode == 0
    eventually(lambda: gone(started))


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (["serve"], {"lease_seconds": "soon"}, "LEXIGRAPH_LEASE_SECONDS"),
        (["migrate"], {"database_url": "a:secret"}, "LEXIGRAPH_DATABASE_URL"),
        (["worker", "--device", "cuda:99"], {}, "CUDA devices"),
    ],
)
def test_a_wrong_setting_stops_the_command_with_its_name(tmp_path, arguments, settings, message):
    process = Process(tmp_path / "home", *arguments, **settings)
    assert process.popen.wait(120) == 1
    assert message in process.log
    assert "Traceback" not in process.log
    assert "secret" not in process.log
