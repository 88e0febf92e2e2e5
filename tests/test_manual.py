"""The manual's examples run, and its links lead somewhere. Blocks marked `sh` are not run."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.servers import Api

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
STRICT = 'set -euo pipefail\ncurl() { command curl --fail-with-body --noproxy "*" "$@"; }\n'


def blocks(page, language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Api(tmp_path_factory.mktemp("manual") / "home") as started:
        yield started


@pytest.mark.xdist_group("manual")
@pytest.mark.parametrize(
    ("page", "language"),
    [
        (page, language)
        for page in PAGES
        for language in ("bash", "python")
        if blocks(page, language)
    ],
    ids=lambda value: getattr(value, "stem", value),
)
def test_the_examples_run(service, tmp_path, page, language):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / ".venv").symlink_to(sys.prefix)
    code = re.sub(
        r"(localhost|127\.0\.0\.1):8000", f"localhost:{service.port}", blocks(page, language)
    )
    command = ["bash", "-c", STRICT + code] if language == "bash" else [sys.executable, "-c", code]
    environment = service.process.environment | {
        "LEXIGRAPH_URL": service.url,
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
    }
    ran = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout[-1000:] + ran.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files_and_headings(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_settings_page_is_current():
    printed = subprocess.check_output(
        [sys.executable, ROOT / "scripts/settings_page.py"], text=True
    )
    assert printed == (ROOT / "docs/settings.md").read_text()
