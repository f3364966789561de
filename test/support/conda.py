"""Programs from conda-forge, installed on first use into the cache that clones share."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path

import pytest

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "openhouse"
INSTALLERS = ("micromamba", "mamba", "conda")


def install(package, version, dependencies=True):
    """The prefix that holds the package. Skips the test if there is nothing to install it with."""
    prefix = CACHE / f"conda-{package}-{version}"
    complete = prefix / "complete"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(f"{prefix}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            create(prefix, f"{package}=={version}", dependencies)
            complete.touch()
    return prefix


def create(prefix, spec, dependencies):
    installer = next(filter(None, map(shutil.which, INSTALLERS)), None)
    if not installer:
        pytest.skip(f"to install {spec}, put one of these on PATH: {', '.join(INSTALLERS)}")

    shutil.rmtree(prefix, ignore_errors=True)  # what an interrupted run left
    options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
    if not dependencies:
        options.append("--no-deps")
    subprocess.run([installer, "create", "--prefix", prefix, *options, spec], check=True)
