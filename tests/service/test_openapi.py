"""Schemathesis over the whole document. SCHEMATHESIS_EXAMPLES lengthens the runs."""

import os
import subprocess
import sys
from pathlib import Path

import orjson
import pytest

from tests.servers import Api

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance"
)
REAL_IDS = """
[parameters]
"body.dataset" = "{dataset}"
"body.operation" = "informativeness/classify"
"body.model" = "informativeness"
"body.task" = "informativeness"
"path.id" = "{job}"

[[operations]]
include-path = "/v1/admin/datasets/{{id}}"
parameters = {{ "path.id" = "{dataset}" }}
"""


@pytest.fixture(scope="module")
def own_api(tmp_path_factory):
    """A service of its own, since the requests move aliases and delete what they find."""
    with Api(tmp_path_factory.mktemp("fuzzed") / "home") as api:
        yield api


def fuzz(api, folder, *arguments):
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{api.url}/openapi.json"),
        *("--header", f"Authorization: Bearer {api.key}", "--checks", CHECKS),
        *("--phases", "examples,fuzzing", "--seed", "0", "--suppress-health-check", "all"),
        *("--max-examples", os.environ.get("SCHEMATHESIS_EXAMPLES", "8"), *arguments),
    ]
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout


@pytest.mark.xdist_group("fuzzed")
def test_the_job_routes_hold_with_real_ids(own_api, tmp_path):
    dataset = own_api.upload(
        [{"text": f"Rates held at {n}%", "label": "ab"[n % 2]} for n in range(8)]
    )
    batch = {"operation": "informativeness/classify", "dataset": dataset}
    job = own_api.wait(own_api.ask("POST", "/v1/admin/batches", 202, json=batch)["id"])["id"]
    (tmp_path / "schemathesis.toml").write_text(REAL_IDS.format(dataset=dataset, job=job))
    before = len(own_api.process.log)
    routes = "^/v1/admin/(jobs|batches|evaluations|datasets/)"
    fuzz(own_api, tmp_path, "--include-path-regex", routes, "--exclude-method", "DELETE")
    lines = [line for line in own_api.process.log[before:].splitlines() if '"route"' in line]
    reached = {entry["route"] for entry in map(orjson.loads, lines) if entry["status"] < 300}
    assert reached >= {
        f"/v1/admin/{route}"
        for route in (
            "batches",
            "datasets/{id}",
            "jobs/{id}",
            "jobs/{id}/events",
            "jobs/{id}/output",
        )
    }


@pytest.mark.xdist_group("fuzzed")
def test_no_request_gets_a_500_or_a_reply_outside_its_schema(own_api, tmp_path):
    fuzz(own_api, tmp_path)
