"""Schemathesis over the whole document. SCHEMATHESIS_EXAMPLES lengthens the run."""

import os
import subprocess
import sys
from pathlib import Path

from tests.servers import Api

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance"
)


def test_no_request_gets_a_500_or_a_reply_outside_its_schema(tmp_path):
    # A service of its own, since the requests move aliases and delete what they find.
    with Api(tmp_path / "home", "--no-worker") as api:
        command = [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{api.url}/openapi.json"),
            *("--header", f"Authorization: Bearer {api.key}", "--checks", CHECKS),
            *("--phases", "examples,fuzzing", "--seed", "0", "--suppress-health-check", "all"),
            *("--max-examples", os.environ.get("SCHEMATHESIS_EXAMPLES", "8")),
        ]
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout
