"""The lock file, the install script and the licences."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import Stemmer
import stopwordsiso
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from models.text.boundaries import sentences
from scripts import notice

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
LOCK = (ROOT / "requirements.lock").read_text()


def test_the_lock_is_current():
    declared = PROJECT["dependencies"] + PROJECT["optional-dependencies"]["test"]
    wanted = {canonicalize_name(each.name): each for each in map(Requirement, declared)}
    locked = re.findall(r"^([\w-]+)==(\S+).*pyproject\.toml", LOCK, re.MULTILINE)
    assert {name for name, _ in locked} == wanted.keys(), "Run scripts/lock."
    assert [name for name, at in locked if at not in wanted[name].specifier] == [], "scripts/lock"
    assert "://" not in LOCK


def test_the_notice_and_the_licence_expression_cover_every_card():
    assert (ROOT / "NOTICE").read_text() == notice.notice(), "Run scripts/notice.py."
    assert PROJECT["license"] == notice.expression(notice.all_cards()), "Run scripts/notice.py."


def test_a_credit_must_name_terms_that_allow_shipping():
    assert notice.terms("Lists, CC BY-SA 3.0, and rules (MIT)") == {"CC-BY-SA-3.0", "MIT"}
    for credit in ("Typos, CC BY-NC-SA 4.0", "Somebody's corpus"):
        with pytest.raises(SystemExit, match=credit):
            notice.terms(credit)


def test_the_libraries_that_feed_stored_models_answer_as_they_did():
    """If one changes, so do stored versions' answers: keep the old release, or its behaviour."""
    languages = sorted(stopwordsiso.langs())
    lists = [sorted(stopwordsiso.stopwords(language)) for language in languages]
    story = (ROOT / "examples/story.txt").read_text()
    words = [word for each in lists for word in each] + story.lower().split()
    hard = (
        "Dr. Lee paid 3.5 p.a. to A. B. Cole, etc. Why?! См. рис. 2 и т. д. Итак… z. B. so. 好。是"
    )
    found = {
        "stop words": lists,
        "stems": [Stemmer.Stemmer(name, 0).stemWords(words) for name in Stemmer.algorithms()],
        "sentences": [sentences(f"{hard} {story[:1000]}", language) for language in languages],
    }
    hashes = {name: hashlib.sha256(ascii(found[name]).encode()).hexdigest()[:12] for name in found}
    assert hashes == {
        "stop words": "a211d15649e7",
        "stems": "47cdc519297a",
        "sentences": "b4f214a3e49c",
    }


@pytest.fixture
def clone(tmp_path):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    shutil.copy(ROOT / "requirements.lock", tmp_path)
    return tmp_path


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def install(clone, **variables):
    environment = os.environ | {"PATH": f"{clone}/bin:{os.environ['PATH']}"} | variables
    return subprocess.run(
        clone / "scripts/install", env=environment, capture_output=True, text=True
    )


def test_a_wrong_python_is_named_and_leaves_nothing(clone):
    old = program(clone / "bin/old", '[ "$1" = --version ] && echo Python 3.9.18')
    refused = install(clone, PYTHON=str(old))
    assert refused.returncode == 1
    assert "needs Python 3.11 to 3.14" in refused.stderr and "Python 3.9.18" in refused.stderr
    assert not (clone / ".venv").exists()


@pytest.mark.parametrize(
    ("gpu", "offered", "tries"),
    [(False, "+cpu", 1), (False, "--index-url", 2), (False, "nothing", 3), (True, "nothing", 1)],
)
def test_torchs_cpu_build_is_preferred_without_a_gpu(clone, gpu, offered, tries):
    """pip and uv are stand-ins here, since the real ones would download gigabytes."""
    program(clone / "bin/nvidia-smi", "true" if gpu else "false")
    program(clone / "bin/uname", "echo Linux")
    program(clone / ".venv/bin/python", f'exec "{sys.executable}" -S "$@"')
    program(clone / ".venv/bin/uv", 'echo uv "$@"')
    answers = f'case "$*" in *{offered}*) ;; *+cpu) exit 1;; esac'
    program(clone / ".venv/bin/pip", f'echo pip "$@"; {answers}')
    printed = install(clone).stdout
    asked = re.findall("^pip .*", printed, re.MULTILINE)
    assert (len(asked), asked[-1].endswith("+cpu")) == (tries, offered != "nothing")
    assert ("3 GB" in printed) == (tries == 3)
    assert "--constraints requirements.lock" in printed.splitlines()[-1]
