"""Software that Debian lacks. It is installed once, below build/stacks, and used again by later runs."""
import os
import shutil
from pathlib import Path

import pytest

from commands import SOURCE, run

HOME = Path(os.environ.get("PATAN_STACKS") or SOURCE / "build/stacks")


def conda_environment(name, *packages):
    """Returns the prefix of an environment with these packages of conda-forge's."""
    prefix = HOME / name
    listing = prefix / "requested.txt"
    if not listing.exists() or listing.read_text().split() != list(packages):
        if not shutil.which("micromamba"):
            pytest.fail("micromamba is not on PATH; these tests take other MPIs and an old glibc from conda-forge")
        shutil.rmtree(prefix, ignore_errors=True)
        run("micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel",
            "conda-forge", *packages, timeout=1800)
        listing.write_text("\n".join(packages))
    return prefix
