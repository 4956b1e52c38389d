"""MPICH 5, through its own ABI and through the standard one."""
import shutil
from collections import Counter
from pathlib import Path

import pytest

from commands import run
from cubes import Cube
from mpis import (MPI4_FUNCTIONS, PROGRAMS, check_mpi4_call, check_run, check_statuses, compile_c, mpich5,
                  tracerec_built_for)
from planted import LATE_SENDER
from recordings import PROGRAMS as E2E_PROGRAMS, Trace

FIELDS = ["Operation", "Root", "Sent", "Received", "Sender", "Receiver", "Tag", "Length", "Remote", "Bytes", "Type",
          "Access Mode", "Bytes Request", "Bytes Result"]
both_abis = pytest.mark.parametrize("wrapper", ["mpicc", "mpicc_abi"])


@pytest.fixture(scope="module")
def tools():
    return mpich5() / "bin"


@pytest.fixture(scope="module")
def tracerec(tools, prefix, tmp_path_factory):
    return tracerec_built_for(tools / "mpicc", ["mpich", "standard"], prefix, tmp_path_factory.mktemp("mpich5"))


def test_the_back_end_of_an_older_mpich(tools):
    check_run("tracerec", tools / "mpiexec", "-n", 2, compile_c(tools / "mpicc", LATE_SENDER))


@both_abis
def test_a_late_sender(tools, tracerec, wrapper):
    program = compile_c(tools / wrapper, LATE_SENDER)
    assert ("libmpi_abi" in run("ldd", program).stdout) == (wrapper == "mpicc_abi")
    check_run(tracerec, tools / "mpiexec", "-n", 2, program)


@both_abis
@pytest.mark.parametrize("function", MPI4_FUNCTIONS)
def test_mpi_4(tools, tracerec, wrapper, function):
    check_mpi4_call(function, tracerec, tools / "mpiexec", "-n", 2,
                    compile_c(tools / wrapper, PROGRAMS / "late_mpi4.c"))


@both_abis
def test_statuses(tools, tracerec, wrapper):
    check_statuses(tracerec, tools / "mpiexec", "-n", 2, compile_c(tools / wrapper, PROGRAMS / "statuses.c"))


@pytest.mark.parametrize("source", ["collectives.c", "advanced.c"])
def test_both_abis_leave_the_same_records(tools, tracerec, source):
    def records(wrapper):
        run(tracerec, tools / "mpiexec", "-n", 3, compile_c(tools / wrapper, E2E_PROGRAMS / source, "-w"))
        return Counter((event.kind, event.rank, *(event.fields.get(field) for field in FIELDS))
                       for event in Trace().select("(MPI_(I?SEND|I?RECV|COLL)|NON_BLOCKING|RMA_|IO_).*"))

    expected = records("mpicc")
    assert len(expected) > 50 and records("mpicc_abi") == expected


def test_the_standard_abi_is_never_given_to_another_back_end(tools, tracerec):
    shutil.copytree(tracerec.parents[1], "copy", symlinks=True)
    next(Path("copy").rglob("libtracerec-standard.so")).unlink()
    result = run("copy/bin/tracerec", tools / "mpiexec", "-n", 2, compile_c(tools / "mpicc_abi", LATE_SENDER))
    assert result.stdout == "42\n" and "built without a back end" in result.stderr
    assert any("built without a back end" in warning for warning in Cube().warnings)
