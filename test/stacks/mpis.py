"""What the tests of conda-forge's MPIs share: back ends that are built for them, and checks of their runs."""
import os
import shutil
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import Cube
from environments import conda_environment
from jobs import script
from planted import check_planted_second
from recordings import Trace

PROGRAMS = SOURCE / "test/stacks/programs"
MPI4_FUNCTIONS = ["Isendrecv", "Allreduce_init", "Psend_init"]
# conda-forge's wrappers would call its own C compiler.
WITH_SYSTEM_COMPILER = {"MPICH_CC": "cc", "OMPI_CC": "cc"}
# Open MPI's daemon ignores the loopback interface, but takes a loopback address on another.
NETWORK = """set -e
ip link set lo up
ip link add near type veth peer name far
ip address add 127.0.1.1/24 dev near
ip link set near up
ip link set far up
exec "$@"
"""
# Like ssh, it gives its command a shell with a clean environment.
REMOTE_SHELL = """while [ "${1#-}" != "$1" ]; do shift; done; shift; cd /
exec unshare --uts env -i PATH=/usr/bin:/bin HOME=/ sh -c "hostname second; $*"
"""


def own_network():
    return ["unshare", "--map-root-user", "--net", script("network", NETWORK)]


def remote_shell():
    return script("remote-shell", REMOTE_SHELL)


def mpich5():
    return conda_environment("mpich5", "mpich=5")


def compile_c(wrapper, source, *flags):
    program = Path(source.stem).absolute()
    search = [f"-Wl,-rpath,{wrapper.parents[1]}/lib"] if isinstance(wrapper, Path) else []
    run(wrapper, "-g", "-O1", source, "-o", program, *search, *flags, env=os.environ | WITH_SYSTEM_COMPILER)
    return program


def tracerec_built_for(wrapper, abis, prefix, folder):
    """Returns a copy of the installed tracerec, in which the back ends of these ABIs are those of -Dmpicc=wrapper."""
    build, copy = folder / "build", folder / "installed"
    run("meson", "setup", build, SOURCE, f"-Dmpicc={wrapper}", "-Dwerror=true", "-Dtests=disabled",
        env=os.environ | WITH_SYSTEM_COMPILER)
    backends = [f"recorder/inject/libtracerec-{abi}.so" for abi in abis]
    run("ninja", "-C", build, *backends, timeout=600)
    shutil.copytree(prefix, copy, symlinks=True)
    for backend in backends:
        shutil.copy(build / backend, next(copy.rglob("libtracerec.so")).parent)
    return copy / "bin/tracerec"


def check_run(*command, **options):
    """The program prints its answer, the second is found, and nobody warns."""
    result = run(*command, **options)
    assert result.stdout == "42\n" and "warning" not in result.stderr, result.stderr
    cube = check_planted_second()
    cube.assert_all_matched()
    return cube


def check_mpi4_call(function, *command):
    """`command` ends with late_mpi4.c's program."""
    if function == "Isendrecv":
        check_run(*command, function)
        return
    result = run(*command, function)
    assert result.stdout == "42\n"
    cube = Cube()
    if function == "Allreduce_init":
        assert cube.value("mpi_wait_nxn", "MPI_Wait$", rank=1) == pytest.approx(1, abs=0.25)
        assert cube.warnings == []
    else:
        sentence = "the communication of MPI_Precv_init was only timed"
        assert sentence in result.stderr and any(sentence in warning for warning in cube.warnings)


def check_statuses(*command):
    """`command` ends with statuses.c's program."""
    run(*command)
    trace = Trace()
    assert [(event["Tag"], event["Length"]) for event in trace.select("MPI_IRECV$")] == [(7, 12)]
    assert len(trace.select("MPI_REQUEST_CANCELLED")) == 1
    Cube().assert_all_matched()
