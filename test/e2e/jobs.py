"""What the tests of launches and endings share. It is also a plugin, for its fixtures. PYTEST_DONT_REWRITE"""
import shutil
import time
from contextlib import suppress
from pathlib import Path

import pytest

from cubes import Cube
from recordings import build


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return build("launches.c", output=tmp_path_factory.mktemp("launches") / "app")


@pytest.fixture(scope="module")
def mpich_app(tmp_path_factory):
    if not shutil.which("mpicc.mpich"):
        pytest.skip("needs MPICH")
    return build("launches.c", output=tmp_path_factory.mktemp("launches") / "app", compiler="mpicc.mpich")


@pytest.fixture(params=["openmpi", "mpich"])
def any_mpi(request):
    """A launcher, and the program built for it."""
    if request.param == "mpich":
        return "mpiexec.mpich", request.getfixturevalue("mpich_app")
    return "mpirun", request.getfixturevalue("app")


def script(name, text):
    path = Path(name).absolute()
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def second_host(launcher="mpirun", setup=""):
    """A launch of one rank here and one on a host that is reached like ssh's: by a shell with a clean environment."""
    shell = script("remote-shell", 'while [ "${1#-}" != "$1" ]; do shift; done; shift; cd /\n'
                                   f'exec {setup} env -i PATH=/usr/bin:/bin HOME=/ '
                                   'TMPDIR="${TMPDIR:-/tmp}" sh -c "$*"')
    if launcher != "mpirun":
        return [launcher, "-launcher", "rsh", "-launcher-exec", shell, "-iface", "lo", "-hosts", "localhost,127.0.0.2",
                "-n", 2]
    return [launcher, "--mca", "plm_rsh_agent", shell, "--mca", "oob_tcp_if_include", "lo",
            "--mca", "if_base_retain_loopback", 1, "--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo",
            "-H", "localhost,127.0.0.2", "-n", 2]


def barriers(anchor="trace.otf2"):
    """How many barriers the cube has for each rank."""
    cube = Cube(anchor)
    return [cube.value("visits", "MPI_Barrier$", rank=rank)
            for rank in sorted({location["rank"] for location in cube.data["locations"]})]


def disk_use(folder):
    return sum(max(path.stat().st_size, 512 * path.stat().st_blocks) for path in Path(folder).iterdir())


def children(pid):
    return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def is_running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
