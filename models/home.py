"""The folder of the embedded store and the caches. Kernels need it before any setting is read."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home_folder() -> Path:
    return Path(os.environ.get("LEXIGRAPH_HOME") or user_data_path("lexigraph"))
